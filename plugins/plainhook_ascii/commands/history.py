"""A changed file's text now and before, and which of its lines are not new to the repository."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

import attrs

from plainhook import files
from plainhook_ascii.commands.attributes import Attributes
from plainhook_ascii.commands.git import ChangedFile, GitError, Repository
from plainhook_ascii.commands.source import lines

_READ_LIMIT = files.MAX_FILE_BYTES + 1


@attrs.frozen
class History:
    """What `--staged` and `--since` compare. All text is as it would stand in the working tree."""

    repository: Repository
    changes: Sequence[ChangedFile]
    attributes: Mapping[Path, Attributes]
    staged: bool

    def current(self, change: ChangedFile) -> str:
        """The text in the index or in the working tree."""
        if self.staged or change.deleted:
            return files.decode_text(self._read(change, change.new_blob))
        return files.decode_text(files.read_bytes(change.path))

    def previous(self, change: ChangedFile) -> str:
        """The text in the revision that is compared with."""
        data = self._read(change, change.old_blob)
        if len(data) == _READ_LIMIT:
            raise files.Unexamined(f"{files.TOO_LARGE} in the revision")
        return _decode(data)

    def removed_lines(self) -> set[str]:
        """The lines that any file has lost. Where one of them turns up again, it has only moved."""
        removed: set[str] = set()
        for change in self.changes:
            if self.attributes[change.path].off_limits(strict=True):
                continue
            try:
                if old := _non_ascii_lines(self.previous(change)):
                    removed.update(old - _non_ascii_lines(self.current(change)))
            except (files.Unexamined, OSError, GitError):
                continue  # The selection reports it, if the user asked about this file.
        return removed

    def lines_not_added(self, change: ChangedFile, text: str) -> set[str]:
        """The lines of one file that a merge brings in, or that its clean filter keeps from git."""
        found: set[str] = set()
        if change.merged_blob:
            found.update(_non_ascii_lines(_decode(self._read(change, change.merged_blob))))
        if self.attributes[change.path].filtered and not self.staged:
            committed = _decode(self.repository.round_trip(change.name, text.encode()))
            found.update(_non_ascii_lines(text) - _non_ascii_lines(committed))
        return found

    def stage(self, change: ChangedFile, text: str) -> None:
        """Put new text in the index."""
        filtered = self.attributes[change.path].filtered
        self.repository.stage(change, text.encode(), filtered=filtered)

    def _read(self, change: ChangedFile, blob: str) -> bytes:
        if self.attributes[change.path].filtered:
            return self.repository.read_smudged(blob, change.name)[:_READ_LIMIT]
        return self.repository.read(blob, _READ_LIMIT)


def _decode(data: bytes) -> str:
    return data.decode("utf-8-sig", "replace")


def _non_ascii_lines(text: str) -> Counter[str]:
    """Without their indentation, which a move often changes."""
    if text.isascii():
        return Counter()
    return Counter(line.strip() for line in lines(text) if not line.isascii())

"""Writes a plan: all of its files or, even after a crash, none.

The journal, which holds every original, is on disk before any file is touched. The store's write
lock is held throughout, so a journal that is found under that lock is a dead process's.
"""

import json
import logging
import os
from contextlib import suppress
from pathlib import Path
from threading import Event

import attrs

from plainhook import PlainhookError, Store
from plainhook.files import Draft, stage_file, write_file
from plainhook_ast import worktree
from plainhook_ast.errors import AstError
from plainhook_ast.plans import Plan
from plainhook_ast.worktree import SourceFile, sha256

log = logging.getLogger("plainhook.ast")


@attrs.frozen
class _JournalEntry:
    """One file of a plan, with what is needed to restore it."""

    name: str
    staged: str
    """The name of the new text, beside the file, until it is renamed over it."""
    before: str
    after_sha256: str


@attrs.frozen
class Committer:
    """Applies the plans of one project. The journal is kept in the folder of `store`."""

    root: Path
    store: Store

    def commit(self, plan: Plan, cancelled: Event) -> None:
        """Write every file of a plan, or raise `AstError` and restore those already written."""
        entries = []
        for index, change in enumerate(plan.changes):
            old = change.before
            staged = Path(old.name).with_name(f".plainhook-{plan.id[:12]}-{index}.tmp").as_posix()
            entries.append(_JournalEntry(old.name, staged, old.data.decode(), sha256(change.after)))
        try:
            with self.store.transaction():
                self._recover()
                self._verify(*(change.before for change in plan.changes))
                self._write(plan, entries, cancelled)
        except (OSError, PlainhookError) as error:
            raise AstError("STAGING_FAILED", f"nothing was written: {error}") from None

    def recover(self) -> None:
        """Undo a commit that a crash left half done."""
        if self.store.path.exists() and self._journal.exists():
            try:
                with self.store.transaction():
                    self._recover()
            except (OSError, PlainhookError) as error:
                log.warning("an interrupted rewrite could not be undone yet: %s", error)

    @property
    def _journal(self) -> Path:
        return self.store.folder / "journal-1.json"

    def _write(self, plan: Plan, entries: list[_JournalEntry], cancelled: Event) -> None:
        try:
            drafts = self._stage(plan, entries)
            if cancelled.is_set():
                raise AstError("ABORTED", "the call was cancelled, and nothing was written")
            self._rename(plan, entries, drafts)
        except (OSError, AstError):
            # A file that could not be restored keeps the journal, for the next start to try again.
            if not any(map(self._written, entries)):
                self._close(entries)
            raise
        self._close(entries)

    def _stage(self, plan: Plan, entries: list[_JournalEntry]) -> list[Draft]:
        journal = json.dumps([attrs.asdict(entry) for entry in entries])
        write_file(self._journal, journal.encode(), private=True)
        _sync(self._journal.parent)
        drafts = [
            stage_file(self.root / entry.name, change.after, name=Path(entry.staged).name)
            for entry, change in zip(entries, plan.changes, strict=True)
        ]
        self._verify(*(change.before for change in plan.changes))
        return drafts

    def _rename(self, plan: Plan, entries: list[_JournalEntry], drafts: list[Draft]) -> None:
        for done, (entry, change) in enumerate(zip(entries, plan.changes, strict=True)):
            try:
                self._verify(change.before)
                drafts[done].commit(change.before.data)
            except (OSError, AstError) as error:
                if not done and isinstance(error, AstError):
                    raise
                reason = f"{entry.name} could not be replaced: {error}."
                if not done:
                    raise AstError("COMMIT_FAILED", f"{reason} Nothing was written.") from None
                left = self._undo(entries[:done])
                outcome = f"Check {', '.join(left)}." if left else "All were restored."
                reason += f" {done} of {len(entries)} files had been. {outcome}"
                raise AstError("COMMIT_PARTIAL", reason) from None
        for folder in {(self.root / entry.name).parent for entry in entries}:
            _sync(folder)

    def _verify(self, *sources: SourceFile) -> None:
        for source in sources:
            if self._current(source.name) != source:
                reason = f"{source.name} has changed since the preview. Preview again."
                raise AstError("STALE_PLAN", reason)

    def _current(self, name: str) -> SourceFile | None:
        try:
            return worktree.read(self.root, name)
        except AstError:
            return None

    def _recover(self) -> None:
        if not self._journal.exists():
            return
        entries = [_JournalEntry(**entry) for entry in json.loads(self._journal.read_bytes())]
        renamed = [entry for entry in entries if not self._waiting(entry)]
        if len(renamed) < len(entries):
            left = self._undo(renamed)
            if stuck := [entry.name for entry in renamed if self._written(entry)]:
                raise OSError(f"{', '.join(stuck)} cannot be restored from {self._journal}")
            kept = f"; changed since, and so left alone: {', '.join(left)}" if left else ""
            log.warning("an interrupted rewrite of %d files was undone%s", len(entries), kept)
        self._close(entries)

    def _waiting(self, entry: _JournalEntry) -> bool:
        now = self._current(entry.name)
        untouched = now is not None and now.data == entry.before.encode()
        return untouched or (os.path.lexists(self.root / entry.staged) and not self._written(entry))

    def _written(self, entry: _JournalEntry) -> bool:
        now = self._current(entry.name)
        if now is None:
            return False
        # A file with other hard links is written in place, and may not have been cut to length.
        staged = self._current(entry.staged)
        is_uncut = staged and now.data == staged.data + entry.before.encode()[len(staged.data) :]
        is_changed = now.data != entry.before.encode()
        return sha256(now.data) == entry.after_sha256 or bool(is_uncut and is_changed)

    def _undo(self, entries: list[_JournalEntry]) -> list[str]:
        """Restore the files that still hold what was written. Return the others' names."""
        restored = []
        for entry in filter(self._written, entries):
            file, spare = self.root / entry.name, self.root / f"{entry.staged}.undo"
            with suppress(OSError):
                spare.unlink(missing_ok=True)
                stage_file(file, entry.before.encode(), name=spare.name).commit(file.read_bytes())
                _sync(file.parent)
                restored.append(entry)
        return [entry.name for entry in entries if entry not in restored]

    def _close(self, entries: list[_JournalEntry]) -> None:
        for entry in entries:
            for name in (entry.staged, f"{entry.staged}.undo"):
                with suppress(OSError):
                    (self.root / name).unlink()
        with suppress(OSError):
            self._journal.unlink()


def _sync(folder: Path) -> None:
    with suppress(OSError):  # Not every system can open a directory.
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)

"""The folder of whole texts, which keeps only the newest."""

import time
from contextlib import suppress
from pathlib import Path

import attrs

MAX_BYTES = 64 * 1024 * 1024
_MAX_FILES = 200
_MAX_SECONDS = 7 * 24 * 60 * 60
_MAX_LINE_LENGTH = 2000  # Read tools show no more of a line than this.


@attrs.frozen
class Archive:
    """A folder of saved texts. Each save deletes the oldest that are past a limit."""

    folder: Path

    def save(self, text: str) -> Path:
        """Save a text and return its file, named by its hash so that notices never vary."""
        import hashlib

        data = text.encode(errors="replace")
        if len(data) > MAX_BYTES // 2:  # Its wrapped copy needs room too.
            raise OSError(f"it is over {MAX_BYTES // 2 // 2**20} MiB")
        file = self.folder / f"{hashlib.sha256(data).hexdigest()[:12]}.txt"
        file.write_bytes(data)
        self._prune()
        return file

    def save_wrapped(self, text: str) -> Path | None:
        """Save a copy with long lines wrapped, for read tools. None if no line is long."""
        lines = text.split("\n")
        if max(map(len, lines)) <= _MAX_LINE_LENGTH:
            return None
        width = _MAX_LINE_LENGTH // 2  # JavaScript counts some characters as two.
        rows = (line[at : at + width] for line in lines for at in range(0, len(line) or 1, width))
        return self.save("\n".join(rows))

    def _prune(self) -> None:
        with suppress(FileNotFoundError):  # Another process is pruning too.
            files = [(file.stat(), file) for file in self.folder.iterdir()]
            files.sort(key=lambda each: each[0].st_mtime_ns, reverse=True)
            size, oldest = 0, time.time() - _MAX_SECONDS
            for count, (status, file) in enumerate(files, 1):
                size += status.st_size
                if size > MAX_BYTES or count > _MAX_FILES or status.st_mtime < oldest:
                    file.unlink()

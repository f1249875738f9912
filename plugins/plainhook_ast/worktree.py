"""The only files that the tools touch: regular UTF-8 files whose real path is under the root."""

import hashlib
import os
import stat
from pathlib import Path, PureWindowsPath

import attrs

from plainhook.files import MAX_FILE_BYTES
from plainhook_ast.errors import AstError


@attrs.frozen
class SourceFile:
    """A file as it was read. Its `name` is its real path from the root, with forward slashes."""

    name: str
    data: bytes = attrs.field(repr=False)
    mode: int

    def text(self, start: int, end: int) -> str:
        """The text between two byte offsets, without any character that they split."""
        return self.data[start:end].decode(errors="ignore")

    def line_start(self, offset: int) -> int:
        """The offset at which the line of `offset` begins."""
        return self.data.rfind(b"\n", 0, offset) + 1

    def line_end(self, offset: int) -> int:
        """The offset just past the line's ending."""
        return self.data.find(b"\n", offset) + 1 or len(self.data)

    def line(self, offset: int) -> int:
        """The line number of an offset, from 1."""
        return self.data.count(b"\n", 0, offset) + 1

    def column(self, offset: int) -> int:
        """The column of an offset in characters, from 1. A BOM does not count."""
        return len(self.text(self.line_start(offset), offset).removeprefix("\ufeff")) + 1

    def place(self, offset: int) -> str:
        """An offset as `name:line`."""
        return f"{self.name}:{self.line(offset)}"


def sha256(data: bytes) -> str:
    """The SHA-256 digest in hex."""
    return hashlib.sha256(data).hexdigest()


def check_relative(written: str) -> None:
    """Raise `AstError` for a path or glob that is blank, absolute or has `..`."""
    path = PureWindowsPath(written)  # It knows both separators, and drives.
    if not written.strip() or "\0" in written or path.anchor or ".." in path.parts:
        reason = f"{written!a:.200} must be relative to the project, and have no '..'"
        raise AstError("PATH_OUTSIDE_WORKTREE", reason)


def real_name(root: Path, written: str) -> str:
    """The name of a path that a caller wrote, with its links followed."""
    check_relative(written)
    try:
        real = Path(os.path.realpath(root / written))
        if not real.is_relative_to(root):
            raise AstError("PATH_OUTSIDE_WORKTREE", f"{written} leads out of the project")
        if not (stat.S_ISREG(real.stat().st_mode) or real.is_dir()):
            raise AstError("INVALID_ARGUMENT", f"{written} is not a regular file or a directory")
    except (OSError, UnicodeError) as error:
        reason = getattr(error, "strerror", "not a valid name")
        raise AstError("PATH_NOT_FOUND", f"{written:.200}: {reason}") from None
    return real.relative_to(root).as_posix()


def read(root: Path, name: str) -> SourceFile:
    """Read a file of the project. Raises `AstError` if it is a link, too large or not UTF-8."""
    path = root / name
    try:
        name.encode()
        status = path.lstat()
        if not stat.S_ISREG(status.st_mode) or os.path.realpath(path) != str(path):
            raise AstError("PATH_OUTSIDE_WORKTREE", f"{name} is not a regular file of the project")
        if status.st_size > MAX_FILE_BYTES:
            raise AstError("LIMIT_EXCEEDED", f"{name} is larger than 5 MiB")
        data = path.read_bytes()
        data.decode()
    except UnicodeError:
        raise AstError("FILE_PARSE_ERROR", f"{name} is not UTF-8") from None
    except OSError as error:
        raise AstError("PATH_NOT_FOUND", f"{name} cannot be read: {error.strerror}") from None
    return SourceFile(name, data, stat.S_IMODE(status.st_mode))

"""What counts as a text file, and how to read the file that a tool call names."""

import codecs
import errno
import stat
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path

import attrs

MAX_FILE_BYTES = 5 * 2**20
"""The size of the largest file that any plugin or command examines."""
TOO_LARGE = "over 5 MiB"
BOM = "\ufeff"


class Unexamined(Exception):
    """A file is not text that plainhook can judge. The message says why."""


class Binary(Unexamined):
    """A file holds a zero byte, so it is probably not meant as text at all."""


def read_bytes(path: Path) -> bytes:
    """Read all of a file, or just enough of it for `decode_text` to find it too large.

    Raises `Unexamined` for a pipe or a device, which could block for ever.
    """
    status = path.stat()
    if not stat.S_ISREG(status.st_mode):
        raise Unexamined("not a regular file")
    with path.open("rb") as file:
        return file.read(MAX_FILE_BYTES + 1 if status.st_size > MAX_FILE_BYTES else -1)


def decode_text(data: bytes) -> str:
    """Decode a UTF-8 file, keeping its byte order mark and line ends, or raise `Unexamined`."""
    # These encodings are full of zero bytes, and would be skipped in silence as binary.
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)):
        raise Unexamined("not UTF-8, but UTF-16 or UTF-32")
    if b"\0" in data:
        raise Binary("binary, or UTF-16 with no byte order mark")
    if len(data) > MAX_FILE_BYTES:
        raise Unexamined(TOO_LARGE)
    try:
        return data.decode()
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise Unexamined(f"not UTF-8 at line {line}") from None


def mostly_crlf(text: str) -> bool:
    """Whether most lines of a text end in CRLF."""
    return text.count("\r\n") * 2 > text.count("\n")


@lru_cache(maxsize=16)  # Each veto asks about the same path, and pathlib is slow to answer.
def relative_path(root: Path, path: Path) -> Path:
    """A path without the folders above its project, whose names say nothing about the file."""
    return path.relative_to(root) if path.is_relative_to(root) else path


@attrs.frozen
class TextFile:
    """A file as plainhook found it."""

    text: str = ""
    """The file's text. It is empty for a file that is missing or not examined."""
    unexamined: str = ""
    """Why the text of a file that exists is out of reach, such as `over 5 MiB`."""


@attrs.frozen
class Workspace:
    """The files that the agent's tools work on. A plugin has one as `Context.workspace`."""

    root: Path
    is_local: bool = True
    """Whether the files are on this machine's disk. If not, every file reads as missing."""

    def of_call(self, arguments: Mapping[str, object]) -> "Workspace":
        """The workspace in which a call's relative paths start: its `workdir`, if it has one."""
        workdir = arguments.get("workdir")
        return attrs.evolve(self, root=self.resolve(workdir)) if isinstance(workdir, str) else self

    def resolve(self, name: str) -> Path:
        """The absolute path for a tool's `path` argument, which may start with `~/`."""
        return Path.home() / name[2:] if name.startswith("~/") else self.root / name

    def read(self, path: Path) -> TextFile:
        """Read a file. No path that a model can send raises an error."""
        if not self.is_local:
            return TextFile()
        try:
            return TextFile(decode_text(read_bytes(path)))
        except Unexamined as error:
            return TextFile(unexamined=str(error))
        except ValueError:
            return TextFile(unexamined="not a valid path")
        except OSError as error:
            if error.errno in (errno.ENOENT, errno.ENOTDIR, errno.ENAMETOOLONG):
                return TextFile()
            return TextFile(unexamined=error.strerror or "not readable")

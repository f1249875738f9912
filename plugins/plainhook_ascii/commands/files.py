"""Reading a file as text, and replacing it whole or not at all."""

import codecs
import os
import stat
import tempfile
from contextlib import suppress
from pathlib import Path

MOST_BYTES = 5 * 1024 * 1024
BOM = "\ufeff"


class Unexamined(Exception):
    """A file is not text that we can judge. The message says why."""


class Binary(Unexamined):
    pass


def read(path: Path) -> bytes:
    """Enough of a file to hold all of it, or to show that it is too large."""
    status = path.stat()
    if not stat.S_ISREG(status.st_mode):
        raise Unexamined("not a regular file")
    with path.open("rb") as file:
        return file.read(MOST_BYTES + 1 if status.st_size > MOST_BYTES else -1)


def decode(data: bytes) -> str:
    # These are full of zero bytes, and would pass for binaries without a word.
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)):
        raise Unexamined("not UTF-8, but UTF-16 or UTF-32")
    if b"\0" in data:
        raise Binary("binary, or UTF-16 with no byte order mark")
    if len(data) > MOST_BYTES:
        raise Unexamined("over 5 MiB")
    try:
        return data.decode()
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise Unexamined(f"not UTF-8 at line {line}") from None


def replace(path: Path, old: bytes, new: bytes) -> None:
    """Swap a finished copy in, so that no reader and no crash ever meets half a file."""
    status = path.stat()
    # A rename needs no leave to write the file, so it would override the user's wish.
    if not (status.st_mode & 0o222 and os.access(path, os.W_OK)):
        raise PermissionError("read-only, so not fixed")
    descriptor, name = tempfile.mkstemp(dir=path.parent, prefix=".plainhook-")
    draft = Path(name)
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.write(new)
            file.flush()
            os.fsync(descriptor)
        if hasattr(os, "chown"):
            with suppress(PermissionError):
                os.chown(draft, status.st_uid, status.st_gid)
        draft.chmod(stat.S_IMODE(status.st_mode))
        if read(path) != old:
            raise OSError("changed by another program meanwhile, so not fixed")
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)

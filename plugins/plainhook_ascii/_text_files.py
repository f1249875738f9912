"""What counts as a text file, for the file tools and the commands alike."""

import codecs
import stat
from pathlib import Path

MOST_BYTES = 5 * 2**20
TOO_LARGE = "over 5 MiB"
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
        raise Unexamined(TOO_LARGE)
    try:
        return data.decode()
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise Unexamined(f"not UTF-8 at line {line}") from None


def mostly_crlf(text: str) -> bool:
    return text.count("\r\n") * 2 > text.count("\n")

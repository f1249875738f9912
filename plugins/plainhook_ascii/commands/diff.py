"""A unified diff that `git apply` takes. Lines pair up, so difflib's quadratic search is spared."""

import io
import os
from collections.abc import Iterator
from itertools import groupby

_CONTEXT = 3


def unified(name: str, old: bytes, new: bytes) -> bytes:
    """The patch that turns `old` into `new` in the file `name`."""
    before, after = io.BytesIO(old).readlines(), io.BytesIO(new).readlines()
    pieces = [b"--- %s\n+++ %s\n" % (_header(f"a/{name}"), _header(f"b/{name}"))]
    if len(before) != len(after):  # A third party's pass has added a line.
        pieces += [b"@@ -1,%d +1,%d @@\n" % (len(before), len(after))]
        return b"".join([*pieces, *_marked(b"-", before), *_marked(b"+", after)])
    for start, end in _hunks(before, after):
        pieces.append(b"@@ -%d,%d +%d,%d @@\n" % ((start + 1, end - start) * 2))
        for same, group in groupby(range(start, end), lambda row: before[row] == after[row]):
            rows = list(group)
            pieces += _marked(b" " if same else b"-", [before[row] for row in rows])
            pieces += _marked(b"+", [after[row] for row in rows if not same])
    return b"".join(pieces)


def _hunks(before: list[bytes], after: list[bytes]) -> list[tuple[int, int]]:
    hunks: list[tuple[int, int]] = []
    for row, (old, new) in enumerate(zip(before, after, strict=True)):
        if old != new:
            start = max(row - _CONTEXT, 0)
            if hunks and start <= hunks[-1][1]:
                start = hunks.pop()[0]
            hunks.append((start, min(row + _CONTEXT + 1, len(before))))
    return hunks


def _marked(mark: bytes, lines: list[bytes]) -> Iterator[bytes]:
    for line in lines:
        yield mark + line + (b"" if line.endswith(b"\n") else b"\n\\ No newline at end of file\n")


def _header(name: str) -> bytes:
    """Quoted as git quotes an unusual name."""
    raw = os.fsencode(name)
    plain = b"".join(b"%c" % b if 32 <= b < 127 and b not in b'"\\' else b"\\%03o" % b for b in raw)
    return raw if plain == raw and b" " not in raw else b'"%s"' % plain

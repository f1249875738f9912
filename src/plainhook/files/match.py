"""Finds an edit's `oldString` in a file as OpenCode does, which is the most tolerant agent host."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import accumulate

Span = tuple[int, int]
"""The start and the end of a piece of text, as for a slice."""

TYPOGRAPHY = {
    **dict.fromkeys([*range(0x2010, 0x2016), 0x2212], "-"),
    **dict.fromkeys(range(0x2018, 0x201C), "'"),
    **dict.fromkeys(range(0x201C, 0x2020), '"'),
    **dict.fromkeys([0xA0, *range(0x2002, 0x200B), 0x202F, 0x205F, 0x3000], " "),
}
"""The dashes, quotes and spaces that OpenCode takes for ASCII when nothing matches exactly."""


def flatten(text: str) -> str:
    """Replace each character of `TYPOGRAPHY`. No position in the text moves."""
    return text if text.isascii() else text.translate(TYPOGRAPHY)


def with_lf(text: str) -> str:
    """The text with LF for each CRLF."""
    return text.replace("\r\n", "\n")


def spans_from_lf(text: str, spans: Iterable[Span]) -> list[Span]:
    """Convert spans of `with_lf(text)` into spans of `text`."""
    ends = [match.start() - count for count, match in enumerate(re.finditer("\r\n", text))]
    return [
        (start + bisect_left(ends, start), end + bisect_left(ends, end)) for start, end in spans
    ]


def occurrences(text: str, piece: str) -> list[Span]:
    """Where `piece` stands in `text`, from left to right and without overlap."""
    spans = []
    start = text.find(piece) if piece else -1
    while start >= 0:
        spans.append((start, start + len(piece)))
        start = text.find(piece, start + len(piece))
    return spans


def line_occurrences(text: str, piece: str) -> list[Span]:
    """Where `piece` stands in `text` as whole lines, whatever spaces end the lines."""
    if not piece.strip():
        return []
    lines, wanted = text.split("\n"), piece.removesuffix("\n").split("\n")
    starts = list(accumulate((len(line) + 1 for line in lines), initial=0))
    spans: list[Span] = []
    for number in LineIndex(lines, str.rstrip).find(wanted):
        start, end = starts[number], starts[number + len(wanted)]
        if not piece.endswith("\n"):
            end -= 1
        if end <= len(text) and (not spans or spans[-1][1] <= start):
            spans.append((start, end))
    return spans


def find_edit(text: str, old: str) -> list[Span]:
    """The spans of a file that match an edit's `oldString`: exactly, or else loosely."""
    plain, old = with_lf(text), with_lf(old)
    spans = occurrences(plain, old)
    if not spans:
        plain, old = flatten(plain), flatten(old)
        spans = occurrences(plain, old) or line_occurrences(plain, old)
    return spans_from_lf(text, spans)


class LineIndex:
    """Finds a sequence of lines in a file with one string search. Lines are compared by `key`."""

    def __init__(self, lines: Sequence[str], key: Callable[[str], str]) -> None:
        self._key = key
        self._text = "\n".join(["", *map(key, lines), ""])
        self._starts = [match.start() for match in re.finditer("\n", self._text)]

    def find(self, lines: Sequence[str], first: int = 0) -> Iterator[int]:
        """The number of each line, from `first` on, where `lines` begin."""
        piece = "\n".join(["", *map(self._key, lines), ""])
        start = self._starts[min(first, len(self._starts) - 1)]
        while (start := self._text.find(piece, start)) >= 0:
            yield bisect_left(self._starts, start)
            start += 1

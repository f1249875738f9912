"""Where an agent host finds an `oldString` or a patch's lines. OpenCode is the most tolerant."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence

from plainhook import Replacement, apply_replacements

Span = tuple[int, int]

TYPOGRAPHY = {
    **dict.fromkeys([*range(0x2010, 0x2016), 0x2212], "-"),
    **dict.fromkeys(range(0x2018, 0x201C), "'"),
    **dict.fromkeys(range(0x201C, 0x2020), '"'),
    **dict.fromkeys([0xA0, *range(0x2002, 0x200B), 0x202F, 0x205F, 0x3000], " "),
}
"""What OpenCode flattens on both sides when nothing matches exactly."""


def flatten(text: str) -> str:
    return text if text.isascii() else text.translate(TYPOGRAPHY)


def with_lf(text: str) -> str:
    return text.replace("\r\n", "\n")


def from_lf(text: str, spans: Iterable[Span]) -> list[Span]:
    """Spans of `with_lf(text)` as spans of `text`."""
    ends = [match.start() - count for count, match in enumerate(re.finditer("\r\n", text))]
    return [(a + bisect_left(ends, a), b + bisect_left(ends, b)) for a, b in spans]


def occurrences(text: str, piece: str) -> list[Span]:
    spans, start = [], text.find(piece) if piece else -1
    while start >= 0:
        spans.append((start, start + len(piece)))
        start = text.find(piece, start + len(piece))
    return spans


def line_occurrences(text: str, piece: str) -> list[Span]:
    """Where `piece` stands as whole lines, whatever spaces end them."""
    lines, wanted = text.split("\n"), piece.removesuffix("\n").split("\n")
    starts = [0]
    for line in lines:
        starts.append(starts[-1] + len(line) + 1)
    spans: list[Span] = []
    for at in LineIndex(lines, str.rstrip).find(wanted) if piece.strip() else ():
        end = starts[at + len(wanted)] - (not piece.endswith("\n"))
        if end <= len(text) and (not spans or spans[-1][1] <= starts[at]):
            spans.append((starts[at], end))
    return spans


def find_edit(text: str, old: str) -> list[Span]:
    """The spans of a file that an edit would replace."""
    plain, old = with_lf(text), with_lf(old)
    if not (spans := occurrences(plain, old)):
        plain, old = flatten(plain), flatten(old)
        spans = occurrences(plain, old) or line_occurrences(plain, old)
    return from_lf(text, spans)


def replace_spans(text: str, spans: Iterable[Span], new: str) -> str:
    return apply_replacements(text, (Replacement(start, end, new) for start, end in spans))


class LineIndex:
    """Finds runs of lines that are equal under `key`, by one string search."""

    def __init__(self, lines: Sequence[str], key: Callable[[str], str]) -> None:
        self._key = key
        self._text = "\n".join(["", *map(key, lines), ""])
        self._starts = [match.start() for match in re.finditer("\n", self._text)]

    def find(self, lines: Sequence[str], first: int = 0) -> Iterator[int]:
        """The number of each line from `first` on where `lines` begin."""
        piece = "\n".join(["", *map(self._key, lines), ""])
        start = self._starts[min(first, len(self._starts) - 1)]
        while (start := self._text.find(piece, start)) >= 0:
            yield bisect_left(self._starts, start)
            start += 1

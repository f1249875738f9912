"""A text as numbered lines, and how wide its characters show."""

import unicodedata
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import accumulate, count
from operator import add

from plainhook import Replacement
from plainhook_ascii.vetoes.syntax.rules import apply_within, regex


class NumberedLines:
    """A text whose lines are numbered from 0."""

    def __init__(self, text: str) -> None:
        self.text = text
        lines = text.split("\n" if "\n" in text else "\r")
        ends = map(add, accumulate(map(len, lines[:-1])), count(1))  # Each line end adds one.
        self.starts: list[int] = [int(text.startswith("\ufeff")), *ends]
        """Where each line starts."""

    def line(self, number: int) -> str:
        """A line less its end. Empty for a number that is off the page."""
        if not 0 <= number < len(self.starts):
            return ""
        end = self.starts[number + 1] if number + 1 < len(self.starts) else len(self.text)
        return self.text[self.starts[number] : end].rstrip("\r\n")

    def by_line(self, replacements: Sequence[Replacement]) -> defaultdict[int, list[Replacement]]:
        """Group replacements by the number of the line on which they start."""
        lines = defaultdict(list)
        for replacement in replacements:
            lines[bisect_right(self.starts, replacement.start) - 1].append(replacement)
        return lines

    def run(self, number: int, are_joined: Callable[[int, int], bool]) -> range:
        """The lines above and below line `number`, as far as each is joined to the next."""
        first = last = number
        while first > 0 and are_joined(first - 1, first):
            first -= 1
        while last + 1 < len(self.starts) and are_joined(last, last + 1):
            last += 1
        return range(first, last + 1)

    def folded(
        self, replacements: Sequence[Replacement], extras: Sequence[Replacement]
    ) -> dict[Replacement, Replacement]:
        """Make each extra edit part of the replacement before it, or else of the first."""
        groups = {replacement: [replacement] for replacement in replacements}
        for extra in extras:
            index = bisect_right(replacements, extra.start, key=lambda each: each.end) - 1
            groups[replacements[max(index, 0)]].append(extra)
        folded = {}
        for replacement, group in groups.items():
            group.sort()
            start, end = group[0].start, group[-1].end
            folded[replacement] = Replacement(
                start, end, apply_within(self.text, start, end, group)
            )
        return folded


def width(text: str) -> int:
    """The columns that a terminal gives a text."""
    if text.isascii():
        return len(text)
    shown = regex(r"\u200d.|[\U0001f3fb-\U0001f3ff]").sub("", text)
    return sum(map(_cells, regex(r".\ufe0f").sub("  ", shown)))


def _cells(character: str) -> int:
    if unicodedata.category(character) in ("Mn", "Me", "Cf"):
        return 0
    return 2 if unicodedata.east_asian_width(character) in "WF" else 1

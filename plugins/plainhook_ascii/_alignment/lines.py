"""The lines of a text, and the runs that two texts share."""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

import attrs

from plainhook.files import BOM

Block = tuple[list[int], list[int]]
"""The numbers of some old lines, and of the new ones that stand in their place."""


class SharedRun(NamedTuple):
    """`size` equal characters, at `old` in one text and at `new` in the other."""

    old: int
    new: int
    size: int
    certain: bool
    """Whether its lines are unchanged and in place."""


@attrs.define
class Lines:
    """Lines, or pieces of lines, without their endings, and where each starts in the text."""

    texts: list[str] = attrs.field(factory=list)
    starts: list[int] = attrs.field(factory=list)

    @classmethod
    def of(cls, text: str, head: int, tail: int) -> "Lines":
        """The lines of a text without its first `head` and last `tail` characters."""
        lines = text[head : len(text) - max(tail, 0)].split("\n")
        if tail >= 0 and not lines[-1]:
            lines.pop()
        starts = list(accumulate((len(line) + 1 for line in lines), initial=head))
        if not head and text.startswith(BOM) and lines:
            lines[0], starts[0] = lines[0][1:], 1
        return cls([line.removesuffix("\r") for line in lines], starts)

    def size(self, numbers: list[int]) -> int:
        """The length of these lines, each with one character for its end."""
        return sum(len(self.texts[n]) + 1 for n in numbers)

    def contain_any(self, numbers: list[int], positions: Sequence[int]) -> bool:
        """Whether any of the ordered `positions` is on one of these lines, or at its end."""
        for n in numbers:
            index = bisect_left(positions, self.starts[n])
            if index < len(positions) and positions[index] <= self.starts[n] + len(self.texts[n]):
                return True
        return False

"""Finds the long runs of a large change by string search, and leaves little to compare by words."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate
from string import ascii_letters

from plainhook_ascii._alignment.lines import Block, Lines, SharedRun

_ANCHOR = 16  # This many equal characters in a row are no accident.
_PROBES = 8  # The places that are tried as an anchor, at each distance.


class Skim:
    """Splits large blocks into long shared `runs` and the small `blocks` between those.

    The small blocks number the pieces of lines in `old` and `new`, which `Words` then compares.
    """

    def __init__(self, old: Lines, new: Lines, blocks: list[Block], wanted: Sequence[int]) -> None:
        self.runs: list[SharedRun] = []
        self.old, self.new, self.blocks = Lines(), Lines(), list[Block]()
        for a, b in blocks:
            if b and old.contain_any(a, wanted):
                self._add(_Joined(old, a), _Joined(new, b), wanted)

    def _add(self, old: "_Joined", new: "_Joined", wanted: Sequence[int]) -> None:
        x = y = 0
        for i, j, size in [*_long_runs(old.text, new.text), (len(old.text), len(new.text), -1)]:
            if x < i and y < j and old.may_contain(x, i, wanted):
                self.blocks.append((old.copy(x, i, self.old), new.copy(y, j, self.new)))
            x, y = i + size, j + size
            for piece in old.text[i:x].split("\n") if size > 0 else ():
                self.runs.append(SharedRun(old.place(i), new.place(j), len(piece), False))
                i, j = i + len(piece) + 1, j + len(piece) + 1


class _Joined:
    """Some lines as one text, with the way back to their places."""

    def __init__(self, lines: Lines, numbers: list[int]) -> None:
        texts = [lines.texts[n] for n in numbers]
        self.text = "\n".join(texts)
        self._offsets = list(accumulate([len(text) + 1 for text in texts], initial=0))
        self._starts = [lines.starts[n] for n in numbers]

    def place(self, at: int) -> int:
        """The position in the whole text for a position in `text`."""
        line = bisect_right(self._offsets, at) - 1
        return self._starts[line] + at - self._offsets[line]

    def may_contain(self, start: int, end: int, positions: Sequence[int]) -> bool:
        """Whether any of the ordered `positions` in the whole text may lie in this span."""
        index = bisect_right(positions, self.place(start) - 1)
        return index < len(positions) and positions[index] < self.place(end)

    def copy(self, start: int, end: int, lines: Lines) -> list[int]:
        """Append the pieces of a span to `lines`, and return their numbers there."""
        first = len(lines.texts)
        for piece in self.text[start:end].split("\n"):
            lines.texts.append(piece)
            lines.starts.append(self.place(start))
            start += len(piece) + 1
        return list(range(first, len(lines.texts)))


def common_length(old: str, new: str, i: int = 0, j: int = 0) -> int:
    """How far two texts agree from `i` and `j` on. Slices leave the comparing to `memcmp`."""
    size, step, limit = 0, _ANCHOR, min(len(old) - i, len(new) - j)
    while size + step <= limit and new.startswith(old[i + size : i + size + step], j + size):
        size, step = size + step, step * 2
    while step := step // 2:
        if size + step <= limit and new.startswith(old[i + size : i + size + step], j + size):
            size += step
    return size


def _long_runs(old: str, new: str) -> Iterator[tuple[int, int, int]]:
    """Shared runs as (old start, new start, size), in order. None cuts a word in two."""
    x = y = 0
    found: tuple[int, int] | None = 0, 0
    while found:
        i, j = found
        size = common_length(old, new, i, j)
        while i > x and j > y and old[i - 1] == new[j - 1]:
            i, j, size = i - 1, j - 1, size + 1
        run = old[i : i + size]
        if old[i - 1 : i].isalpha() or new[j - 1 : j].isalpha():
            run = run.lstrip(ascii_letters)
        x, y = i + size, j + size
        start = size - len(run)
        if old[x : x + 1].isalpha() or new[y : y + 1].isalpha():
            run = run.rstrip(ascii_letters)
        if run:
            yield i + start, j + start, len(run)
        found = _nearest_anchor(old, new, x, y)


def _nearest_anchor(old: str, new: str, x: int, y: int) -> tuple[int, int] | None:
    """Where the texts agree again after a difference, looking twice as far each time."""
    reach = _ANCHOR
    while reach < 2 * max(len(old) - x, len(new) - y):
        best, least = None, 2 * reach
        for i in range(x, min(x + reach, len(old) - _ANCHOR + 1), reach // _PROBES):
            if i - x >= least:
                break
            j = new.find(old[i : i + _ANCHOR], y, y + reach + _ANCHOR)
            if j >= 0 and (distance := max(i - x, j - y)) < least:
                best, least = (i, j), distance
        if best:
            return best
        reach *= 2
    return None

"""Which stretches of a text are still there after a change, and where.

Equal lines are paired first, moved ones too. The rest are compared word by word, and a match
counts only between lines that resemble each other: any two lines may share a stray hyphen.
"""

import re
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, repeat
from typing import NamedTuple

import attrs

from plainhook_ascii.sequences import Pair, common, gaps, rising, unique
from plainhook_ascii.text_files import BOM

_TOKEN = re.compile(r"[A-Z][a-z]+|[A-Z]+|[a-z]+|[0-9]+|.")
_WORD = re.compile(r"\w+")
_OPENS, _CLOSES = "", "\n"  # Tokens for the two ends of a line.
_MARGIN = 400  # So much of a long line is compared on each side of the change.
_LEAST_MOVED = 3  # A shorter line turns up elsewhere by chance.

_Block = tuple[list[int], list[int]]
"""The numbers of some old lines, and of the new ones that stand in their place."""


class Run(NamedTuple):
    """`size` equal characters, at `old` in one text and at `new` in the other."""

    old: int
    new: int
    size: int
    certain: bool
    """Whether its lines are unchanged and in place."""


@attrs.frozen
class Alignment:
    """The runs that two texts share, in the old text's order."""

    runs: list[Run]

    def find(self, start: int, end: int) -> Run | None:
        """What became of a span of the old text, if it is still there in one piece."""
        index = bisect_left(self.runs, (start + 1,)) - 1
        if index < 0 or end > (run := self.runs[index]).old + run.size:
            return None
        return Run(start, run.new + start - run.old, end - start, run.certain)

    def reversed(self) -> "Alignment":
        return Alignment(sorted(run._replace(old=run.new, new=run.old) for run in self.runs))


def align(old: str, new: str, wanted: Sequence[int]) -> Alignment:
    """Align two texts, whatever their line endings, as far as the `wanted` old positions need."""
    head = _shared(old, new)
    if head == len(old) == len(new):
        return Alignment([Run(0, 0, head, True)])
    head = max(old.rfind("\n", 0, head) + 1, head - _MARGIN)
    tail = _shared(old[head:][::-1], new[head:][::-1])
    line_end = old.find("\n", len(old) - tail)
    tail = max(len(old) - line_end - 1 if line_end >= 0 else -1, tail - _MARGIN)
    runs = [Run(0, 0, head - (old[head - 1] == "\n"), True)] if head else []
    if tail >= 0:
        runs.append(Run(len(old) - tail, len(new) - tail, tail, True))
    if bisect_left(wanted, head) < bisect_right(wanted, len(old) - max(tail, 0)):
        runs += _align_lines(_Lines.of(old, head, tail), _Lines.of(new, head, tail), wanted)
    return Alignment(sorted(runs))


def _shared(old: str, new: str) -> int:
    """The length of the common prefix. Halving leaves the comparing to `memcmp`."""
    low, high = 0, min(len(old), len(new))
    while low < high:
        middle = (low + high + 1) // 2
        low, high = (middle, high) if old[low:middle] == new[low:middle] else (low, middle - 1)
    return low


@attrs.frozen
class _Lines:
    texts: list[str]
    starts: list[int]

    @classmethod
    def of(cls, text: str, head: int, tail: int) -> "_Lines":
        lines = text[head : len(text) - max(tail, 0)].split("\n")
        if tail >= 0 and not lines[-1]:
            lines.pop()
        starts = list(accumulate((len(line) + 1 for line in lines), initial=head))
        if not head and text.startswith(BOM) and lines:
            lines[0], starts[0] = lines[0][1:], 1
        return cls([line.removesuffix("\r") for line in lines], starts)


def _align_lines(old: _Lines, new: _Lines, wanted: Sequence[int]) -> Iterator[Run]:
    pairs = common(old.texts, new.texts)
    blocks = [(a, b) for a, b in gaps(pairs, len(old.texts), len(new.texts)) if a or b]
    for i, j in pairs:
        yield Run(old.starts[i], new.starts[j], len(old.texts[i]), True)

    added = defaultdict(list)
    for _, b in reversed(blocks):
        for j in reversed(b):
            added[new.texts[j]].append(j)
    moved = {
        i: added[old.texts[i]].pop()
        for a, _ in blocks
        for i in a
        if added.get(old.texts[i]) and len(old.texts[i].strip()) >= _LEAST_MOVED
    }
    for i, j in moved.items():
        yield Run(old.starts[i], new.starts[j], len(old.texts[i]), False)

    changed = _without(moved, blocks)
    if any(b for _, b in changed) and any(
        bisect_left(wanted, old.starts[i]) < bisect_left(wanted, old.starts[i + 1])
        for a, _ in changed
        for i in a
    ):
        strays = _moved_and_changed(old.texts, new.texts, changed)
        own = [([i], [j]) for i, j in strays.items()]
        yield from _Words(old, new).align(_without(strays, changed) + own)


def _without(
    moved: dict[int, int], blocks: Iterable[tuple[Iterable[int], Iterable[int]]]
) -> list[_Block]:
    arrived = set(moved.values())
    return [
        ([i for i in a if i not in moved], [j for j in b if j not in arrived]) for a, b in blocks
    ]


def _moved_and_changed(old: list[str], new: list[str], blocks: list[_Block]) -> dict[int, int]:
    """Lines out of order that share a word with each other alone, and are much alike."""
    homes = [{n: at for at, block in enumerate(blocks) for n in block[side]} for side in (0, 1)]
    a, b = (
        [(word, n) for n in home for word in _WORD.findall(texts[n])]
        for home, texts in zip(homes, (old, new), strict=True)
    )
    shared = unique([word for word, _ in a], [word for word, _ in b])
    pairs = sorted({(a[x][1], b[y][1]) for x, y in shared})
    in_order = {(i, j) for i, j in rising(pairs) if homes[0][i] == homes[1][j]}
    uses = Counter(i for i, _ in pairs), Counter(j for _, j in pairs)
    return {
        i: j
        for i, j in pairs
        if (i, j) not in in_order
        and uses[0][i] == uses[1][j] == 1
        and (Counter(old[i]) & Counter(new[j])).total() * 3 >= max(len(old[i]), len(new[j])) * 2
    }


@attrs.define
class _Tokens:
    """The tokens of one side's changed lines, with each one's position and line."""

    lines: _Lines
    texts: list[str] = attrs.field(factory=list)
    starts: list[int] = attrs.field(factory=list)
    line_of: list[int] = attrs.field(factory=list)
    of_line: dict[int, list[str]] = attrs.field(factory=dict)

    def add(self, lines: Iterable[int]) -> list[str]:
        first = len(self.texts)
        for line in lines:
            self.of_line[line] = tokens = _TOKEN.findall(self.lines.texts[line])
            self.texts += _OPENS, *tokens, _CLOSES
            self.starts += accumulate(map(len, [_OPENS, *tokens]), initial=self.lines.starts[line])
            self.line_of += repeat(line, len(tokens) + 2)
        return self.texts[first:]

    def loose_words(self, taken: Iterable[int]) -> list[int]:
        used = set(taken)
        return [at for at, text in enumerate(self.texts) if at not in used and text.isalnum()]


class _Words:
    """Compares changed lines token by token."""

    def __init__(self, old: _Lines, new: _Lines) -> None:
        self._old, self._new = _Tokens(old), _Tokens(new)
        self._in_place: set[Pair] = set()

    def align(self, blocks: Iterable[_Block]) -> Iterator[Run]:
        pairs: list[Pair] = []
        for a, b in blocks:
            x, y = len(self._old.texts), len(self._new.texts)
            pairs += [(x + i, y + j) for i, j in common(self._old.add(a), self._new.add(b))]
            if len(a) == len(b):
                self._in_place.update(zip(a, b, strict=True))
        places = dict(self._credible(pairs))
        places.update(self._credible(self._moved(places)))

        old, new, first = self._old, self._new, None
        for i in sorted(places):
            first = i if first is None else first
            if old.texts[i] == _CLOSES or places.get(i + 1) != places[i] + 1:
                end = old.starts[i] + len(old.texts[i].rstrip(_CLOSES))
                start = old.starts[first]
                yield Run(start, new.starts[places[first]], end - start, False)
                first = None

    def _moved(self, places: dict[int, int]) -> list[Pair]:
        """Pieces that changed order: grown outwards from a word left once on each side."""
        old, new, taken = self._old.texts, self._new.texts, set(places.values())
        a, b = self._old.loose_words(places), self._new.loose_words(taken)
        found: dict[int, int] = {}
        for x, y in unique([old[i] for i in a], [new[j] for j in b]):
            for step, stop in ((1, _CLOSES), (-1, _OPENS)):
                i, j = a[x] + min(step, 0), b[y] + min(step, 0)
                while old[i] == new[j] and i not in found:
                    if old[i].strip() and (i in places or j in taken):
                        break
                    found[i] = j
                    taken.add(j)
                    if old[i] == stop:
                        break
                    i, j = i + step, j + step
        return sorted(found.items())

    def _credible(self, pairs: list[Pair]) -> Iterator[Pair]:
        old, new = self._old, self._new
        by_lines = defaultdict(list)
        for pair in pairs:
            by_lines[old.line_of[pair[0]], new.line_of[pair[1]]].append(pair)
        old_weights, new_weights = (
            {line: _weigh(tokens) for line, tokens in side.of_line.items()} for side in (old, new)
        )
        for (a, b), matches in by_lines.items():
            shared = _weigh([old.texts[i] for i, _ in matches])
            if _resemble(old_weights[a], new_weights[b], shared):
                yield from matches
            elif (a, b) in self._in_place:
                yield from _frame(matches, old.of_line[a], new.of_line[b], old.texts)


class _Weight(NamedTuple):
    letters: int
    visible: int


def _weigh(tokens: list[str]) -> _Weight:
    return _Weight(
        sum(map(len, filter(str.isalnum, tokens))), sum(map(len, map(str.strip, tokens)))
    )


def _resemble(old: _Weight, new: _Weight, shared: _Weight) -> bool:
    return shared.visible > 0 and (
        shared.letters * 3 >= max(min(old.letters, new.letters), 1)
        or shared.visible * 2 >= max(old.visible, new.visible)
        or shared.visible in (old.visible, new.visible)
    )


def _frame(matches: list[Pair], old: list[str], new: list[str], texts: list[str]) -> list[Pair]:
    """What a line keeps when it is reworded in place: all if its punctuation is the same, or else
    what it begins and ends with, such as a bullet."""
    signs = [Counter(t for t in line if t.strip() and not t.isalnum()) for line in (old, new)]
    if signs[0] == signs[1] and old.count(" ") == new.count(" "):
        return matches
    kept = []
    for ordered, step, edge in ((matches, 1, _OPENS), (matches[::-1], -1, _CLOSES)):
        i, j = ordered[0]
        if texts[i] == edge:
            kept += [p for n, p in enumerate(ordered) if p == (i + n * step, j + n * step)]
    return kept

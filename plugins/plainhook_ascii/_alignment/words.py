"""Compares changed lines word by word.

A match counts only between lines that resemble each other: any two may share a stray hyphen.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator
from itertools import accumulate, repeat
from typing import NamedTuple

import attrs

from plainhook_ascii._alignment.lines import Block, Lines, SharedRun
from plainhook_ascii._alignment.sequences import Pair, common, unique

_TOKEN = re.compile(r"[A-Z][a-z]+|[A-Z]+|[a-z]+|[0-9]+|.")
_OPENS, _CLOSES = "", "\n"  # Tokens for the two ends of a line.


@attrs.define
class _Tokens:
    """The tokens of one side's changed lines, with each one's position and line."""

    lines: Lines
    texts: list[str] = attrs.field(factory=list)
    starts: list[int] = attrs.field(factory=list)
    line_of: list[int] = attrs.field(factory=list)
    of_line: dict[int, list[str]] = attrs.field(factory=dict)

    def add(self, lines: Iterable[int]) -> list[str]:
        """Split the lines with these numbers, and return their tokens."""
        first = len(self.texts)
        for line in lines:
            self.of_line[line] = tokens = _TOKEN.findall(self.lines.texts[line])
            self.texts += _OPENS, *tokens, _CLOSES
            self.starts += accumulate(map(len, [_OPENS, *tokens]), initial=self.lines.starts[line])
            self.line_of += repeat(line, len(tokens) + 2)
        return self.texts[first:]

    def loose_words(self, taken: Iterable[int]) -> list[int]:
        """The indices of the words that are not `taken` by a match yet."""
        used = set(taken)
        return [at for at, text in enumerate(self.texts) if at not in used and text.isalnum()]


class Words:
    """Compares changed lines token by token. A `known` pair of lines need not look alike."""

    def __init__(self, old: Lines, new: Lines, known: Container[Pair] = ()) -> None:
        self._known = known
        self._old, self._new = _Tokens(old), _Tokens(new)
        self._in_place: set[Pair] = set()

    def align(self, blocks: Iterable[Block]) -> Iterator[SharedRun]:
        """The runs of tokens that the old and new lines of the blocks share."""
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
                yield SharedRun(start, new.starts[places[first]], end - start, False)
                first = None

    def _moved(self, places: dict[int, int]) -> list[Pair]:
        """Match pieces that changed order, as `a, b` in `b, a`.

        A match grows outwards from each word that is left exactly once on both sides.
        """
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
        """The matches that are no accident, judged for each pair of lines."""
        old, new = self._old, self._new
        by_lines = defaultdict(list)
        for pair in pairs:
            by_lines[old.line_of[pair[0]], new.line_of[pair[1]]].append(pair)
        old_weights, new_weights = (
            {line: _weigh(tokens) for line, tokens in side.of_line.items()} for side in (old, new)
        )
        for (a, b), matches in by_lines.items():
            shared = _weigh([old.texts[i] for i, _ in matches])
            if (a, b) in self._known or _resemble(old_weights[a], new_weights[b], shared):
                yield from matches
            elif (a, b) in self._in_place:
                yield from _kept_in_rewording(matches, old.of_line[a], new.of_line[b], old.texts)


class _Weight(NamedTuple):
    """How many letters and digits some tokens have, and how many characters that show."""

    letters: int
    visible: int


def _weigh(tokens: list[str]) -> _Weight:
    return _Weight(
        sum(map(len, filter(str.isalnum, tokens))), sum(map(len, map(str.strip, tokens)))
    )


def _resemble(old: _Weight, new: _Weight, shared: _Weight) -> bool:
    """Whether lines share a third of the shorter's letters, half of the longer, or all of one."""
    return shared.visible > 0 and (
        shared.letters * 3 >= max(min(old.letters, new.letters), 1)
        or shared.visible * 2 >= max(old.visible, new.visible)
        or shared.visible in (old.visible, new.visible)
    )


def _kept_in_rewording(
    matches: list[Pair], old: list[str], new: list[str], texts: list[str]
) -> list[Pair]:
    """The matches that count in a line that was reworded in place.

    All count if only words changed, as from `tea - hot` to `jam - red`. Otherwise only what the
    line begins and ends with counts, such as the bullet from `* tea` to `* hot soup`.
    """
    signs = [Counter(t for t in line if t.strip() and not t.isalnum()) for line in (old, new)]
    if signs[0] == signs[1] and old.count(" ") == new.count(" "):
        return matches
    kept = []
    for ordered, step, edge in ((matches, 1, _OPENS), (matches[::-1], -1, _CLOSES)):
        i, j = ordered[0]
        if texts[i] == edge:
            kept += [p for n, p in enumerate(ordered) if p == (i + n * step, j + n * step)]
    return kept

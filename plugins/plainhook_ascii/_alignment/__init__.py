"""Which stretches of a text are still there after a change, and where.

`preserve` asks this to tell old characters from new ones, and `restore` to put characters back.
The common start and end are cut off first. Then equal lines are paired, also those that moved. The
lines that are left are compared by `words`, after `skimming` if they are many.
"""

import re
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

import attrs

from plainhook_ascii._alignment.lines import Block, Lines, SharedRun
from plainhook_ascii._alignment.sequences import common, gaps, rising, unique
from plainhook_ascii._alignment.skimming import Skim, common_length
from plainhook_ascii._alignment.words import Words

__all__ = ["Alignment", "SharedRun", "TooDifferent", "align"]

_WORD = re.compile(r"\w+")
_MARGIN = 400  # The characters of a long line that are compared on each side of the change.
_MIN_MOVED = 3  # A shorter line turns up elsewhere by chance.
_MIN_SKIMMED = 250_000  # Characters on changed lines, old and new together.
_MAX_COMPARED = 1_000_000


class TooDifferent(Exception):
    """Comparing the texts would take so long that the hook could time out."""


@attrs.frozen
class Alignment:
    """The runs that two texts share, in the old text's order."""

    runs: list[SharedRun]

    def find(self, start: int, end: int) -> SharedRun | None:
        """What became of a span of the old text, if it is still there in one piece."""
        index = bisect_left(self.runs, (start + 1,)) - 1
        if index < 0 or end > (run := self.runs[index]).old + run.size:
            return None
        return SharedRun(start, run.new + start - run.old, end - start, run.certain)

    def reversed(self) -> "Alignment":
        """The same alignment, from the new text to the old."""
        return Alignment(sorted(run._replace(old=run.new, new=run.old) for run in self.runs))


def align(old: str, new: str, wanted: Sequence[int]) -> Alignment:
    """Align two texts, whatever their line endings. Raises `TooDifferent`.

    `wanted` has the positions in `old` that the caller will ask about, in order. Changed lines that
    hold none of them may be left unaligned.
    """
    head = common_length(old, new)
    if head == len(old) == len(new):
        return Alignment([SharedRun(0, 0, head, True)])
    # Both are cut back to whole lines. A `tail` of -1 says that even the last line changed.
    head = max(old.rfind("\n", 0, head) + 1, head - _MARGIN)
    tail = common_length(old[head:][::-1], new[head:][::-1])
    line_end = old.find("\n", len(old) - tail)
    tail = max(len(old) - line_end - 1 if line_end >= 0 else -1, tail - _MARGIN)
    runs = [SharedRun(0, 0, len(old[:head].removesuffix("\n")), True)] if head else []
    if tail >= 0:
        runs.append(SharedRun(len(old) - tail, len(new) - tail, tail, True))
    if bisect_left(wanted, head) < bisect_right(wanted, len(old) - max(tail, 0)):
        runs += _align_lines(Lines.of(old, head, tail), Lines.of(new, head, tail), wanted)
    return Alignment(sorted(runs))


def _align_lines(old: Lines, new: Lines, wanted: Sequence[int]) -> Iterator[SharedRun]:
    """Here and below, `i` and `a` are a number and numbers of old lines, `j` and `b` of new."""
    pairs = common(old.texts, new.texts)
    blocks = [(a, b) for a, b in gaps(pairs, len(old.texts), len(new.texts)) if a or b]
    for i, j in pairs:
        yield SharedRun(old.starts[i], new.starts[j], len(old.texts[i]), True)

    added = defaultdict(list)  # For each text, the new lines that have it, last first.
    for _, b in reversed(blocks):
        for j in reversed(b):
            added[new.texts[j]].append(j)
    moved = {
        i: added[old.texts[i]].pop()
        for a, _ in blocks
        for i in a
        if added.get(old.texts[i]) and len(old.texts[i].strip()) >= _MIN_MOVED
    }
    for i, j in moved.items():
        yield SharedRun(old.starts[i], new.starts[j], len(old.texts[i]), False)

    changed = _without(moved, blocks)
    if not (any(b for _, b in changed) and any(old.contain_any(a, wanted) for a, _ in changed)):
        return
    if _size(old, new, changed) < _MIN_SKIMMED:
        strays = _moved_and_changed(old.texts, new.texts, changed)
        own = [([i], [j]) for i, j in strays.items()]
        yield from Words(old, new).align(_without(strays, changed) + own)
        return
    skim = Skim(old, new, changed, wanted)
    if _size(skim.old, skim.new, skim.blocks) > _MAX_COMPARED:
        raise TooDifferent
    yield from skim.runs
    # A block's first and last pieces carry on from the runs around it.
    edges = {(a[edge], b[edge]) for a, b in skim.blocks for edge in (0, -1)}
    yield from Words(skim.old, skim.new, edges).align(skim.blocks)


def _size(old: Lines, new: Lines, blocks: list[Block]) -> int:
    return sum(old.size(a) + new.size(b) for a, b in blocks)


def _without(
    moved: dict[int, int], blocks: Iterable[tuple[Iterable[int], Iterable[int]]]
) -> list[Block]:
    """The blocks without the lines that moved, on either side."""
    arrived = set(moved.values())
    return [
        ([i for i in a if i not in moved], [j for j in b if j not in arrived]) for a, b in blocks
    ]


def _moved_and_changed(old: list[str], new: list[str], blocks: list[Block]) -> dict[int, int]:
    """Pair lines that both moved and changed, as `retries = 3` at the top with `retries = 5` below.

    The two must share a word that no other changed line has, and two thirds of their characters.
    """
    old_block = {i: index for index, (a, _) in enumerate(blocks) for i in a}
    new_block = {j: index for index, (_, b) in enumerate(blocks) for j in b}
    old_words = [(word, i) for i in old_block for word in _WORD.findall(old[i])]
    new_words = [(word, j) for j in new_block for word in _WORD.findall(new[j])]
    matches = unique([word for word, _ in old_words], [word for word, _ in new_words])
    pairs = sorted({(old_words[x][1], new_words[y][1]) for x, y in matches})
    in_order = {(i, j) for i, j in rising(pairs) if old_block[i] == new_block[j]}
    old_uses, new_uses = Counter(i for i, _ in pairs), Counter(j for _, j in pairs)
    return {
        i: j
        for i, j in pairs
        if (i, j) not in in_order
        and old_uses[i] == new_uses[j] == 1
        and (Counter(old[i]) & Counter(new[j])).total() * 3 >= max(len(old[i]), len(new[j])) * 2
    }

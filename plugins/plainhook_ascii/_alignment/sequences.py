"""What two sequences have in common, in time close to linear.

`difflib` alone is quadratic on long or repetitive input, so it only sees short stretches.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import count

Pair = tuple[int, int]
"""An index into the old sequence, and one into the new."""

_MAX_CELLS = 10_000  # The product of the two lengths that `difflib` may be given.
_MAX_DEPTH = 3


def common(old: Sequence[str], new: Sequence[str]) -> list[Pair]:
    """Indices of equal items, rising on both sides."""
    return list(_common(old, new, 0, 0, _MAX_DEPTH))


def gaps(pairs: Sequence[Pair], old_size: int, new_size: int) -> Iterator[tuple[range, range]]:
    """What lies before each pair and after the last, on both sides."""
    i = j = 0
    for next_i, next_j in [*pairs, (old_size, new_size)]:
        yield range(i, next_i), range(j, next_j)
        i, j = next_i + 1, next_j + 1


def unique(old: Sequence[str], new: Sequence[str]) -> list[Pair]:
    """Indices of the items that each side has exactly once, in the old order."""
    in_old, in_new = Counter(old), Counter(new)
    places = {item: j for j, item in enumerate(new) if in_new[item] == 1 == in_old.get(item)}
    return [(i, places[item]) for i, item in enumerate(old) if item in places]


def _common(old: Sequence[str], new: Sequence[str], x: int, y: int, depth: int) -> Iterator[Pair]:
    """A patience diff of two stretches that start at `x` and `y`, split up to `depth` times."""
    head, tail, limit = 0, 0, min(len(old), len(new))
    while head < limit and old[head] == new[head]:
        head += 1
    while head + tail < limit and old[-1 - tail] == new[-1 - tail]:
        tail += 1
    yield from zip(range(x, x + head), count(y))
    old, new = old[head : len(old) - tail], new[head : len(new) - tail]
    x, y = x + head, y + head
    if set(old).isdisjoint(new):
        pass
    elif len(old) * len(new) <= _MAX_CELLS and depth >= _MAX_DEPTH - 1:
        from difflib import SequenceMatcher

        for i, j, size in SequenceMatcher(None, old, new, autojunk=False).get_matching_blocks():
            yield from zip(range(x + i, x + i + size), count(y + j))
    elif depth and (anchors := rising(unique(old, new))):
        for a, b in gaps(anchors, len(old), len(new)):
            if a and b:
                inner = old[a.start : a.stop], new[b.start : b.stop]
                yield from _common(*inner, x + a.start, y + b.start, depth - 1)
            if a.stop < len(old):
                yield x + a.stop, y + b.stop
    else:
        yield from ((x + i, y + j) for i, j in _greedy(old, new))
    yield from zip(range(x + len(old), x + len(old) + tail), count(y + len(new)))


def rising(pairs: list[Pair]) -> list[Pair]:
    """The longest chain of pairs that rises on the new side too."""
    ends: list[int] = []
    lengths = []
    for _, j in pairs:
        length = bisect_left(ends, j)
        ends[length : length + 1] = [j]
        lengths.append(length)
    chain: list[Pair] = []
    for pair, length in zip(reversed(pairs), reversed(lengths), strict=True):
        if length == len(ends) - len(chain) - 1:
            chain.append(pair)
    return chain[::-1]


def _greedy(old: Sequence[str], new: Sequence[str]) -> Iterator[Pair]:
    """After each difference, go on from the nearest item that both sides have."""
    i = j = 0
    while i < len(old) and j < len(new):
        if old[i] != new[j]:
            if not (nearest := _nearest(old, new, i, j)):
                return
            a, b = nearest
            while a > i and b > j and old[a - 1] == new[b - 1]:
                a, b = a - 1, b - 1
            i, j = a, b
        yield i, j
        i, j = i + 1, j + 1


def _nearest(old: Sequence[str], new: Sequence[str], i: int, j: int) -> Pair | None:
    """The nearest equal items from `i` and `j` on.

    A space does not count: it would match after every word, however far out of step the two are.
    """
    seen_old: dict[str, int] = {}
    seen_new: dict[str, int] = {}
    for step in range(max(len(old) - i, len(new) - j)):
        a, b = min(i + step, len(old) - 1), min(j + step, len(new) - 1)
        seen_old.setdefault(old[a], a)
        seen_new.setdefault(new[b], b)
        met = [x for x in (old[a], new[b]) if x != " " and x in seen_old and x in seen_new]
        if met:
            return min(((seen_old[x], seen_new[x]) for x in met), key=sum)
    return None

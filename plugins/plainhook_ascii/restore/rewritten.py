"""A text as the model was shown it, with the way back to the real text."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator

from plainhook import Replacement, Rewrite, apply_replacements
from plainhook.files import Span


class RewrittenText:
    """`text` is `real` after a rewrite. What the rewrite deleted is *hidden* at one position."""

    def __init__(self, real: str, rewrite: Rewrite) -> None:
        self.real = real
        self.replacements = _merge_deletions(rewrite(real))
        self.text = apply_replacements(real, self.replacements)
        self.starts: list[int] = []
        """Where each replacement begins in `text`."""
        self._ends: list[int] = []
        growth = 0
        for start, end, shown in self.replacements:
            self.starts.append(start + growth)
            growth += len(shown) - (end - start)
            self._ends.append(end + growth)

    def pieces(self) -> Iterator[tuple[int, int, str]]:
        """Each rewritten span of `text`, with the real text behind it. A hidden one is empty."""
        for start, end, replaced in zip(self.starts, self._ends, self.replacements, strict=True):
            yield start, end, self.real[replaced.start : replaced.end]

    def position(self, at: int, *, after_hidden: bool) -> int | None:
        """The real position for one in `text`. None inside a value such as `...`."""
        passed = bisect_right(self._ends, at)
        if passed < len(self.starts) and self.starts[passed] < at:
            return None
        if not after_hidden and passed and self.starts[passed - 1] == at:
            passed = bisect_left(self.starts, at)
        return at + self.replacements[passed - 1].end - self._ends[passed - 1] if passed else at

    def span(self, start: int, end: int) -> Span | None:
        """The real span for a span of `text`, without what is hidden at its edges."""
        first, last = (
            self.position(start, after_hidden=True),
            self.position(end, after_hidden=False),
        )
        return None if first is None or last is None else (first, last)

    def hidden_at(self, at: int) -> str:
        """The real text that was deleted at a position of `text`."""
        start, end = self.position(at, after_hidden=False), self.position(at, after_hidden=True)
        return "" if start is None else self.real[start:end]


def _merge_deletions(replacements: Iterable[Replacement]) -> list[Replacement]:
    """Join deletions that touch, so that each position has at most one hidden text."""
    merged: list[Replacement] = []
    for each in replacements:
        if not each.text and merged and not merged[-1].text and merged[-1].end == each.start:
            merged[-1] = merged[-1]._replace(end=each.end)
        else:
            merged.append(each)
    return merged

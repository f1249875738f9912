"""A text as the model was shown it, with the way back to the real one."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator

from plainhook import Replacement, Rewrite, apply_replacements


class RewrittenText:
    """`text` is `real` after a rewrite. Deleted text counts as hidden between two characters."""

    def __init__(self, real: str, rewrite: Rewrite) -> None:
        self.real = real
        self.replacements = list(_merge_hidden(rewrite(real)))
        self.text = apply_replacements(real, self.replacements)
        self.starts: list[int] = []
        """Where each replacement begins in `text`."""
        self.ends: list[int] = []
        growth = 0
        for start, end, shown in self.replacements:
            self.starts.append(start + growth)
            growth += len(shown) - (end - start)
            self.ends.append(end + growth)

    def pieces(self) -> Iterator[tuple[int, int, str]]:
        """Each rewritten span of `text`, with the real text behind it."""
        for start, end, (a, b, _) in zip(self.starts, self.ends, self.replacements, strict=True):
            yield start, end, self.real[a:b]

    def position(self, at: int, *, after_hidden: bool) -> int | None:
        """The real position for one in `text`. None if it falls inside a character's value."""
        passed = bisect_right(self.ends, at)
        if passed < len(self.starts) and self.starts[passed] < at:
            return None
        if not after_hidden and passed and self.starts[passed - 1] == at:
            passed = bisect_left(self.starts, at)
        return at + self.replacements[passed - 1].end - self.ends[passed - 1] if passed else at

    def span(self, start: int, end: int) -> tuple[int, int] | None:
        """The real span for one of `text`, without what is hidden at its edges."""
        a, b = self.position(start, after_hidden=True), self.position(end, after_hidden=False)
        return None if a is None or b is None else (a, b)

    def hidden_at(self, at: int) -> str:
        a, b = self.position(at, after_hidden=False), self.position(at, after_hidden=True)
        return "" if a is None else self.real[a:b]


def _merge_hidden(replacements: Iterable[Replacement]) -> Iterator[Replacement]:
    start = end = -1
    for replacement in replacements:
        if not replacement.text and replacement.start == end:
            end = replacement.end
            continue
        if end >= 0:
            yield Replacement(start, end, "")
        start, end = (-1, -1) if replacement.text else replacement[:2]
        if replacement.text:
            yield replacement
    if end >= 0:
        yield Replacement(start, end, "")

"""Finds code that fits a pattern only as the model read it.

A model that was shown `"a -> b"` for a string with an arrow in it will search for just that.
"""

from bisect import bisect_right
from collections.abc import Sequence
from typing import Self

import attrs

from plainhook import Context, Replacement, apply_replacements
from plainhook_ast.engine import Match
from plainhook_ast.worktree import SourceFile


@attrs.frozen
class AsciiSource:
    """A file as the model saw it, with ASCII only where the pattern may be quoting that."""

    shown: SourceFile
    _ends: list[int]
    """The offset in `shown` just past each rewritten character."""
    _shifts: list[int]
    """What turns an offset into the real one, before the first of them and after each."""

    @classmethod
    def of(cls, context: Context, source: SourceFile, pattern: str) -> Self | None:
        """The file's ASCII form for a pattern, or None if that is the file itself."""
        if source.data.isascii() or not (rewrite := context.read_view(context.root / source.name)):
            return None
        text = source.data.decode()
        if not (quoted := _quoted(text, rewrite(text), pattern)):
            return None
        ends, shifts, offset, done = [], [0], 0, 0
        for each in quoted:
            real, shown = len(text[each.start : each.end].encode()), len(each.text.encode())
            offset += len(text[done : each.start].encode()) + shown
            ends.append(offset)
            shifts.append(shifts[-1] + real - shown)
            done = each.end
        data = apply_replacements(text, quoted).encode()
        return cls(attrs.evolve(source, data=data), ends, shifts)

    def merged(self, exact: Sequence[Match], seen: Sequence[Match]) -> list[Match]:
        """The `exact` matches with those `seen` in the ASCII form, in order, at real offsets."""
        matches = {(m.start, m.end): m for m in (*map(self._real, seen), *exact)}
        return sorted(matches.values(), key=Match.position)

    def _real(self, match: Match) -> Match:
        def at(offset: int) -> int:
            return offset + self._shifts[bisect_right(self._ends, offset)]

        captures = {name: (at(start), at(end)) for name, (start, end) in match.captures.items()}
        return Match(at(match.start), at(match.end), captures, lookalike=True)


def _quoted(text: str, replacements: Sequence[Replacement], pattern: str) -> list[Replacement]:
    """The replacements that the pattern quotes with their neighbours: ` -> ` in `"a -> b"`."""
    shown, shift, quoted = apply_replacements(text, replacements), 0, []
    for each in replacements:
        start = each.start + shift
        if shown[max(start - 1, 0) : start + len(each.text) + 1] in pattern:
            quoted.append(each)
        shift += len(each.text) - (each.end - each.start)
    return quoted

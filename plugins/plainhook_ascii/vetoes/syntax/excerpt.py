"""Text that is scattered over a file, such as a code fence in a quotation or a notebook's cell."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import attrs

from plainhook import Replacement, apply_replacements
from plainhook_ascii.vetoes.syntax.language import Judge, Purpose, Verdict
from plainhook_ascii.vetoes.syntax.rules import LAYOUT, regex


class _Segment(NamedTuple):
    start: int
    end: int
    """With `start`, where the segment is in the source."""
    shift: int
    """What to add to a place in the source to get the place in the excerpt."""


@attrs.frozen
class Excerpt:
    """A text, and where each of its segments lies in the source that it was taken from."""

    text: str
    _source: str
    _segments: list[_Segment]

    @classmethod
    def of_span(cls, source: str, start: int, end: int) -> "Excerpt":
        """One span of the source, as it is."""
        return cls(source[start:end], source, [_Segment(start, end, -start)])

    @classmethod
    def decoded(cls, source: str, escapes: Iterable[Replacement]) -> "Excerpt":
        """The source once its escapes are replaced."""
        escapes, segments, position, shift = list(escapes), [], 0, 0
        for start, end, new in escapes:
            segments.append(_Segment(position, start, shift))
            position, shift = end, shift + len(new) - (end - start)
        segments.append(_Segment(position, len(source), shift))
        return cls(apply_replacements(source, escapes), source, segments)

    @classmethod
    def with_line_feeds(cls, source: str) -> "Excerpt":
        """A whole file less its byte order mark, with each line ended by a line feed alone."""
        changes = [Replacement(0, 1, "")] if source.startswith("\ufeff") else []
        if "\r" in source:
            line_ends = regex(r"\r\n" if "\n" in source else r"\r").finditer(source)
            changes += [Replacement(*each.span(), "\n") for each in line_ends]
        return cls.decoded(source, changes)

    @classmethod
    def found(cls, source: str, text: str, start: int, end: int) -> "Excerpt":
        """Text that a parser took from a span of the source, less indents and escapes of `|`."""
        segments = []
        # Blanks that end a line belong to it: in Markdown, two of them are a line break.
        for part in regex(r"[^\s|](?:[^\n|]*[^\s|])?(?:[^\S\n]+(?=\n))?").finditer(text):
            if (at := source.find(part[0], start, end)) >= 0:
                start = at + len(part[0])
                segments.append(_Segment(at, start, part.start() - at))
        return cls(text, source, segments)

    @property
    def span(self) -> tuple[int, int]:
        """From the first segment to the last, in the source."""
        return (self._segments[0].start, self._segments[-1].end) if self._segments else (0, 0)

    def inward(self, replacement: Replacement) -> Replacement | None:
        """A replacement in the source at its place in the excerpt, if it lies in one segment."""
        start, end, new = replacement
        index = bisect_right(self._segments, end - 1, key=lambda segment: segment.start) - 1
        if index < 0:
            return None
        segment = self._segments[index]
        low, high = max(start, segment.start), min(end, segment.end)
        # A removal takes a blank along, which the parser may have trimmed.
        if low > high or (self._source[start:low] + self._source[high:end]).strip(" "):
            return None
        return Replacement(low + segment.shift, high + segment.shift, new)

    def in_source(self, position: int) -> int:
        """Where a character of the excerpt stands in the source."""
        index = bisect_right(self._segments, position, key=lambda each: each.start + each.shift)
        return position - self._segments[index - 1].shift

    def judged(
        self, judge: Judge, proposed: Sequence[Replacement], purpose: Purpose
    ) -> list[Verdict]:
        """Judge the excerpt as a text of its own. Places are the source's, going in and out."""
        pairs = [(outer, self.inward(outer)) for outer in proposed]
        expected = [new.start for old, new in pairs if new and old.start in purpose.expected]
        inside = [inner for _, inner in pairs if inner]
        purpose = attrs.evolve(purpose, expected=frozenset(expected))
        verdicts = iter(judge(self.text, inside, purpose) if inside else ())
        return [_outward(next(verdicts), outer) if inner else LAYOUT for outer, inner in pairs]


def _outward(verdict: Verdict, outer: Replacement) -> Verdict:
    return (
        verdict if isinstance(verdict, str) else Replacement(outer.start, outer.end, verdict.text)
    )

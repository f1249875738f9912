"""Replacements by position, which can be vetoed one by one and traced back."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple


class Replacement(NamedTuple):
    """Put `text` in place of the characters from `start` up to `end`.

    A tuple rather than an attrs class, since one file can need a million of them.
    """

    start: int
    end: int
    text: str


def apply_replacements(text: str, replacements: Iterable[Replacement]) -> str:
    """Apply replacements that are in order and do not overlap."""
    pieces: list[str] = []
    position = 0
    for start, end, new in replacements:
        pieces += text[position:start], new
        position = end
    pieces.append(text[position:])
    return "".join(pieces)


def compose(
    first: Sequence[Replacement], middle: str, second: Sequence[Replacement]
) -> list[Replacement]:
    """Replacements in the original text that do what `first` and then `second` do.

    `middle` is the text after `first`, to which `second` refers. Those that overlap there merge.
    """
    if not first or not second:
        return [*first, *second]
    # Each as (start, end) in `middle`, by how much it grew the original, and its new text.
    steps: list[tuple[int, int, int, str | None]] = [(s, e, 0, text) for s, e, text in second]
    shift = 0
    for start, end, text in first:
        growth = len(text) - (end - start)
        steps.append((start + shift, start + shift + len(text), growth, None))
        shift += growth
    steps.sort(key=lambda step: step[:2])

    composed, shift, index = [], 0, 0
    while index < len(steps):
        low, high = steps[index][:2]
        start, inner, opening = low - shift, [], index
        while index < len(steps) and (index == opening or steps[index][0] < high):
            begin, end, growth, new = steps[index]
            high, shift, index = max(high, end), shift + growth, index + 1
            if new is not None:
                inner.append(Replacement(begin - low, end - low, new))
        text = apply_replacements(middle[low:high], inner)
        composed.append(Replacement(start, high - shift, text))
    return composed


def count_non_ascii(text: str) -> int:
    """How many characters of `text` are outside ASCII."""
    return len(text) - len(text.encode("ascii", "ignore"))

"""Gives each replacement in a text its verdict."""

import json
from bisect import bisect_left, bisect_right
from collections.abc import Sequence

from plainhook import Replacement, apply_replacements
from plainhook_ascii.syntax.language import Embedded, Language, Purpose, Verdict
from plainhook_ascii.syntax.mending import menders
from plainhook_ascii.syntax.rules import CODE, LAYOUT, applied, regex
from plainhook_ascii.syntax.survey import Survey
from plainhook_ascii.text_files import BOM

_ROUNDS = 3  # A curly string can hide the next one from the parser until it is mended.


def review(
    text: str, proposed: Sequence[Replacement], language: Language, purpose: Purpose
) -> list[Verdict]:
    """A verdict for each replacement in a file, a code fence or a notebook's cell."""
    if text.startswith(BOM):
        rest = [r for r in proposed if r.start > 0]
        verdicts = review(text[1:], _shifted(rest, -1), language, purpose)
        marks: list[Verdict] = ["it is the byte order mark"] * (len(proposed) - len(rest))
        return marks + [moved(verdict, 1) for verdict in verdicts]
    if language.judge:
        return language.judge(text, proposed, purpose)
    narrowed = [_narrowed(text, replacement) for replacement in proposed]
    return [*_review(text, narrowed, language, _ROUNDS)[0]]


def moved(verdict: Verdict, shift: int) -> Verdict:
    """A verdict on part of a text, for the whole text in which that part starts at `shift`."""
    return verdict if isinstance(verdict, str) else _shifted([verdict], shift)[0]


def _narrowed(text: str, replacement: Replacement) -> Replacement:
    """A removal less the blank that it puts back, which may lie outside the value."""
    start, end, new = replacement
    keeps_blank = new.isspace() and text.startswith(new, start, end - 1)
    return Replacement(start + len(new), end, "") if keeps_blank else replacement


def _review(
    text: str, proposed: Sequence[Replacement], language: Language, rounds: int
) -> tuple[list[str], bool]:
    """The reasons, and whether the text parses once it is mended."""
    # Only a pass that rewrites ASCII can reach into a string that is all ASCII.
    thorough = any(text[start:end].isascii() for start, end, _ in proposed)
    survey = Survey(text, language, thorough)
    starts = [replacement.start for replacement in proposed]
    reasons = [CODE] * len(proposed)

    def inside(start: int, end: int) -> tuple[int, int]:
        low, high = bisect_left(starts, start), bisect_left(starts, end)
        return low, high - (low < high and proposed[high - 1].end > end)

    def rewritten(start: int, end: int) -> str:
        return applied(text, start, end, proposed[slice(*inside(start, end))])

    for start, end, rule in survey.stretches(rewritten):
        low, high = inside(start, end)
        if low < high and isinstance(rule, Embedded):
            reasons[low:high] = _review_embedded(text, start, end, proposed[low:high], rule)
        elif low < high and not isinstance(rule, Embedded):
            reasons[low:high] = rule.judge(text, start, end, proposed[low:high])

    in_code = [index for index, reason in enumerate(reasons) if reason is CODE]
    if rounds and (mends := set(menders(text, proposed, in_code, language, survey.broken))):
        mended = apply_replacements(text, [proposed[index] for index in sorted(mends)])
        others, parses = _review(mended, _remaining(proposed, mends), language, rounds - 1)
        if parses:
            other = iter(others)
            return ["" if i in mends else next(other) for i in range(len(proposed))], True
    return reasons, not survey.broken


def _review_embedded(
    text: str, start: int, end: int, proposed: Sequence[Replacement], embedded: Embedded
) -> list[str]:
    reasons = embedded.rule.judge(text, start, end, proposed)
    allowed = [r for r, reason in zip(proposed, reasons, strict=True) if not reason]
    source, allowed = text[start:end], _shifted(allowed, -start)
    if embedded.in_json:
        source, allowed = _decoded(source, allowed)
    verdicts = review(source, allowed, embedded.language, Purpose())
    inner = (verdict if isinstance(verdict, str) else LAYOUT for verdict in verdicts)
    # The inner verdict is final: mending is the embedded language's own affair.
    return [
        reason or next(inner).replace(CODE, "it is part of embedded code") for reason in reasons
    ]


def _decoded(source: str, proposed: list[Replacement]) -> tuple[str, list[Replacement]]:
    """The text that JSON strings spell together, and the replacements at their places in it."""
    spelling = regex(r'\A[^"]*"|"[^"]*(?:"|\Z)|\\(?:u....|.)').finditer(source)
    escapes = [
        Replacement(*match.span(), json.loads(f'"{match[0]}"') if match[0][0] == "\\" else "")
        for match in spelling
    ]
    ends, shifts = [0], [0]
    for start, end, new in escapes:
        ends.append(end)
        shifts.append(shifts[-1] + len(new) - (end - start))
    moved = [_shifted([r], shifts[bisect_right(ends, r.start) - 1])[0] for r in proposed]
    return apply_replacements(source, escapes), moved


def _shifted(replacements: Sequence[Replacement], shift: int) -> list[Replacement]:
    return [Replacement(start + shift, end + shift, new) for start, end, new in replacements]


def _remaining(proposed: Sequence[Replacement], made: set[int]) -> list[Replacement]:
    """The other replacements, at their places once those at some indexes are made."""
    remaining, shift = [], 0
    for index, (start, end, new) in enumerate(proposed):
        if index in made:
            shift += len(new) - (end - start)
        else:
            remaining.append(Replacement(start + shift, end + shift, new))
    return remaining

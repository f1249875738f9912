"""Judges code and configuration, each comment and string by its own rule."""

from bisect import bisect_left
from collections.abc import Sequence
from functools import partial

from plainhook import Replacement, apply_replacements
from plainhook_ascii.vetoes.syntax.excerpt import Excerpt
from plainhook_ascii.vetoes.syntax.language import (
    Embedded,
    Judge,
    Language,
    Purpose,
    Verdict,
    by_reasons,
    judged_further,
)
from plainhook_ascii.vetoes.syntax.regions import Survey
from plainhook_ascii.vetoes.syntax.repair import menders
from plainhook_ascii.vetoes.syntax.rules import CODE, DOCTEST, UNSAFE, Rule, applied, regex

_ROUNDS = 3  # A curly string can hide the next one from the parser until it is mended.
_MARK = r"[^\x00-\x7f\u200d\ufe0f]"
_NEEDED = "another string in this file needs the character"
_TEST_DATA = "a test may compare it"


def judge_of(language: Language) -> Judge:
    return language.judge or partial(_judge, language)


def _judge(
    language: Language, text: str, proposed: Sequence[Replacement], purpose: Purpose
) -> list[Verdict]:
    narrowed = [_narrowed(text, replacement) for replacement in proposed]
    expected = [index for index, each in enumerate(proposed) if each.start in purpose.expected]
    rounds = 0 if purpose.safe_only else _ROUNDS
    return by_reasons(
        proposed, _Reading(language, text, narrowed, purpose, expected).mended(rounds)
    )


def _narrowed(text: str, replacement: Replacement) -> Replacement:
    """A removal less the blank that it puts back, which may lie outside the value."""
    start, end, new = replacement
    keeps_blank = new.isspace() and text.startswith(new, start, end - 1)
    return Replacement(start + len(new), end, "") if keeps_blank else replacement


class _Reading:
    """One parse of a text, and the reason against each replacement in it, or an empty string."""

    def __init__(
        self,
        language: Language,
        text: str,
        proposed: Sequence[Replacement],
        purpose: Purpose,
        expected: Sequence[int],
    ) -> None:
        """`expected` holds indexes of `proposed`."""
        self._language, self._text, self._proposed = language, text, proposed
        self._purpose, self._expected = purpose, set(expected)
        self._starts = [replacement.start for replacement in proposed]
        self._reasons = [CODE] * len(proposed)
        self._needed: set[str] = set()
        """The characters that must stay in some string, and so stay in all."""
        self._in_strings: list[int] = []

        # Only a pass that rewrites ASCII can reach into a string that is all ASCII.
        thorough = any(text[start:end].isascii() for start, end, _ in proposed)
        survey = Survey(text, language, thorough)
        self.broken = survey.broken
        places = [self._starts[index] for index in expected]
        for start, end, rule in survey.stretches(self._rewritten, places):
            if isinstance(rule, Embedded):
                self._judge_embedded(start, end, rule)
            else:
                self._judge_stretch(start, end, rule)
        for index in self._in_strings:
            if not self._reasons[index] and not self._needed.isdisjoint(self._marks(index)):
                self._reasons[index] = _NEEDED

    def mended(self, rounds: int) -> list[str]:
        """The reasons, with none against the replacements in code that make the text parse."""
        return self._once_mended(rounds) or self._reasons

    def _once_mended(self, rounds: int) -> list[str] | None:
        """None if the text does not parse, however it is mended."""
        text, proposed = self._text, self._proposed
        in_code = [index for index, reason in enumerate(self._reasons) if reason is CODE]
        if rounds and (mends := set(menders(text, proposed, in_code, self._language, self.broken))):
            mended = apply_replacements(text, [proposed[index] for index in sorted(mends)])
            reading = _Reading(self._language, mended, _others(proposed, mends), self._purpose, ())
            if (others := reading._once_mended(rounds - 1)) is not None:
                other = iter(others)
                return ["" if index in mends else next(other) for index in range(len(proposed))]
        return None if self.broken else self._reasons

    def _judge_stretch(self, start: int, end: int, rule: Rule) -> None:
        inside = self._inside(start, end)
        if rule.place == "data":
            self._needed.update(regex(_MARK).findall(self._text, start, end))
        if not inside:
            return
        reasons = rule.judge(self._text, start, end, self._proposed[inside.start : inside.stop])
        for index, reason in zip(inside, reasons, strict=True):
            if rule.place != "comment" and index not in self._expected:
                reason = reason or self._objection(rule)
                self._in_strings.append(index)
                if reason and rule.place != "text":
                    self._needed.update(self._marks(index))
            elif reason == DOCTEST:  # It compares what a string prints.
                self._needed.update(self._marks(index))
            elif rule.place != "comment" and self._proposed[index][:2] == (start, end):
                self._in_strings.append(index)  # A lone mark may be sought in this file's strings.
            self._reasons[index] = reason

    def _objection(self, rule: Rule) -> str:
        """What the review's purpose has against a change outside comments."""
        if self._purpose.in_tests and rule.place != "printed":
            return _TEST_DATA
        return UNSAFE if self._purpose.safe_only else ""

    def _judge_embedded(self, start: int, end: int, embedded: Embedded) -> None:
        if not (inside := self._inside(start, end)):
            return
        proposed = self._proposed[inside.start : inside.stop]
        excerpt = Excerpt.of_span(self._text, start, end)
        verdicts = judged_further(
            by_reasons(proposed, embedded.rule.judge(self._text, start, end, proposed)),
            lambda passed: excerpt.judged(judge_of(embedded.language), passed, self._purpose),
        )
        for index, verdict in zip(inside, verdicts, strict=True):
            # The inner verdict is final: mending is the embedded language's own affair.
            reason = verdict if isinstance(verdict, str) else ""
            self._reasons[index] = "it is part of embedded code" if reason is CODE else reason

    def _inside(self, start: int, end: int) -> range:
        """The indexes of the replacements that lie wholly in a span."""
        low, high = bisect_left(self._starts, start), bisect_left(self._starts, end)
        return range(low, high - (low < high and self._proposed[high - 1].end > end))

    def _rewritten(self, start: int, end: int) -> str:
        inside = self._inside(start, end)
        return applied(self._text, start, end, self._proposed[inside.start : inside.stop])

    def _marks(self, index: int) -> list[str]:
        start, end, _ = self._proposed[index]
        return regex(_MARK).findall(self._text, start, end)


def _others(proposed: Sequence[Replacement], made: set[int]) -> list[Replacement]:
    """The other replacements, at their places once those at some indexes are made."""
    others, shift = [], 0
    for index, (start, end, new) in enumerate(proposed):
        if index in made:
            shift += len(new) - (end - start)
        else:
            others.append(Replacement(start + shift, end + shift, new))
    return others

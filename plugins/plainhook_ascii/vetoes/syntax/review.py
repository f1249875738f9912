"""Gives each replacement in a file its verdict: by its subject, its language and the layout."""

from collections.abc import Sequence

from plainhook import Replacement
from plainhook_ascii.vetoes.syntax import formats, layout, subjects
from plainhook_ascii.vetoes.syntax.code import judge_of
from plainhook_ascii.vetoes.syntax.excerpt import Excerpt
from plainhook_ascii.vetoes.syntax.language import (
    Language,
    Purpose,
    Verdict,
    by_reasons,
    judged_further,
    throughout,
)
from plainhook_ascii.vetoes.syntax.rules import PLAIN

_RECORDING = throughout(PLAIN)


def review(
    text: str, proposed: Sequence[Replacement], language: Language, purpose: Purpose
) -> list[Verdict]:
    copies = purpose.expected if purpose.in_tests == "code" else ()
    verdicts = by_reasons(proposed, subjects.reasons(text, proposed, copies))
    if purpose.in_tests == "data":
        verdicts = [
            verdict if each.start in purpose.expected else "the file is a test's data"
            for each, verdict in zip(proposed, verdicts, strict=True)
        ]
        language = _RECORDING if language is formats.UNKNOWN else language
    body, judge = Excerpt.with_line_feeds(text), judge_of(language)

    def settle(replacements: list[Replacement]) -> list[Verdict]:
        """A language may allow two only as a pair, so it looks again if the layout takes one."""
        in_language = body.judged(judge, layout.with_arrowheads(text, replacements), purpose)
        laid_out = judged_further(in_language, lambda passed: layout.kept(text, passed, language))
        if sum(isinstance(v, str) for v in in_language) == sum(
            isinstance(v, str) for v in laid_out
        ):
            return laid_out
        reasons = (verdict if isinstance(verdict, str) else "" for verdict in laid_out)
        return judged_further(by_reasons(replacements, reasons), settle)

    return judged_further(verdicts, settle)

"""Keeps drawings and quotations whole, columns aligned and titles underlined."""

from collections.abc import Container

from plainhook import Replacement
from plainhook_ascii.vetoes.syntax.language import Language, Verdict, judge_remaining
from plainhook_ascii.vetoes.syntax.layout import columns, drawings, quotations, titles
from plainhook_ascii.vetoes.syntax.layout.drawings import shorten_arrows
from plainhook_ascii.vetoes.syntax.layout.page import NumberedLines

__all__ = ["kept", "shorten_arrows"]


def kept(
    text: str, proposed: list[Replacement], language: Language, templated: Container[int]
) -> list[Verdict]:
    """The verdicts that keep the layout. A replacement may grow to take in padding.

    Those that start at `templated` positions move their columns, as the program's output does.
    """
    page = NumberedLines(text)
    verdicts = quotations.paired(text, proposed)
    verdicts = judge_remaining(verdicts, lambda passed: drawings.whole(page, passed))
    may_indent = not (language.judge or language.spacing == "indentation")
    verdicts = judge_remaining(
        verdicts, lambda passed: columns.aligned(page, passed, templated, may_indent=may_indent)
    )
    if language.underlines_titles:
        verdicts = judge_remaining(verdicts, lambda passed: titles.underlined(page, passed))
    return verdicts

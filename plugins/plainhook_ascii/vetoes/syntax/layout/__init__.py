"""Keeps drawings and quotations whole, columns aligned and titles underlined."""

from plainhook import Replacement
from plainhook_ascii.vetoes.syntax.language import Language, Verdict, judged_further
from plainhook_ascii.vetoes.syntax.layout import columns, drawings, quotations, titles
from plainhook_ascii.vetoes.syntax.layout.drawings import with_arrowheads
from plainhook_ascii.vetoes.syntax.layout.page import Page

__all__ = ["kept", "with_arrowheads"]


def kept(text: str, proposed: list[Replacement], language: Language) -> list[Verdict]:
    """The verdicts that keep the layout. A replacement may grow to take in padding."""
    page = Page(text)
    verdicts = quotations.paired(text, proposed)
    verdicts = judged_further(verdicts, lambda passed: drawings.whole(page, passed))
    verdicts = judged_further(verdicts, lambda passed: columns.aligned(page, passed))
    if language.underlines_titles:
        verdicts = judged_further(verdicts, lambda passed: titles.underlined(page, passed))
    return verdicts

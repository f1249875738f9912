"""The two marks of a quotation are converted together or not at all."""

from collections.abc import Sequence

from plainhook import Replacement
from plainhook_ascii.vetoes.syntax.language import Verdict
from plainhook_ascii.vetoes.syntax.rules import by_line, regex

_QUOTATION = r"\u201c[^\u201c\u201d\n]*+\u201d|\u2018[^\u2018\u2019\n]*+\u2019(?!\w)"
_MARKS = ("\u201c", "\u201d", "\u2018", "\u2019")
_ALONE = "the other quotation mark must stay"


def paired(text: str, proposed: Sequence[Replacement]) -> list[Verdict]:
    """Veto one mark of a quotation if the other is not among the replacements."""
    starts = {replacement.start for replacement in proposed}
    quotes = [each for each in proposed if text.startswith(_MARKS, each.start)]
    lines = (
        regex(_QUOTATION).finditer(text, start, end) for start, end, _ in by_line(text, quotes)
    )
    pairs = ({found.start(), found.end() - 1} for line in lines for found in line)
    alone = {at for pair in pairs if not pair <= starts for at in pair}
    return [_ALONE if each.start in alone else each for each in proposed]

"""A title that grows takes its underline along, and its overline too."""

from collections.abc import Sequence

from plainhook import Replacement
from plainhook_ascii.vetoes.syntax.language import Verdict
from plainhook_ascii.vetoes.syntax.layout.page import NumberedLines, width
from plainhook_ascii.vetoes.syntax.rules import apply_within, regex

ADORNMENT = r"([!-/:-@\[-`{-~])\1*"


def underlined(page: NumberedLines, proposed: Sequence[Replacement]) -> list[Verdict]:
    """Extend each replacement in an underlined title to lengthen the lines that go with it."""
    grown: dict[Replacement, Replacement] = {}
    for number, inside in page.by_line(proposed).items():
        title, underline = page.line(number).rstrip(), page.line(number + 1).rstrip()
        if regex(ADORNMENT).fullmatch(underline) and width(title) <= len(underline):
            start = page.starts[number]
            new_title = apply_within(page.text, start, start + len(title), inside)
            if more := underline[0] * (width(new_title) - len(underline)):
                lines = [n for n in (number - 1, number + 1) if page.line(n).rstrip() == underline]
                extras = [Replacement(page.starts[n], page.starts[n], more) for n in lines]
                grown |= page.folded(inside, extras)
    return [grown.get(each, each) for each in proposed]

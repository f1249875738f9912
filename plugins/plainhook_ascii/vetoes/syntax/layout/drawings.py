"""A drawing is converted whole or not at all."""

from collections.abc import Sequence

from plainhook import Replacement
from plainhook_ascii.vetoes.syntax.language import Verdict
from plainhook_ascii.vetoes.syntax.layout.page import NumberedLines
from plainhook_ascii.vetoes.syntax.rules import regex

FRAME = r"[\u2500-\u259f]"
"""Lines and blocks."""
STROKE = r"[\u2190-\u21ff\u2500-\u25ff]"
"""What drawings are made of: arrows, frames and shapes."""

_CONNECTORS = rf"[ \t#/*]*+(?:{STROKE}[ \t]*+)++"  # A line of arrowheads between two boxes.
_PART = "the rest of the drawing must stay"


def shorten_arrows(text: str, proposed: Sequence[Replacement]) -> list[Replacement]:
    """An arrow at the end of a drawn line needs only its head, and so keeps its width."""
    return [_head(text, each) if each.text in ("->", "<-") else each for each in proposed]


def _head(text: str, arrow: Replacement) -> Replacement:
    shaft = text[arrow.start - 1] if arrow.text == "->" else text[arrow.end : arrow.end + 1]
    return arrow._replace(text=arrow.text.strip("-")) if regex(FRAME).match(shaft) else arrow


def whole(page: NumberedLines, proposed: Sequence[Replacement]) -> list[Verdict]:
    """Veto the strokes of each drawing in which some frame character would stay."""

    def is_drawn(number: int) -> bool:
        line = page.line(number)
        return bool(regex(FRAME).search(line) or regex(_CONNECTORS).fullmatch(line))

    def frames(text: str) -> int:
        return len(regex(FRAME).findall(text))

    by_line, done = page.by_line(proposed), -1
    staying: set[Replacement] = set()
    for number in list(by_line):
        if number > done and is_drawn(number):
            lines = page.run(number, lambda above, below: is_drawn(above) and is_drawn(below))
            inside, done = [each for line in lines for each in by_line[line]], lines[-1]
            converted = sum(frames(page.text[start:end]) for start, end, _ in inside)
            if converted < sum(frames(page.line(line)) for line in lines):
                staying.update(r for r in inside if regex(STROKE).search(page.text, r.start, r.end))
    return [_PART if each in staying else each for each in proposed]

"""Signs whose meaning depends on their neighbours."""

import re

_TIMES, _DOT = "\N{MULTIPLICATION SIGN}", "\N{MIDDLE DOT}"
_GUILLEMETS = {"\xab": ("\xbb", '"'), "\u2039": ("\u203a", "'")}
"""Each opening guillemet, with its closing one and the quote that stands for both."""

_DIRECTIONS = {"\N{UPWARDS ARROW}": "up", "\N{DOWNWARDS ARROW}": "down"}

CHARACTERS = _TIMES + _DOT + "\xab\xbb\u2039\u203a" + "".join(_DIRECTIONS)
PATTERN = f"{_DOT}+|[{CHARACTERS}]"
TIGHT = _TIMES + "\N{MUSIC FLAT SIGN}"
"""Signs that become a letter and yet need no space: `3x4`, `Bb`."""

MAX_CONTEXT = 300
_ENDS_IN_OPERAND = r"(?:\d|\)|\b[^\W\d_]) ?\Z"
_STARTS_WITH_OPERAND = r" ?(?:\d|\(|[^\W\d_]\b(?!['\u2019]| [a-z]{2}))"


def value_in_place(sign: re.Match[str]) -> str:
    """The value of a sign at its place, or the sign itself to leave it to the table."""
    line, start, end = sign.string, sign.start(), sign.end()
    before, after = line[max(0, start - MAX_CONTEXT) : start], line[end : end + MAX_CONTEXT]
    if sign[0] == _TIMES:
        return _times(before, after)
    if sign[0].startswith(_DOT):
        return _dot(before, after) if len(sign[0]) == 1 else "." * len(sign[0])
    if sign[0] in _DIRECTIONS:
        return _direction(before, sign[0], after)
    return _guillemet(before, sign[0], after)


def _direction(before: str, arrow: str, after: str) -> str:
    """In a sentence an arrow is a word: `latency down 40%`. There `v` would read as "versus"."""
    word = _DIRECTIONS[arrow]
    if not before[-1:].isalnum() and re.match(r" ?\d++(?![.)] )", after):  # No list's number.
        return word if after[0] == " " else f"{word} "
    is_between_words = re.search(r"[A-Za-z] \Z", before) and re.match(r" [a-z]|[.,](?!\S)", after)
    return word if is_between_words else arrow


def _times(before: str, after: str) -> str:
    """`3x4` and `2x faster` read well, but `axb`, `0x10` and `x x y` do not."""
    touches_letter = before[-1:].isalpha() or after[:1].isalpha()
    beside_x = re.search(r"(?<![A-Za-z])x \Z|\b0\Z", before) or re.match(r" x\b", after)
    return "*" if touches_letter or beside_x else _TIMES


def _dot(before: str, after: str) -> str:
    """A product is `3*4` or `N*m`, a separator `Home - About`. If in doubt, the dot stays."""
    if before[-1:].strip() and after[:1].strip():
        is_catalan = (before[-1] + after[0]).lower() == "ll"
        is_product = (before[-1].isalnum() or before[-1] == ")") and (
            after[0].isalnum() or after[0] == "("
        )
        is_latin = max(before[-1], after[0]) < "\u0400"
        return "*" if is_product and is_latin and not is_catalan else _DOT
    if re.search(_ENDS_IN_OPERAND, before) and re.match(_STARTS_WITH_OPERAND, after):
        return _DOT
    stands_apart = not before[-1:].strip() and not after[:1].strip()
    return "-" if stands_apart else _DOT


def _guillemet(before: str, mark: str, after: str) -> str:
    """A pair round a word is quotes: `<<word>>` would be a tag. One alone points: `Next >>`."""
    for opening, (closing, quote) in _GUILLEMETS.items():
        inside = rf"[^ {opening}{closing}][^{opening}{closing}]*"
        opens = mark == opening and re.match(inside + closing, after)
        closes = mark == closing and re.search(rf"{opening}{inside}\Z", before)
        if opens or closes:
            return quote
    return mark

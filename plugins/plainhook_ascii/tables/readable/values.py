"""Our own values, each under the category that switches it off.

The vendored values go by looks, so the sign for "for all" is `V` and the command key is `#`. One
is used only if it is known to keep the meaning. A character with no such value stays as it is.
"""

import re
import unicodedata
from collections.abc import Mapping
from functools import cache

from plainhook_ascii.tables.anyascii import category


def _table(characters_by_value: dict[str, str]) -> dict[str, str]:
    return {each: value for value, row in characters_by_value.items() for each in row}


LIGATURES = "\ufb00\ufb01\ufb02\ufb03\ufb04\ufb06"
"""The joined letters that text from a PDF has, such as `fi`."""

_PUNCTUATION = {
    "(TM)": "\N{TRADE MARK SIGN}",
    "(SM)": "\N{SERVICE MARK}",
    "No.": "\N{NUMERO SIGN}",
    "?!": "\N{INTERROBANG}",
    " ": "\N{NARROW NO-BREAK SPACE}\N{MEDIUM MATHEMATICAL SPACE}",
    **{unicodedata.normalize("NFKC", each): each for each in LIGATURES},
}
_ARROWS = {
    "->": "\u21aa\u27a1\u27f6\u27fc\u27ff\u2933\U0001f852\U0001f86a",
    "<-": "\u21a9\u2b05\u27f5\u27fb\U0001f850\U0001f868",
    "<->": "\u2194\u21ad\u21c4\u21c6\u21cb\u21cc\u21ff\u27f7\u2b04\u2b0c\u2b64\u2b80\u2b82",
    "=>": "\u21d2\u21db\u27f9\u27fe\u2907",
    "<==": "\u21d0\u21da\u27f8\u27fd\u2906",  # `<=` would read as a comparison.
    "<=>": "\u21d4\u27fa",
    "^": "\u2191\u21d1\u21e1\u2b06\u2934",
    "v": "\u2193\u21d3\u21e3\u2b07\u2935",
    "^v": "\u2195\u21c5\u21d5\u21f5\u2b0d",
    "/^": "\N{NORTH EAST ARROW}",
    "\\v": "\N{SOUTH EAST ARROW}",
    "v/": "\N{SOUTH WEST ARROW}",
    "^\\": "\N{NORTH WEST ARROW}",
    "!->": "\u21f8\u21fb\u2b7c",
    "!<-": "\u21f7\u21fa\u2b34\u2b35\u2b39\u2b3a\u2b3c\u2b3d\u2b7a",
    "!<->": "\u21f9\u21fc",
}
_OPERATOR_WORDS = {
    "in": "\N{ELEMENT OF}",
    "contains": "\N{CONTAINS AS MEMBER}",
    "for all": "\N{FOR ALL}",
    "exists": "\N{THERE EXISTS}",
    "and": "\N{LOGICAL AND}",
    "or": "\N{LOGICAL OR}",
    "xor": "\N{XOR}",
    "nand": "\N{NAND}",
    "nor": "\N{NOR}",
    "union": "\N{UNION}",
    "intersect": "\N{INTERSECTION}",
    "subset": "\N{SUBSET OF}",
    "subseteq": "\N{SUBSET OF OR EQUAL TO}",
    "superset": "\N{SUPERSET OF}",
    "superseteq": "\N{SUPERSET OF OR EQUAL TO}",
    "therefore": "\N{THEREFORE}",
    "because": "\N{BECAUSE}",
}
_MATH = {
    **_OPERATOR_WORDS,
    "x": "\N{MULTIPLICATION SIGN}",
    "+/-": "\N{PLUS-MINUS SIGN}",
    "-/+": "\N{MINUS-OR-PLUS SIGN}",
    "sum": "\N{N-ARY SUMMATION}",
    "product": "\N{N-ARY PRODUCT}",
    "integral": "\N{INTEGRAL}",
    "{}": "\N{EMPTY SET}",
    "(+)": "\N{CIRCLED PLUS}",
    "(x)": "\N{CIRCLED TIMES}",
    "...": "\N{MIDLINE HORIZONTAL ELLIPSIS}",
    "==": "\N{IDENTICAL TO}",
    "<>": "\u2276\u2277",
    "|-": "\N{RIGHT TACK}",
    "|=": "\N{TRUE}",
    "||-": "\N{FORCES}",
    "||=": "\u22ab",
}
_EMOJIS = {
    "[OK]": "\u2705\u2713\u2714\U0001f197\U0001f5f8",
    "[FAIL]": "\u274c\u274e\u2716\u2717\u2718\U0001f5f4",
    "[WARN]": "\N{WARNING SIGN}",
    "[INFO]": "\N{INFORMATION SOURCE}\N{CIRCLED INFORMATION SOURCE}",
    "[ALERT]": "\N{POLICE CARS REVOLVING LIGHT}",
    "[NO]": "\N{NO ENTRY}\N{NO ENTRY SIGN}\N{PROHIBITED SIGN}",
    "[STOP]": "\N{OCTAGONAL SIGN}",
    "[WAIT]": "\N{HOURGLASS}\N{HOURGLASS WITH FLOWING SAND}",
    "[WIP]": "\N{CONSTRUCTION SIGN}",
    "[SKIP]": "\N{BLACK RIGHT-POINTING DOUBLE TRIANGLE WITH VERTICAL BAR}",
    "[PAUSED]": "\N{DOUBLE VERTICAL BAR}",
    "[NEW]": "\N{SQUARED NEW}",
    "[!]": "\u2755\u2757",
    "[?]": "\u2753\u2754",
    "[+1]": "\N{THUMBS UP SIGN}",
    "[-1]": "\N{THUMBS DOWN SIGN}",
    "[ ]": "\N{BALLOT BOX}\N{WHITE LARGE SQUARE}",
    "[x]": "\N{BALLOT BOX WITH CHECK}\N{BALLOT BOX WITH BOLD CHECK}",
    # What a colour stands for is the writer's choice, so it is only named.
    "[RED]": "\U0001f534\U0001f7e5",
    "[ORANGE]": "\U0001f7e0\U0001f7e7",
    "[YELLOW]": "\U0001f7e1\U0001f7e8",
    "[GREEN]": "\U0001f7e2\U0001f7e9",
    "[BLUE]": "\U0001f535\U0001f7e6",
    "[WHITE]": "\N{MEDIUM WHITE CIRCLE}",
    "[BLACK]": "\N{MEDIUM BLACK CIRCLE}",
    "*": "\N{WHITE MEDIUM STAR}",
    "_": "\N{WHITE STAR}",
    "#": "\N{BLACK LARGE SQUARE}",
    "+": "\N{HEAVY PLUS SIGN}",
    "-": "\N{HEAVY MINUS SIGN}",
    "/": "\N{HEAVY DIVISION SIGN}",
    "10": "\N{KEYCAP TEN}",
    "->": "\N{WHITE RIGHT POINTING INDEX}\N{BLACK RIGHT POINTING INDEX}",
}
_SHAPES = {
    ">": "\u25b6",
    "<": "\u25c0",
    "*": "\u25aa\u25ab",
    "#": "\u25fc\u25fe\N{FULL BLOCK}",
    # The shades of a progress bar: `###==::..`
    "=": "\N{DARK SHADE}",
    ":": "\N{MEDIUM SHADE}",
    ".": "\N{LIGHT SHADE}",
    # Hollow and filled shapes are opposites, as in a rating or a progress bar.
    "_": "\u25a1\u25a2\u25ad\u25af\u25b1\u25fb\u25fd",
    "o": "\u25c7\u25cb\u25cc\u25ef",
}

CATEGORIES = {
    "punctuation": _PUNCTUATION,
    "arrows": _ARROWS,
    "math": _MATH,
    "emojis": _EMOJIS,
    "shapes": _SHAPES,
}

_SOLID_SHAPE = (
    r"^(?!APL|.*WHITE|.*OUTLINED).*\b(STAR|ASTERISK)$|^BLACK .*(TRIANGLE|CIRCLE|DIAMOND)$"
)
_FAITHFUL = {
    "punctuation": r"SPACE|QUAD$|QUOTATION|HYPHEN|DASH|HORIZONTAL BAR|^(TRIANGULAR )?BULLET|LEADER"
    r"|^(DOUBLE |TRIPLE )?PRIME|ELLIPSIS|FRACTION SLASH|CARE OF|POINTER|REFERENCE MARK"
    r"|^(DOUBLE|QUESTION|EXCLAMATION) (QUESTION|EXCLAMATION|VERTICAL)",
    "arrows": rf"(UP|DOWN)-POINTING.* TRIANGLE$|{_SOLID_SHAPE}",
    "math": r"^(NOT|DIVISION|MINUS) SIGN|^(SQUARE|CUBE) ROOT|^(ASTERISK|BULLET|DOT|STAR|TILDE) OP"
    r"|^(DIVISION SLASH|SET MINUS|INFINITY|DIVIDES|PARALLEL TO|RATIO|COLON EQUALS|EQUALS COLON)$"
    r"|^(ALMOST|APPROXIMATELY|ASYMPTOTICALLY) EQUAL TO$"
    r"|^(MUCH )?(LESS|GREATER)-THAN( OR EQUAL TO| OVER EQUAL TO| OR EQUIVALENT TO)?$",
    "emojis": r"DINGBAT.*(DIGIT|NUMBER)|(MARK|BRACKET|PARENTHESIS) ORNAMENT|^DENTISTRY|FLORETTE"
    rf"|^(LEFT|RIGHT).* (BRACKET|PARENTHESIS)|MUSIC (SHARP|FLAT)|MULTIPLICATION X|{_SOLID_SHAPE}",
    "shapes": "",
}
"""For each category, the Unicode names of the characters whose vendored value is right."""
_ARROW = re.compile(r"ARROW|HARPOON")
_KEY_OR_TURN = re.compile(r"TO BAR|CORNER LEFTWARDS|CLOCKWISE|^APL")
"""Arrows that stand for the tab or return key, or for "again"."""

LABELLED = "".join(row for value, row in _EMOJIS.items() if value.startswith("["))
STROKE = "\N{COMBINING LONG SOLIDUS OVERLAY}"
OPERATOR_WORDS = frozenset(_OPERATOR_WORDS) | {f"not {word}" for word in _OPERATOR_WORDS}
"""The values that stand between two operands, with a space on either side."""


@cache
def of(name: str) -> Mapping[str, str | None]:
    """A category's values. None withdraws the vendored one."""
    vendored, is_faithful = category(name), re.compile(_FAITHFUL[name]).search
    values: dict[str, str | None] = {}
    for character, value in vendored.items():
        unicode_name = unicodedata.name(character, "")
        if _ARROW.search(unicode_name):
            values[character] = _with_shaft(unicode_name, value)
        else:
            values[character] = value if is_faithful(unicode_name) else None
    values |= _table(CATEGORIES[name])

    for character in vendored:
        relation, stroke, _ = unicodedata.normalize("NFD", character).partition(STROKE)
        if stroke:
            values[character] = _negated(relation if relation.isascii() else values.get(relation))
    return values


def _with_shaft(unicode_name: str, vendored: str) -> str | None:
    """A left or right arrow gets a shaft, since `9 > 40` is a comparison, and false."""
    return None if _KEY_OR_TURN.search(unicode_name) else {">": "->", "<": "<-"}.get(vendored)


def _negated(value: str | None) -> str | None:
    if value is None:
        return None
    return f"not {value}" if value[0].isalpha() else f"!{value}"

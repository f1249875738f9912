"""Our own values, each under the category that switches it off."""

import unicodedata

from plainhook_ascii.anyascii import category


def _table(characters_by_value: dict[str, str]) -> dict[str, str]:
    return {each: value for value, row in characters_by_value.items() for each in row}


_ARROWS = {
    "->": "\u21aa\u27a1\u27f6\u27fc\u27ff\u2933\U0001f852\U0001f86a",
    "<-": "\u21a9\u2b05\u27f5\u27fb\U0001f850\U0001f868",
    "<->": "\u2194\u21ad\u21c4\u21c6\u21cb\u21cc\u21ff\u27f7\u2b04\u2b0c\u2b64\u2b80\u2b82",
    "=>": "\u21d2\u21db\u27f9\u27fe\u2907",
    "<==": "\u21d0\u21da\u27f8\u27fd\u2906",  # `<=` would read as a comparison.
    "<=>": "\u21d4\u27fa",
    "^": "\u2b06\u2934",
    "v": "\u2b07\u2935",
    "^v": "\u2195",
    "/^": "\N{NORTH EAST ARROW}",
    "\\v": "\N{SOUTH EAST ARROW}",
    "v/": "\N{SOUTH WEST ARROW}",
    "^\\": "\N{NORTH WEST ARROW}",
    "!->": "\u21f8\u21fb\u2b7c",
    "!<-": "\u21f7\u21fa\u2b34\u2b35\u2b39\u2b3a\u2b3c\u2b3d\u2b7a",
    "!<->": "\u21f9\u21fc",
}
_MATH = {
    "in": "\N{ELEMENT OF}",
    "not in": "\N{NOT AN ELEMENT OF}",
    "nand": "\N{NAND}",
    "nor": "\N{NOR}",
    "==": "\N{IDENTICAL TO}",
    "<=": "\u227c\u2286\u22b4",
    ">=": "\u227d\u2287\u22b5",
    "<>": "\u2276\u2277",
    "|-": "\N{RIGHT TACK}",
    "|=": "\N{TRUE}",
    "||-": "\N{FORCES}",
    "||=": "\u22ab",
    # "Less than, but not equal to" and its kin.
    "<!=": "\u2268\u228a\u22e4",
    ">!=": "\u2269\u228b\u22e5",
    "<!~": "\u22e6\u22e8",
    ">!~": "\u22e7\u22e9",
    "~!=": "\u2246",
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
    "[x]": "\N{BALLOT BOX WITH CHECK}\N{BALLOT BOX WITH X}",
    # What a colour stands for is the writer's choice, so it is only named.
    "[RED]": "\U0001f534\U0001f7e5",
    "[ORANGE]": "\U0001f7e0\U0001f7e7",
    "[YELLOW]": "\U0001f7e1\U0001f7e8",
    "[GREEN]": "\U0001f7e2\U0001f7e9",
    "[BLUE]": "\U0001f535\U0001f7e6",
    "[WHITE]": "\N{MEDIUM WHITE CIRCLE}",
    "[BLACK]": "\N{MEDIUM BLACK CIRCLE}",
    "*": "\N{WHITE MEDIUM STAR}",
    "#": "\N{BLACK LARGE SQUARE}",
    "+": "\N{HEAVY PLUS SIGN}",
    "-": "\N{HEAVY MINUS SIGN}",
    "/": "\N{HEAVY DIVISION SIGN}",
    "10": "\N{KEYCAP TEN}",
    "!=": "\N{APL FUNCTIONAL SYMBOL QUAD NOT EQUAL}",
    "!": "\N{REVERSED NOT SIGN}\N{TURNED NOT SIGN}",
}
_SHAPES = {">": "\u25b6", "<": "\u25c0", "*": "\u25aa\u25ab", "#": "\u25fb\u25fc\u25fd\u25fe"}

CATEGORIES = {
    "punctuation": {},
    "arrows": _ARROWS,
    "math": _MATH,
    "emojis": _EMOJIS,
    "shapes": _SHAPES,
}

LABELLED = "".join(row for value, row in _EMOJIS.items() if value.startswith("["))
STROKE = "\N{COMBINING LONG SOLIDUS OVERLAY}"
DASHES = "\N{EM DASH}\N{HORIZONTAL BAR}"
SET_APART = _table({"-": DASHES} | {v: row for v, row in _MATH.items() if v[0].isalpha()})
"""Characters that need a space on either side, as long as they have these values."""


def of(name: str) -> dict[str, str]:
    """A category's values: those listed above, arrows with shafts, and negations with a `!`."""
    vendored, listed = category(name), _table(CATEGORIES[name])
    own = {
        character: "->" if value == ">" else "<-"
        for character, value in vendored.items()
        if value in ("<", ">") and {"ARROW", "ARROWS", "HARPOON"} & _name_words(character)
    } | listed
    plain = vendored | own
    for character in vendored.keys() - listed.keys():
        relation, stroke, _ = unicodedata.normalize("NFD", character).partition(STROKE)
        if stroke:
            own[character] = "!" + plain.get(relation, relation)
    return own


def _name_words(character: str) -> set[str]:
    return set(unicodedata.name(character, "").split())

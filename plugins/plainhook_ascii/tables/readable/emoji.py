"""Finds emoji sequences, and removes those that only decorate."""

import re

from plainhook_ascii.tables.readable.spacing import word_ends_at, word_starts_at

JOINER = "\N{ZERO WIDTH JOINER}"

_PICTURE = (
    r"(?:[\u231a\u231b\u2328\u23cf\u23e9-\u23f3\u23f8-\u23fa\u2b55"
    r"\u2600-\u263f\u2643-\u265f\u2667-\u2793\u27b0\u27bf"
    r"\U0001f004\U0001f0cf\U0001f18e\U0001f191-\U0001f19a\U0001f1e6-\U0001f1ff"
    r"\U0001f300-\U0001f64f\U0001f680-\U0001f6ff\U0001f7e0-\U0001f7ff"
    r"\U0001f90c-\U0001f9ff\U0001fa70-\U0001faff]"
    # Sexes and card suits are text, unless a selector asks for the picture.
    r"|[\u2640\u2642\u2660\u2663\u2665\u2666](?=\ufe0f))"
)
# Selectors, the keycap and skin tones.
_MODIFIERS = "\ufe0e\ufe0f\u20e3\U0001f3fb\U0001f3fc\U0001f3fd\U0001f3fe\U0001f3ff"
EXTENDERS = _MODIFIERS + JOINER + "\N{WAVING BLACK FLAG}"
"""Every sequence holds one of these."""
_EXTENSION = (
    rf"(?:[{_MODIFIERS}]"
    r"|(?<=\U0001f3f4)[\U000e0020-\U000e007f]+"  # the tags of a region's flag
    r"|\u200d[\u2194\u2195\u2600-\u27bf\u2b1b\U0001f300-\U0001faff])"
)
SEQUENCE = (
    rf"(?P<base>(?P<picture>{_PICTURE})|[^\x00-\x7f{_MODIFIERS}]?)"
    rf"(?(picture){_EXTENSION}|[{_MODIFIERS}])+"
)

# Between such neighbours an emoji is the whole of a string, an element, a cell or a value.
_ENCLOSURES = {
    *('""', "''", "``", "><", "||", "[]", "()", "{}"),
    *(sign + end for sign in ":=" for end in ("", ",", ";", "}")),
}
_SEPARATORS = {",", ",,", ";", ";;", "[,", ",]", "(,", ",)"}
_WANTS_A_NOUN = r"(?i)\b(?:an?|the|with|by|as|of|or|and|is|use|add|press|click|tap)\Z"
# What follows a noun: `(penguin), `, `(eyes) if reviewing`, `(lock) = private`.
_FOLLOWS_A_NOUN = r", | (?:!?=|and|or|is|are|means|to|if|when|for) "
_LINE_NUMBER = r"(?<!\S)\d+:\Z"


def may_be_picture(character: str) -> bool:
    """A quick test that is true of every emoji, and of some other symbols."""
    return "\u231a" <= character <= "\u2b55" or character >= "\U0001f000"


def decoration(kept: str, symbols: str) -> str:
    """The pattern of a run of emoji, with the blanks around it. The `symbols` are no emoji.

    The host skips a match that holds a `kept` character, so those match apart from the rest.
    """
    keeper = f"[{kept}]" if kept else r"[^\s\S]"
    one = rf"{_PICTURE}(?<!{keeper})(?<![{symbols}]){_EXTENSION}*+"
    run = rf"(?<![ \t])(?P<left>[ \t]*+){one}(?:[ \t]*+{one})*+(?P<right>[ \t]*)"
    return f"{run}|(?={keeper}){_PICTURE}{_EXTENSION}*"


def remove(run: re.Match[str]) -> str:
    """What takes the place of a run: the one gap that its neighbours need, if they need any."""
    line, start, end = run.string, run.start(), run.end()
    before, after = line[start - 1 : start], line[end : end + 1]
    left, right = run["left"], run["right"]
    # A line must come out the same behind the number that a read gives it, or it is not restored.
    margin = ""
    if left.startswith(" ") and re.compile(_LINE_NUMBER).search(line, max(0, start - 12), start):
        margin, before, left = " ", "", left[1:]

    is_noun = re.compile(_FOLLOWS_A_NOUN).match(line, run.start("right"))
    if is_noun or _is_content(before, left, right, after) or (before and _is_a_word(run)):
        return run[0]
    if not before:
        return margin + left
    if not after or line.startswith("\\n", end):  # A notebook's lines end in an escape.
        return right
    if left:
        return left if right or word_starts_at(line, end) else ""
    if right:
        return right if word_ends_at(line, start) else ""
    joins_words = (before + after).isascii() and after.isalnum() and word_ends_at(line, start)
    return " " if joins_words else ""


def _is_content(before: str, left: str, right: str, after: str) -> bool:
    """Whether removing a run from between these neighbours and blanks would leave a void."""
    last_word = before and left == " "
    indented_alone = left and not last_word and not after
    field = left == right == "\t" or (not left and not right and before + after in _SEPARATORS)
    return bool(indented_alone or field or (before and before + after in _ENCLOSURES))


def _is_a_word(run: re.Match[str]) -> bool:
    """Whether a sentence needs the emoji, as in "I (heart) tea" or "Mark it with (flag)"."""
    line, start, end = run.string, run.start(), run.end()
    if run["left"] != " ":
        return False
    if line[start - 1].isalpha() and run["right"] == " " and line[end : end + 1].isalpha():
        return True
    return bool(re.compile(_WANTS_A_NOUN).search(line, max(0, start - 8), start))

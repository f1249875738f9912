"""Finds the replacements in code that could repair a file, such as curly quotes round a string."""

import unicodedata
from collections.abc import Iterator, Sequence

from plainhook import Replacement
from plainhook_ascii.vetoes.syntax.language import Language
from plainhook_ascii.vetoes.syntax.rules import either, regex

QUOTES = "\u2018\u2019\u201a\u201c\u201d\u201e"
DASHES = "\u2010\u2011\u2012\u2013\u2014\u2212"
SPACES = "\xa0\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a\u202f\u205f\u3000"
INVISIBLES = "\xad\u200b\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2060\u2066\u2067\u2068\u2069"
FILLERS = "\u115f\u1160\u3164\uffa0"
"""Blank Hangul letters, which most languages accept in a name."""
MAX_INDENT = 200

_BLANKS = " \t" + SPACES + INVISIBLES

# In each choice, the two groups are the delimiters.
_PAIR = either(
    r'(\u201c)[^\u201c\u201d"\n]*+(\u201d)',
    r'(\u201e)[^\u201c\u201d\u201e"\n]*+([\u201c\u201d])',
    r"(?<!\w)(\u2018)(?:[^\u2018\u2019'\n]|\u2019(?=\w))*+(\u2019)",
)
_DELIMITERS = either(
    r"([\u201c\u201d]{3})(?:[^\u201c\u201d]|[\u201c\u201d](?![\u201c\u201d]{2}))*+([\u201c\u201d]{3})?",
    r'([\u201c-\u201e])(?:[^\u201c-\u201e"\n]*+([\u201c\u201d"]))?',
    r"([\u2018-\u201a])(?:(?:[^\u2018-\u201a'\n]|\u2019(?=\w))*+([\u2018\u2019']))?",
)


def repair_candidates(
    text: str, proposed: Sequence[Replacement], in_code: list[int], language: Language, broken: bool
) -> Iterator[int]:
    """The indexes of the replacements to try. `in_code` holds those outside every region.

    Quotes come in pairs. A dash counts as a minus sign unless it joins two words.
    """
    if not in_code or not (broken or language.stray_characters):
        return
    quotes = {start: i for i, (start, _, new) in enumerate(proposed) if new in ("'", '"')}
    quoted_until = 0
    for index in in_code:
        start, end, new = proposed[index]
        old = text[start:end].strip(" ")
        if start < quoted_until or not old or not (broken or old[0] in language.stray_characters):
            continue
        if old in QUOTES:
            pair = regex(_PAIR if language.pairs_only else _DELIMITERS).match(text, start)
            if pair:
                spans = map(pair.span, range(1, pair.re.groups + 1))
                marks = [at for span in spans for at in range(*span) if text[at] in QUOTES]
                if all(at in quotes for at in marks):
                    yield from (quotes[at] for at in marks)
                    quoted_until = pair.end()
        elif old in DASHES:
            joins_words = (
                old != "\N{MINUS SIGN}" and (text[start - 1] + text[end : end + 1]).isalpha()
            )
            if new.strip() == "-" and not joins_words:
                yield index
        elif is_odd_space(text, proposed[index]):
            yield index


def is_odd_space(text: str, replacement: Replacement) -> bool:
    """Whether a replacement makes a special space plain, or deletes invisible characters."""
    start, end, new = replacement
    old = text[start:end].strip(" ")
    if new:
        return new == " " and old in SPACES
    return all(each in FILLERS or unicodedata.category(each) == "Cf" for each in old)


def indent_before(text: str, position: int) -> range:
    """The positions from a line's start up to and with `position`, if all of them are blank."""
    start = position
    while start and position - start < MAX_INDENT and text[start - 1] in _BLANKS:
        start -= 1
    return range(start, position + 1) if text[start - 1 : start] in "\n" else range(0)

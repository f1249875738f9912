"""Names for characters, for readers who cannot be shown them or could not tell them apart."""

import unicodedata


def name(text: str) -> str:
    """`U+2014 EM DASH` for what is not printable ASCII in `text`; text with none is quoted."""
    characters = dict.fromkeys(c for c in text if not " " <= c <= "~")
    names = (f"U+{ord(c):04X} {unicodedata.name(c, '')}".rstrip() for c in characters)
    return " + ".join(names) or quote(text)


def quote(text: str) -> str:
    """A replacement's text in quotes, or the word `nothing` for a deletion."""
    return ascii(text).replace("\\\\", "\\") if text else "nothing"

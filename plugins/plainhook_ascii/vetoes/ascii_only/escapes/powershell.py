"""The escapes of PowerShell, in a form that Windows PowerShell 5.1 reads too."""

import re
from collections.abc import Iterator

from plainhook_ascii.vetoes.ascii_only.escapes.regions import (
    CODE,
    COMMENT,
    RAW,
    Region,
    Style,
    Treatment,
    by_pattern,
    double_quoted,
)

_CONSTANT = "PowerShell needs a constant here, which has no escapes"

# PowerShell reads curly quotes as quotes.
_DOUBLES, _SINGLES = '"\u201c\u201d\u201e', "'\u2018\u2019\u201a\u201b"
_PARENTHESES = r"\((?:[^()]|\((?:[^()]|\((?:[^()]|\([^()]*+\))*+\))*+\))*+\)"
_EXPANSION = rf"\${_PARENTHESES}|\$\{{[^}}]*+\}}|\$(?:[\w?]|:(?!:))+"
_DOUBLE_QUOTED = rf"[{_DOUBLES}](?:\${_PARENTHESES}|`(?s:.)|[^{_DOUBLES}]|[{_DOUBLES}]{{2}})*+.?"
_SINGLE_QUOTED = rf"[{_SINGLES}](?:[^{_SINGLES}]|[{_SINGLES}]{{2}})*+.?"
_ATTRIBUTE = rf"\[[\w.]+\((?:{_DOUBLE_QUOTED}|{_SINGLE_QUOTED}|[^\]]|(?<![)\s])\])*+"
_DATA_SECTION = r"(?im)^[ \t]*(?:\$\w+[ \t]*=[ \t]*)?data\b[-\w \t,]*\s*\{"


def _subexpression(character: str) -> str:
    """Version 5.1 has no `` `u{...} ``, so the escape is an expression."""
    code = ord(character)
    value = f"0x{code:04X}" if code <= 0xFFFF else f"::ConvertFromUtf32(0x{code:X})"
    return f"$([char]{value})"


# After a dollar sign the escape would start with the variable `$$`.
_STYLE = Style(_subexpression, r"(?<!`)(?:``)*[`$]", never=r"[\u2018-\u201e]")


def _single_quoted(text: str) -> Treatment:
    content = text[1:-1].replace("''", "'")
    if not text[0] == text[-1] == "'":
        return RAW
    return double_quoted(content, f"$`{_DOUBLES}{_SINGLES[1:]}", _STYLE)


_find = by_pattern(
    (r"<#(?s:.*?)(?:#>|\Z)|(?<![A-Za-z/\\.-])#.*", COMMENT),
    (rf"{_ATTRIBUTE}|(?im:^[ \t]*using[ \t].*)|(?<!\S)--%.*", _CONSTANT),
    (r"`.|\$\{[^}]*+\}?", CODE),
    (rf'@"[ \t]*\r?\n(?s:.*?)(?:(?<=\n)"@|\Z)|{_DOUBLE_QUOTED}', _STYLE),
    (r"@'[ \t]*\r?\n(?s:.*?)(?:(?<=\n)'@|\Z)", RAW),
    # Beside a double quote, a new one would be read as an escaped quote.
    (rf'(?<!"){_SINGLE_QUOTED}(?<=[{_SINGLES}])(?!")', _single_quoted),
    (_SINGLE_QUOTED, RAW),
)


def script(text: str) -> Iterator[Region]:
    """The regions of a script or a module."""
    if re.search(_DATA_SECTION, text):
        yield from data_file(text)
        return
    expansions = re.compile(rf"`.|({_EXPANSION})")
    for region in _find(text):
        yield region
        if region.style is _STYLE and not region.requoted:
            found = expansions.finditer(text, region.start, region.end)
            yield from (Region(*each.span(), CODE) for each in found if each[1])


def data_file(text: str) -> Iterator[Region]:
    """The regions of a `.psd1` file, which may hold no expression."""
    yield Region(0, len(text), _CONSTANT)

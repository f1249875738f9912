"""The escapes of JSON, TOML, YAML and CSS.

A pattern for something that may be left open runs to the end, so that no search starts over.
"""

import re
from typing import TYPE_CHECKING

from plainhook_ascii.vetoes.ascii_only.escapes.regions import (
    COMMENT,
    RAW,
    Requote,
    Style,
    Treatment,
    by_grammar,
    by_pattern,
    short_or_long,
    utf16,
)

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_DOUBLE_QUOTED = r'"(?:[^"\\\n]|\\\r?(?s:.))*+"?'
_SINGLE_QUOTED = r"'(?:[^'\\\n]|\\\r?(?s:.))*+'?"
_BLOCK_COMMENT = r"/\*(?s:.*?)(?:\*/|\Z)"

JSON = by_pattern((rf"//.*|{_BLOCK_COMMENT}", COMMENT), (_DOUBLE_QUOTED, Style(utf16)))

_TOML = Style(short_or_long)


def _toml_literal_string(text: str) -> Treatment:
    quotes = 3 if text.startswith("'''") else 1
    if '"' in text or "\\" in text or not text.endswith("'" * quotes):
        return RAW
    return Requote('"' * quotes + text[quotes:-quotes] + '"' * quotes, _TOML)


TOML = by_pattern(
    (r"#.*", COMMENT),
    (rf'"""(?:[^\\]|\\(?s:.))*?(?:"{{3,5}}|\\?\Z)|{_DOUBLE_QUOTED}', _TOML),
    (r"'''(?s:.*?)(?:'{3,5}|\Z)|'[^'\n]*+'?", _toml_literal_string),
)

_YAML_BREAK = r"[\x85\u2028\u2029]"  # YAML 1.1 reads these as line breaks, and 1.2 does not.
_YAML = Style(short_or_long, never=_YAML_BREAK)


def _yaml_scalar(node: "SgNode") -> Treatment:
    """A plain scalar that has a non-ASCII character is always a string, so quotes keep its type."""
    text = node.text()
    if re.search(r"(?<!\$)\{\{|\{%", text):
        return "other quotes could change what the template gives"
    if re.search(_YAML_BREAK, text):
        return RAW
    if node.kind() == "single_quote_scalar":
        text = text[1:-1].replace("''", "'")
    content = text.replace("\\", "\\\\").replace('"', '\\"')
    return Requote(f'"{content}"', _YAML)


YAML = by_grammar(
    "yaml",
    {
        "comment": COMMENT,
        "double_quote_scalar": _YAML,
        "plain_scalar single_quote_scalar": _yaml_scalar,
        "block_scalar": "a block scalar has no escapes",
    },
    misleading=r"\S",
)

# The space ends the escape, and is not part of the value. Names take escapes as strings do.
_CSS = Style(lambda character: f"\\{ord(character):x} ")

CSS = by_pattern(
    (_BLOCK_COMMENT, COMMENT),
    (rf"{_DOUBLE_QUOTED}|{_SINGLE_QUOTED}", _CSS),
    (r"""(?i:url)\([^"')]*+|\\*+[^\x00-\x7f]+|\\+(?s:.)?""", _CSS),
)

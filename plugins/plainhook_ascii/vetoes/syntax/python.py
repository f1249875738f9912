"""Finds the comments and strings of ordinary Python by patterns, many times faster than a parse.

It gives the nodes that the grammar would, or gives up on a text in which it could be wrong.
"""

from plainhook_ascii.vetoes.syntax.language import Node
from plainhook_ascii.vetoes.syntax.rules import LITERAL, either, regex

_TOKEN = either(
    r"#[^\r\n]*+",
    *(rf"{q}{q}{q}(?:[^{q}\\]++|\\(?s:.)|{q}(?!{q}{q}))*+{q}{q}{q}" for q in "\"'"),
    *(rf"{q}(?!{q}{q})(?:[^{q}\\\n]++|\\(?s:.))*+{q}" for q in "\"'"),
    '"',
    "'",
)
_PREFIX = r"(?i)(?<!\w)(?:[rubft]|r[bft]|[bft]r)\Z"
# The code of a field in a formatted string, with no braces and with brackets up to three deep.
_ATOM = r"""[^{}()\[\]'"#:]++|'[^'{}]*+'|"[^"{}]*+\""""
_INNERMOST = rf"[(\[](?:{_ATOM}|:)*+[)\]]"
_INNER = rf"[(\[](?:{_ATOM}|:|{_INNERMOST})*+[)\]]"
_CODE = rf"(?:{_ATOM}|[(\[](?:{_ATOM}|:|{_INNER})*+[)\]])++"
_FIELD = either(
    r"\{\{|\}\}",
    rf"(?<!\\N)\{{(?P<code>{_CODE})(?P<format>:(?:[^{{}}]|\{{\w+\}})*+)?\}}",
    r"(?P<stray>[{}])",
)
# A `case` line that is not ASCII or goes on in the next, so that its strings may be a pattern's.
_UNUSUAL_CASE = r"\n[ \t]++case\b(?! *[=.]|[ -~]*:[ \t]*(?:#.*)?$)"


class _Unusual(Exception):
    """The text needs the grammar."""


def lex_if_ordinary(text: str) -> list[Node] | None:
    """None if a string is left open, a field is intricate, or the code itself is not ASCII."""
    if regex(_UNUSUAL_CASE).search(text):
        return None
    nodes: list[Node] = []
    try:
        _add_code(nodes, text, 0, len(text))
    except _Unusual:
        return None
    return nodes


def _add_code(nodes: list[Node], text: str, position: int, limit: int) -> None:
    for token in regex(_TOKEN).finditer(text, position, limit):
        start, end = token.span()
        if not text[position:start].isascii():
            raise _Unusual
        position = end
        if text[start] == "#":
            nodes.append((start, end, "comment"))
        elif end - start == 1:
            raise _Unusual
        elif text[start - 1].isalpha() and (found := _prefix(text, start)):
            nodes.append((start - len(found), end, "string"))
            if found.lower().strip("rub"):
                _add_fields(nodes, text, start, end)
        else:
            nodes.append((start, end, "string"))
    if not text[position:limit].isascii():
        raise _Unusual


def _prefix(text: str, quote: int) -> str:
    """The letters before a string's quote, such as `rb`. A keyword, as in `or"a"`, is none."""
    found = regex(_PREFIX).search(text, max(quote - 2, 0), quote)
    return found[0] if found else ""


def _add_fields(nodes: list[Node], text: str, start: int, end: int) -> None:
    for field in regex(_FIELD).finditer(text, start, end):
        if field["stray"]:
            raise _Unusual
        if field["code"]:
            nodes.append((*field.span(), "interpolation"))
            _add_code(nodes, text, *field.span("code"))
        if field["format"]:
            nodes.append((*field.span("format"), LITERAL))

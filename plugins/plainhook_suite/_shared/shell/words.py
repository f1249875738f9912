"""Takes the quotes off a word."""

import codecs
import re
from typing import TYPE_CHECKING

from plainhook_suite._shared.shell.tree import Tree, span

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_ESCAPE = re.compile(r"\\\n|\\(.)")
_ESCAPE_IN_STRING = re.compile(r'\\\n|\\([$`"\\])')
_ESCAPE_IN_ANSI_C = re.compile(r"""\\(?:[abfnrtv\\'"]|[0-3]?[0-7]{1,2}|x[\da-fA-F]{2})""")
_LITERAL = re.compile(
    r"""(?:\\.|'[^']*'|"(?:\\.|[^"\\$`])*\$?"|\{[^{},.$`'"]*\}|[^$`*?\[{('"\\])*|\[""", re.DOTALL
)


def unquote(tree: Tree, node: "SgNode") -> str:
    """A word as the program receives it, except that expansions stay as they were written."""
    text = tree.source(node)
    match node.kind():
        case "word":
            return _ESCAPE.sub(r"\1", text)
        case "raw_string":
            return text[1:-1]
        case "ansi_c_string":
            return unescape(text[2:-1])
        case "string":
            return _string(tree, node)
        case "concatenation" | "command_name" | "variable_assignment":
            return "".join(unquote(tree, child) for child in node.children())
    return text


def unescape(text: str) -> str:
    """Resolve backslash escapes as `$'...'` and `printf` do."""
    return _ESCAPE_IN_ANSI_C.sub(lambda escape: codecs.decode(escape[0], "unicode_escape"), text)


def is_literal(source: str) -> bool:
    """Whether the shell has nothing to expand in a word: true for `'$a'`, not for `$a` or `*`."""
    return bool(_LITERAL.fullmatch(source))


def _string(tree: Tree, node: "SgNode") -> str:
    """A double-quoted string. The expansions in it have quoting of their own, and are kept."""
    position, end = span(node)
    position = tree.text.index('"', position) + 1
    pieces: list[str] = []
    for child in node.children():
        if child.is_named() and child.kind() != "string_content":
            start, stop = span(child)
            pieces += _ESCAPE_IN_STRING.sub(r"\1", tree.text[position:start]), tree.text[start:stop]
            position = stop
    return "".join(pieces) + _ESCAPE_IN_STRING.sub(r"\1", tree.text[position : end - 1])

"""A script for what needs a syntax tree in hand: a JSON list of jobs in, a line for each out.

It has a process to itself because ast-grep's binding holds the GIL while it parses, which would
stall every hook, and because it can then be stopped.
"""

import ast
import json
import re
import sys
import textwrap
import warnings
from collections.abc import Callable, Iterator
from typing import Any

from ast_grep_py import SgNode, SgRoot

_STRICT_PARSERS: dict[str, Callable[[bytes], object]] = {"python": ast.parse, "json": json.loads}
_STRING = re.compile(
    r"(?<!concatenated_)string(?!_scalar)|heredoc|nowdoc|text_block|sigil|quasiquote"
)


class _Offsets:
    """Turns the binding's code point offsets into bytes, stepping from the last one asked for."""

    def __init__(self, text: str) -> None:
        self._text, self._index, self._byte = text, 0, 0

    def span(self, first: SgNode, last: SgNode) -> tuple[int, int]:
        return self._at(first.range().start.index), self._at(last.range().end.index)

    def _at(self, index: int) -> int:
        self._byte += len(self._text[self._index : index].encode())
        self._byte -= len(self._text[index : self._index].encode())
        self._index = index
        return self._byte


def find(text: str, language: str, pattern: str, selector: str | None, most: int) -> object:
    rule: Any = {"context": pattern} | ({"selector": selector} if selector else {})
    names, offsets = set(re.findall(r"\$([A-Z][A-Z0-9_]*)", pattern)), _Offsets(text)

    def captures(node: SgNode) -> Iterator[tuple[str, tuple[int, int]]]:
        for name in sorted(names):
            one = node.get_match(name)
            if nodes := [one] if one else node.get_multiple_matches(name):
                yield name, offsets.span(nodes[0], nodes[-1])

    matches = SgRoot(text, language).root().find_all(pattern=rule)[:most]
    return [(*offsets.span(node, node), dict(captures(node))) for node in matches]


def outline(text: str, language: str) -> object:
    root, offsets = SgRoot(text, language).root(), _Offsets(text)
    # A token that the parser had to imagine has no text.
    imagined = root.find_all(pattern="$$NODE", regex="^$")
    errors = [*root.find_all(kind="ERROR"), *(node for node in imagined if _is_missing(node))]
    tall = root.find_all(pattern="$NODE", regex="\n")
    strings = [node for node in tall if _STRING.search(node.kind())]
    # A YAML block moves with its key, and its margin is no part of its value.
    blocks = [node.text().partition("\n")[2] for node in tall if node.kind() == "block_scalar"]
    return {
        "errors": sorted(node.range().start.line + 1 for node in errors),
        "strict_error": _strict_error(text, language),
        "strings": [offsets.span(node, node) for node in strings],
        "contents": [*(node.text() for node in strings), *map(textwrap.dedent, blocks)],
    }


def _is_missing(node: SgNode) -> bool:
    """Some nodes are empty by right, such as the content of an empty string or a whole file."""
    return not node.is_named() or "identifier" in node.kind() or node.kind() in ("name", "word")


def _strict_error(text: str, language: str) -> str | None:
    if language not in _STRICT_PARSERS:
        return None
    try:
        with warnings.catch_warnings(action="ignore"):
            _STRICT_PARSERS[language](text.encode())
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        return str(error).replace("<unknown>, ", "") or type(error).__name__
    return ""


if __name__ == "__main__":
    task: Any = {"find": find, "outline": outline}[sys.argv[1]]
    for job in json.load(sys.stdin.buffer):
        print(json.dumps(task(**job)))

"""A script for what needs a syntax tree in hand: a JSON list of jobs in, a line for each out.

It has a process to itself because ast-grep's binding holds the GIL while it parses, which would
stall every hook, and because it can then be stopped.
"""

import json
import re
import sys
import textwrap
from bisect import bisect_left
from collections.abc import Iterator
from itertools import islice, takewhile
from typing import Any

from ast_grep_py import SgNode, SgRoot

from plainhook_ast.fitting import Fitting
from plainhook_ast.parsed import ParsedText

_STRING = re.compile(
    r"(?<!concatenated_)string(?!_scalar)|heredoc|nowdoc|text_block|sigil|quasiquote"
)
_TOKEN = re.compile(r"\w+|\S")
_LONG_LINE = 300
_MAX_TOKENS = 350_000  # With their matches, they take up to 400 bytes each.
_STATEMENTS = ("statement", "declaration", "rule_set", "comment")


class _ByteOffsets:
    """Turns the binding's code point offsets into bytes, stepping from the last one asked for."""

    def __init__(self, text: str, start: int = 0) -> None:
        self._text, self._index, self._byte = text, 0, start

    def span(self, first: SgNode, last: SgNode) -> tuple[int, int]:
        return self._at(first.range().start.index), self._at(last.range().end.index)

    def _at(self, index: int) -> int:
        self._byte += len(self._text[self._index : index].encode())
        self._byte -= len(self._text[index : self._index].encode())
        self._index = index
        return self._byte


def find(
    text: str, language: str, pattern: str, selector: str | None, constraints: str, limit: int
) -> object:
    """The first `limit` matches as `(start, end, captures)`. None if the text is too dense."""
    config = _config(pattern, selector, constraints)
    capturing = constraints if pattern == "$_" else pattern  # See `Pattern.for_generators`.
    names = sorted(set(re.findall(r"\$([A-Z][A-Z0-9_]*)", capturing)))

    def captures(node: SgNode, offsets: _ByteOffsets) -> Iterator[tuple[str, tuple[int, int]]]:
        for name in names:
            one = node.get_match(name)
            if nodes := [one] if one else node.get_multiple_matches(name):
                yield name, offsets.span(nodes[0], nodes[-1])

    found: list[object] = []
    start, piecemeal = 0, _too_dense(text)
    while text and len(found) < limit:
        if not (piece := _first_piece(text, language) if piecemeal else text):
            return None
        offsets = _ByteOffsets(piece, start)
        found += [
            (*offsets.span(node, node), dict(captures(node, offsets)))
            for node in SgRoot(piece, language).root().find_all(config)[: limit - len(found)]
        ]
        text, start = text[len(piece) :], start + len(piece.encode())
    return found


def constraint_error(language: str, pattern: str, selector: str | None, constraints: str) -> str:
    """ast-grep's complaint about a query's constraints, or "" if they are valid."""
    try:
        SgRoot("", language).root().find_all(_config(pattern, selector, constraints))
    except Exception as error:  # The binding raises several kinds, and names none.
        return " ".join(str(error).partition("Stack backtrace")[0].split())
    return ""


def _config(pattern: str, selector: str | None, constraints: str) -> Any:
    own = {"context": pattern} | ({"selector": selector} if selector else {})
    return {"rule": {"pattern": own, **json.loads(constraints or "{}")}}


def fit(language: str, gaps: list[str], olds: list[str], news: list[str]) -> object:
    """The verdicts of `Fitting` for one file."""
    return Fitting(language, gaps, olds, news).verdicts()


def _too_dense(text: str) -> bool:
    """Whether a text has so much minified code that its tree would take too much memory."""
    minified = "\n".join(line for line in text.split("\n") if len(line) > _LONG_LINE)
    return len(_first_tokens(minified, _MAX_TOKENS)) < len(minified)


def _first_tokens(text: str, limit: int) -> str:
    excess = next(islice(_TOKEN.finditer(text), limit, None), None)
    return text[: excess.start()] if excess else text


def _first_piece(text: str, language: str) -> str:
    small = _first_statements(text, language, _MAX_TOKENS // 8)
    return small or _first_statements(text, language, _MAX_TOKENS)


def _first_statements(text: str, language: str, limit: int) -> str:
    """As many whole top-level statements as fit in `limit` tokens, which may be none."""
    if (window := _first_tokens(text, limit)) == text:
        return text
    root = SgRoot(window, language).root()
    sound = next((_start(n) for n in root.find_all(kind="ERROR") if n.parent()), len(window))
    whole = takewhile(lambda node: node.kind().endswith(_STATEMENTS), root.children())
    statements = [node for node in whole if node.kind() != "comment"]
    # The last may be cut short, and may be the beginning of an `else` for the one before it.
    safe = bisect_left(statements, sound, key=_start) - 2
    return window[: _start(statements[safe])] if safe > 0 else ""


def _start(node: SgNode) -> int:
    return node.range().start.index  # It costs a pass over the line, so ask seldom.


def outline(text: str, language: str) -> object:
    """The fields of a text's `Outline`. None if the text is too dense to parse."""
    if _too_dense(text):
        return None
    parsed, offsets = ParsedText(text, language), _ByteOffsets(text)
    root = parsed.root
    comments = root.find_all(pattern="$NODE", regex="^(//|#|--)")
    multiline = root.find_all(pattern="$NODE", regex="\n")
    strings = [node for node in multiline if _STRING.search(node.kind())]
    # A YAML block moves with its key, and its margin is no part of its value.
    blocks = [node.text().partition("\n")[2] for node in multiline if node.kind() == "block_scalar"]
    return {
        "has_errors": parsed.strict_error != "" and bool(parsed.errors),
        "strings": [offsets.span(node, node) for node in strings],
        "comments": [offsets.span(node, node) for node in comments if "comment" in node.kind()],
        "contents": [*(node.text() for node in strings), *map(textwrap.dedent, blocks)],
    }


if __name__ == "__main__":
    tasks: Any = {each.__name__: each for each in (find, fit, constraint_error, outline)}
    for job in json.load(sys.stdin.buffer):
        print(json.dumps(tasks[sys.argv[1]](**job)))

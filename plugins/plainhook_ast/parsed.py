"""Answers questions about positions in a parsed text. Offsets count characters."""

import ast
import json
import re
import warnings
from bisect import bisect_right
from collections.abc import Callable
from functools import cached_property
from typing import Any

from ast_grep_py import SgNode, SgRoot

_STRICT_PARSERS: dict[str, Callable[[bytes], object]] = {"python": ast.parse, "json": json.loads}
_JAVASCRIPT = ("javascript", "typescript", "tsx")
# These grammars take a stray comma, as in `f(, 1)`, for a hole in a list.
_LISTS_WITH_HOLES = {
    **dict.fromkeys(_JAVASCRIPT, "arguments array object object_pattern"),
    "rust": "arguments array_expression",
}


def _operation(operators: str) -> dict[str, Any]:
    return {"kind": "binary_expression", "has": {"field": "operator", "regex": f"^({operators})$"}}


def _left_of(operators: str) -> dict[str, Any]:
    return _operation(operators) | {"field": "left"}


# The grammar accepts these without their brackets: `-a ** 2`, `a ?? b && c`, `x => {a: x}`.
_JAVASCRIPT_FAULTS = [
    {"kind": "unary_expression", "inside": _left_of("[*][*]")},
    {"kind": "expression_statement", "regex": "^[{]"},
    {
        "kind": "arrow_function",
        "has": {"field": "body", "regex": "^[{]", "not": {"kind": "statement_block"}},
    },
    {"kind": "await_expression", "inside": _left_of("[*][*]")},
    _operation("&&|[|][|]") | {"inside": _operation("[?][?]")},
    _operation("[?][?]") | {"inside": _operation("&&|[|][|]")},
]
_AFTER_A_CAST = [_left_of("<|<<"), {"kind": "field_expression"}, {"kind": "try_expression"}]
_FAULTS: dict[str, Any] = {
    **dict.fromkeys(_JAVASCRIPT, _JAVASCRIPT_FAULTS),
    "rust": [{"kind": "type_cast_expression", "inside": each} for each in _AFTER_A_CAST],
}
_LIST_OF_STATEMENTS = re.compile(
    r"program|source_file|unit|block|body|compound|case|default|list|s$"
)
_VISIBLE = re.compile(r"\S")
_STATEMENT = re.compile(r"statement|declaration|block|body|command|lambda")
_TEXT_KINDS = re.compile(r"string|comment|heredoc|text|regex")


class _Node:
    def __init__(self, node: SgNode) -> None:
        place = node.replace("")  # `range` counts columns, which is quadratic on one line.
        self.start, self.end, self.kind = place.start_pos, place.end_pos, node.kind()
        self._node = node

    @cached_property
    def children(self) -> list["_Node"]:
        return [_Node(child) for child in self._node.children()]

    @property
    def is_punctuation(self) -> bool:
        return not self._node.is_named()


class ParsedText:
    """A text with its syntax tree."""

    def __init__(self, text: str, language: str) -> None:
        self.text, self._language = text, language
        self.root = SgRoot(text, language).root()
        self._top = _Node(self.root)

    @cached_property
    def errors(self) -> list[int]:
        """The lines where the grammar fails."""
        # A token that the parser had to imagine has no text.
        invented = self.root.find_all(pattern="$$NODE", regex="^$")
        errors = [*self.root.find_all(kind="ERROR"), *filter(_is_missing, invented)]
        if lists := _LISTS_WITH_HOLES.get(self._language):
            inside: Any = {"any": [{"kind": kind} for kind in lists.split()]}
            errors += self.root.find_all(
                regex="^,$", pattern="$$C", follows={"regex": "^[(\\[{,]$"}, inside=inside
            )
        if faults := _FAULTS.get(self._language):
            errors += self.root.find_all(any=faults)
        return sorted(node.range().start.line + 1 for node in errors)

    @cached_property
    def strict_error(self) -> str | None:
        """The error from Python's own parser, or "". None for all but Python and JSON."""
        if self._language not in _STRICT_PARSERS:
            return None
        try:
            with warnings.catch_warnings(action="ignore"):
                _STRICT_PARSERS[self._language](self.text.encode())
        except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
            return str(error).replace("<unknown>, ", "") or type(error).__name__
        return ""

    def new_error(self, before: "ParsedText") -> str:
        """A syntax error that this text has and `before` has not, or ""."""
        if before.strict_error == "":
            return self.strict_error or ""
        if len(self.errors) > len(before.errors):
            return f"line {min(set(self.errors) - set(before.errors) or self.errors)}"
        return ""

    def enclosing_kinds(self, offset: int) -> list[str]:
        """The kinds of the nodes that hold the next token and began before it."""
        at = self._next_token(offset)
        return [node.kind for node in self._path(at)[1:] if node.start < at]

    def is_statement(self, offset: int) -> bool:
        """Whether a statement or a block starts at `offset`."""
        path = self._path(offset)
        starting = [node.kind for node in path[1:] if node.start == offset]
        is_value = any(kind in ("object", "array", "initializer_list") for kind in starting)
        return not is_value and any(map(_STATEMENT.search, starting))

    def is_bare_body(self, offset: int) -> bool:
        """Whether a body without braces starts at `offset`, as `f()` in `if (x) f()`."""
        holder = [node for node in self._path(offset) if node.start < offset][-1:]
        is_own = bool(holder) and not _LIST_OF_STATEMENTS.search(holder[0].kind)
        return is_own and self.is_statement(offset)

    def is_block(self, offset: int) -> bool:
        """Whether JavaScript takes the brace at `offset` for a block, and not for an object."""
        return any(n.kind == "statement_block" and n.start == offset for n in self._path(offset))

    def is_expression(self, start: int, end: int) -> bool:
        """Whether no statement, declaration or block has exactly this span."""
        kinds = (node.kind for node in self._path(start) if (node.start, node.end) == (start, end))
        return not any(re.search(r"statement|declaration|block", kind) for kind in kinds)

    def is_whole(self, start: int, end: int, separators: str) -> bool:
        """Whether a span is one node, or siblings with no punctuation between but `separators`."""
        first, last = self._next_token(start), self._previous_token(end)
        if not start <= first <= last:
            return True
        left, right = self._path(first), self._path(last)
        depth = sum(a is b for a, b in zip(left, right, strict=False))
        common = left[depth - 1]
        if self._fits(common, common, first, end) or _TEXT_KINDS.search(common.kind):
            return True
        if depth in (len(left), len(right)):  # It is part of a token.
            return not common.children
        run = [n for n in common.children if left[depth].start <= n.start <= right[depth].start]
        is_list = all(node.kind in separators for node in run if node.is_punctuation)
        return is_list and self._fits(run[0], run[-1], first, end)

    def _fits(self, first: _Node, last: _Node, start: int, end: int) -> bool:
        """Whether nodes cover just a span. A statement may take in the semicolon after it."""
        following = self._next_token(end)
        if self.text.startswith(";", following):
            following = self._next_token(following + 1)
        return first.start == start and last.end <= following

    def _next_token(self, offset: int) -> int:
        while found := _VISIBLE.search(self.text, offset):
            if not (comment := self._comment_at(found.start())):
                return found.start()
            offset = comment.end
        return len(self.text)

    def _previous_token(self, offset: int) -> int:
        while (offset := offset - 1) >= 0:
            if not self.text[offset].isspace():
                if not (comment := self._comment_at(offset)):
                    break
                offset = comment.start
        return offset

    def _comment_at(self, offset: int) -> _Node | None:
        return next((node for node in self._path(offset) if "comment" in node.kind), None)

    def _path(self, offset: int) -> list[_Node]:
        """The nodes that hold a character, from the root."""
        path = [self._top]
        while index := bisect_right(path[-1].children, offset, key=lambda node: node.start):
            if (child := path[-1].children[index - 1]).end <= offset:
                break
            path.append(child)
        return path


def _is_missing(node: SgNode) -> bool:
    """Whether the parser invented an empty node. The content of `""` is rightly empty."""
    return not node.is_named() or "identifier" in node.kind() or node.kind() in ("name", "word")

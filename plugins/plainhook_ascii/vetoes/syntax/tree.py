"""The nodes of a syntax tree. In a long file, only the statements that matter are read."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Generic, TypeVar

from plainhook_ascii.vetoes.syntax.outline import MAX_BEFORE
from plainhook_ascii.vetoes.syntax.rules import CODE, Rule, keep_all

if TYPE_CHECKING:
    from ast_grep_py import SgNode


_Kind = TypeVar("_Kind")

SKIPPED = keep_all(CODE)
"""The kind of a node that stands for statements which were not read."""


class Tree(Generic[_Kind]):
    """The nodes whose kinds are among the keys of `meanings`, in the order of a `Lexer`."""

    def __init__(self, text: str, root: "SgNode", meanings: Mapping[str, _Kind]) -> None:
        self._text, self._root, self._meanings = text, root, meanings
        self._found = root.find_all(any=[{"kind": name} for name in meanings])
        self._code_lengths: dict[int, int] = {}

    def __len__(self) -> int:
        return len(self._found)

    def __iter__(self) -> Iterator[tuple[int, int, _Kind]]:
        return iter(self._all)

    def near(self, characters: set[str]) -> list[tuple[int, int, _Kind | Rule]]:
        """The nodes of the top-level statements that hold any of the characters, or lie near one.

        Each stretch between those is one `SKIPPED` node. Nothing is skipped in a broken text.
        """
        if not self._is_sound:
            return list(self)
        nodes: list[tuple[int, int, _Kind | Rule]] = []
        position = 0
        for start, end in self._spans_near(characters):
            if position < start:
                nodes.append((position, start, SKIPPED))
            nodes += self._between(max(position, start), end)
            position = end
        if position < len(self._text):
            nodes.append((position, len(self._text), SKIPPED))
        return nodes

    def _spans_near(self, characters: set[str]) -> Iterator[tuple[int, int]]:
        """Ordered spans of whole statements, with enough code on each side of each character."""
        find = re.compile("|".join(map(re.escape, characters))).search
        found = find(self._text)
        while found:
            index = max(bisect_right(self._statements, found.start(), key=_start) - 1, 0)
            first, last = self._neighbor(index, -1), self._neighbor(index, +1)
            yield self._boundary(first), self._boundary(last + 1)
            found = find(self._text, self._boundary(index + 1))

    def _neighbor(self, index: int, step: int) -> int:
        """The statement before or after `index` up to which a string's surroundings may reach."""
        code_length = 0
        while code_length < MAX_BEFORE and 0 <= index + step < len(self._statements):
            index += step
            code_length += self._code_length(index)
        return index

    def _code_length(self, index: int) -> int:
        """At least how much of a statement is in the outline. Of a comment, nothing is."""
        if index not in self._code_lengths:
            start, end = _span(self._statements[index])
            in_nodes = sum(high - low for low, high, _ in self._between(start, end))
            self._code_lengths[index] = max(end - start - in_nodes, 0)
        return self._code_lengths[index]

    def _boundary(self, index: int) -> int:
        """Where a statement starts. Together, the statements cover the whole text."""
        if index >= len(self._statements):
            return len(self._text)
        return _start(self._statements[index]) if index else 0

    def _between(self, start: int, end: int) -> Iterator[tuple[int, int, _Kind]]:
        first, last = (bisect_left(self._found, at, key=_start) for at in (start, end))
        return self._read(self._found[first:last])

    def _read(self, found: list["SgNode"]) -> Iterator[tuple[int, int, _Kind]]:
        for node in found:
            start, end = _span(node)
            yield start, end, self._meanings[node.kind()]

    @cached_property
    def _all(self) -> list[tuple[int, int, _Kind]]:
        return list(self._read(self._found))

    @cached_property
    def _statements(self) -> list["SgNode"]:
        return self._root.children()

    @cached_property
    def _is_sound(self) -> bool:
        """The parser adds a missing bracket without reporting an error, so those are counted."""
        count = self._text.count
        if count("(") > count(")") or count("[") > count("]"):
            return False
        return "ERROR" not in map(type(self._root).kind, self._found)


def _span(node: "SgNode") -> tuple[int, int]:
    place = node.replace("")  # `range` counts columns, which is quadratic on one line.
    return place.start_pos, place.end_pos


def _start(node: "SgNode") -> int:
    return _span(node)[0]

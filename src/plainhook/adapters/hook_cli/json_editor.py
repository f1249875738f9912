"""Adds and removes values in a JSON document, and leaves every other character as it is."""

import json
import re
from typing import Any

import attrs

JsonPath = tuple[str | int, ...]
"""The keys and indexes that lead to a value. The empty path is the whole document."""

_BOM = "\N{ZERO WIDTH NO-BREAK SPACE}"
_STRING_OR_COMMENT = re.compile(r'("(?:\\.|[^"\\])*")|//[^\r\n]*|/\*.*?\*/', re.DOTALL)
_SEPARATORS = re.compile(r"[\s,:]*")
_FIRST_INDENT = re.compile(r'\s*\{\s*\n([ \t]+)"')
_DECODER = json.JSONDecoder()


@attrs.frozen
class _Span:
    """Where a value is. In an object, `start` is that of its key."""

    start: int
    value_start: int
    end: int


class JsonEditor:
    """Removing a value that was added gives back the text as it was."""

    def __init__(self, text: str, *, allows_comments: bool = False) -> None:
        self.text = text
        self._allows_comments = allows_comments
        indent = _FIRST_INDENT.match(self._bare())
        self._indent = indent[1] if indent else "  "
        self._newline = "\r\n" if "\r\n" in text else "\n"

    @property
    def value(self) -> Any:
        """The document's value. Raises `ValueError` if the text is not JSON."""
        return json.loads(self._bare())

    def append(self, container: JsonPath, value: Any, key: str | None = None) -> None:
        """Add a last item to an array, or with a `key` a last member to an object."""
        span, depth = self._find(container), len(container) + 1
        label = "" if key is None else f"{json.dumps(key)}: "
        added = self._line_break(depth) + label + self._format(value, depth)
        if children := list(self._children(span).values()):
            self._splice(children[-1].end, children[-1].end, f",{added}")
        else:
            inside = span.value_start + 1
            closing = self._line_break(depth - 1) if inside == span.end - 1 else ""
            self._splice(inside, inside, added + closing)

    def replace(self, path: JsonPath, value: Any) -> None:
        """Put another value in the place of one."""
        span = self._find(path)
        self._splice(span.value_start, span.end, self._format(value, len(path)))

    def remove(self, path: JsonPath) -> None:
        """Take a value out of its array or object."""
        container = self._find(path[:-1])
        children = self._children(container)
        span, spans = children[path[-1]], list(children.values())
        start, end = len(self.text[: span.start].rstrip()), span.end
        if len(spans) == 1:
            is_own_closing = self.text[end : container.end - 1] == self._line_break(len(path) - 1)
            fills_container = start == container.value_start + 1
            self._splice(start, container.end - 1 if is_own_closing and fills_container else end)
        elif span == spans[-1]:
            comma = self._bare().rindex(",", 0, span.start)
            self._splice(start, end)
            self._splice(comma, comma + 1)
        else:
            comma = self._bare().index(",", end)
            self._splice(comma, comma + 1)
            self._splice(start, end)

    def _bare(self) -> str:
        """The text with spaces for a BOM and for comments, so that every offset still holds."""
        text = f" {self.text[1:]}" if self.text.startswith(_BOM) else self.text
        if not self._allows_comments:
            return text
        return _STRING_OR_COMMENT.sub(lambda match: match[1] or " " * len(match[0]), text)

    def _find(self, path: JsonPath) -> _Span:
        bare = self._bare()
        start = _skip_separators(bare, 0)
        span = _Span(start, start, len(bare.rstrip()))
        for step in path:
            span = self._children(span)[step]
        return span

    def _children(self, container: _Span) -> dict[str | int, _Span]:
        bare = self._bare()
        children: dict[str | int, _Span] = {}
        end = container.value_start + 1
        while (start := _skip_separators(bare, end)) < container.end - 1:
            key, value_start = len(children), start
            if bare[container.value_start] == "{":
                key, end = _DECODER.raw_decode(bare, start)
                value_start = _skip_separators(bare, end)
            _, end = _DECODER.raw_decode(bare, value_start)
            children.pop(key, None)  # Of two members with one key, the later one counts.
            children[key] = _Span(start, value_start, end)
        return children

    def _format(self, value: Any, depth: int) -> str:
        return json.dumps(value, indent=self._indent).replace("\n", self._line_break(depth))

    def _line_break(self, depth: int) -> str:
        return self._newline + self._indent * depth

    def _splice(self, start: int, end: int, new: str = "") -> None:
        self.text = self.text[:start] + new + self.text[end:]


def _skip_separators(text: str, position: int) -> int:
    match = _SEPARATORS.match(text, position)
    assert match, "the pattern also matches nothing"
    return match.end()

"""Groups a reply's lines into blocks as they arrive, and tells JSON from Markdown.

This is no Markdown parser. It only finds the lines that a parser must be given together.
"""

import re

import attrs

_LINE = re.compile(r"[^\n]*\n|[^\n]+")
_OPENING_FENCE = re.compile(r"((?:[ \t>]|[-*+] |\d+[.)] )*+)(`{3,}+(?!.*`)|~{3,})[ \t]*(\w*)")
_CLOSING_FENCE = re.compile(r"([ \t>]*)(`{3,}|~{3,}|-{3,})\s*")
_FRONT_MATTER = "---"
_CODE_INDENT = 4
_INLINE_CODE = re.compile(r"(?<!`)(`++).+?(?<!`)\1(?!`)")
# A table row, a drawing, HTML, math, or inline code that goes on in the next line.
_SPANS_LINES = re.compile(r"[|\u2500-\u259f`]|^\s*<|\$\$|\\\[")

_STRING = r'"(?:[^"\\]++|\\.)*+"'
_LONE_STRING = re.compile(rf"\ufeff?\s*{_STRING}\s*")
# `{"a": 1}` anywhere, or a line that opens with `{` or `["a"`. Not `[a link](x)` or `{name}`.
_JSON_START = re.compile(
    rf"\{{\s*+{_STRING}\s*:"
    r'|^\ufeff?\s*+(?:\{\s*(?:"|$)|\[\s*(?:[\[{"]|$|(?:[-+.\deE]+|true|false|null)\s*(?:,|$)))'
)
_JSON_TOKEN = re.compile(rf"{_STRING}?|(?P<open>[\[{{])|(?P<close>[\]}}])")


def lines_of(text: str) -> list[str]:
    """With their line ends. Unlike `splitlines`, only a line feed ends a line."""
    return _LINE.findall(text)


@attrs.define
class BlockScanner:
    """Where a reply has got to. Its fields are JSON values, so that a stream can store them."""

    is_json: bool = False
    """Whether the latest line belongs to JSON, bare or fenced."""
    has_text: bool = False
    fence: str = ""
    fence_indent: int = 0
    json_depth: int = 0
    in_paragraph: bool = False
    """Whether the lines up to the next blank one belong together, as those of a table do."""

    @property
    def is_open(self) -> bool:
        """Whether the next line may belong to the same block as the latest."""
        return bool(self.fence or self.json_depth or self.in_paragraph)

    def read(self, line: str) -> bool:
        """Take the next line, and return whether it starts a new block."""
        is_first = not self.has_text
        self.has_text |= not line.isspace()
        if self.fence:
            self._read_fenced(line)
            return False
        if opening := _OPENING_FENCE.match(line):
            self._open_fence(opening[2], len(opening[1]), opening[3].lower())
            return True
        if is_first and line.rstrip() == _FRONT_MATTER:
            self._open_fence(_FRONT_MATTER, 0, "yaml")
            return True
        if self.json_depth:
            self._read_json(line)
            return False
        outside_code = _INLINE_CODE.sub("", line)
        is_string = is_first and _LONE_STRING.fullmatch(line)
        self.is_json = bool(is_string or _JSON_START.search(outside_code))
        if self.is_json:
            self.in_paragraph = False
            self._read_json(line)
            return True
        continues = self.in_paragraph and not line.isspace()
        self.in_paragraph = continues or bool(_SPANS_LINES.search(outside_code))
        return not continues

    def _open_fence(self, fence: str, indent: int, language: str) -> None:
        self.fence, self.fence_indent = fence, indent
        self.is_json = language in ("json", "jsonl", "ndjson")
        self.json_depth, self.in_paragraph = 0, False

    def _read_fenced(self, line: str) -> None:
        closing = _CLOSING_FENCE.fullmatch(line)
        is_long_enough = closing and closing[2].startswith(self.fence)
        if closing and is_long_enough and len(closing[1]) < self.fence_indent + _CODE_INDENT:
            self.fence = ""

    def _read_json(self, line: str) -> None:
        for token in _JSON_TOKEN.finditer(line):
            if token["open"]:
                self.json_depth += 1
            elif token["close"] and self.json_depth:
                self.json_depth -= 1


def spans_outside_json(text: str) -> list[tuple[int, int]]:
    """The stretches of a whole reply that are Markdown."""
    scanner, position = BlockScanner(), 0
    spans: list[tuple[int, int]] = []
    for line in lines_of(text):
        scanner.read(line)
        start, position = position, position + len(line)
        if not scanner.is_json:
            if spans and spans[-1][1] == start:
                start = spans.pop()[0]
            spans.append((start, position))
    return spans

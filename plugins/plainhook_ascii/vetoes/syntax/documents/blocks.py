"""Reads Markdown's blocks with markdown-it, and finds the text of each in the source."""

from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import accumulate, islice
from typing import Any, NamedTuple

import attrs
from markdown_it import MarkdownIt
from markdown_it.token import Token

from plainhook_ascii.vetoes.syntax.excerpt import Excerpt
from plainhook_ascii.vetoes.syntax.rules import regex

MAX_BLOCKS = 40_000  # The parser takes up to 3 kB for each, and a document is parsed twice.

_FRONT_MATTER = r"(---|\+\+\+)[ \t]*\n((?s:.*?))^(?:\1|\.\.\.)[ \t]*$"
_ENTRY = r":(?!\S)|="  # With none, it is text between two rules.


def fits(text: str) -> bool:
    """Whether a text has at most `MAX_BLOCKS` lines, table cells and nested markers."""
    if len(text) <= MAX_BLOCKS:
        return True
    blocks = regex(r"\n|\||(?:>|[-+*]|\d[.)]) *(?=>|[-+*] |\d+[.)] )").finditer(text)
    return next(islice(blocks, MAX_BLOCKS, None), None) is None


def new_parser(*, mdx: bool) -> MarkdownIt:
    """A parser of GitHub's Markdown. MDX has no indented code."""
    parser = MarkdownIt("gfm-like2", {"linkify": False}).disable("linkify")
    return parser.disable("code") if mdx else parser


@cache
def _block_parser(*, mdx: bool) -> MarkdownIt:
    return new_parser(mdx=mdx).disable(["inline", "text_join"])


class Leaf(NamedTuple):
    """A block that holds no other."""

    kind: str
    """`paragraph`, `item` (a list item's first paragraph), `heading`, `underlined heading`, `cell`,
    `fence` or `html_block`. Front matter is a `fence`."""
    content: Excerpt
    info: str = ""


@attrs.frozen
class ParsedMarkdown:
    """A Markdown text, parsed into blocks. Their inline content is not parsed."""

    text: str
    line_starts: list[int]
    tokens: list[Token]
    references: dict[str, Any]
    front_matter: Leaf | None

    def structure(self) -> list[tuple[Any, ...]]:
        """Each block as its lines and all else that matters about it, but for its words."""
        blocks = [(t.map, t.type, t.markup, t.info, t.hidden, t.attrs, t.meta) for t in self.tokens]
        return [*blocks, *((each["map"], label) for label, each in self.references.items())]

    def leaves(self) -> Iterator[Leaf]:
        """The blocks that hold text, in order."""
        if self.front_matter:
            yield self.front_matter
        position = 0
        for index, token in enumerate(self.tokens):
            if token.map and token.type in ("inline", "fence", "html_block"):
                first, last = token.map
                if token.type == "fence":
                    first += 1  # The line that opens it.
                start, end = max(position, self.line_starts[first]), self.line_starts[last]
                content = Excerpt.found(self.text, token.content, start, end)
                position = max(position, content.span[1])
                yield Leaf(self._kind(index), content, token.info)

    def _kind(self, index: int) -> str:
        if (own := self.tokens[index].type) != "inline":
            return own
        parent = self.tokens[index - 1].type.removesuffix("_open")
        if parent == "paragraph" and self.tokens[index - 2].type == "list_item_open":
            return "item"
        if parent == "heading" and "#" not in self.tokens[index - 1].markup:
            return "underlined heading"
        return "cell" if parent in ("th", "td") else parent


@lru_cache(maxsize=2)  # Several plugins ask about the same text.
def read(text: str, *, mdx: bool = False) -> ParsedMarkdown:
    """Parse a text whose lines end in a line feed alone."""
    body, front_matter = text, None
    if (front := regex(_FRONT_MATTER).match(text)) and regex(_ENTRY).search(front[2]):
        body = "\n" * front[0].count("\n") + text[front.end() :]
        language = "yaml" if front[1] == "---" else "toml"
        front_matter = Leaf("fence", Excerpt.of_span(text, *front.span(2)), language)
    found: dict[str, Any] = {}
    # The parser would take a stray carriage return for a line's end.
    tokens = _block_parser(mdx=mdx).parse(body.replace("\r", " "), found)
    starts = [0, *accumulate(len(line) + 1 for line in text.split("\n"))]
    return ParsedMarkdown(text, starts, tokens, found.get("references", {}), front_matter)

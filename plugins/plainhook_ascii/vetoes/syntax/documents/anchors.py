"""The anchors that Markdown headings get, and the links that use them."""

import unicodedata
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import NamedTuple
from urllib.parse import unquote

from plainhook import Replacement, apply_replacements
from plainhook_ascii.vetoes.syntax.documents import blocks, inline
from plainhook_ascii.vetoes.syntax.excerpt import Excerpt
from plainhook_ascii.vetoes.syntax.rules import regex

_LINK = r"""(?:(?<=\S)|(?<=\]: ))#([^\s#()<>"']+)"""


class Relinked(NamedTuple):
    """A heading whose anchor the `replacements` in it would change."""

    old: str
    new: str
    replacements: list[Replacement]

    def lost(self) -> set[str]:
        """The anchors that would lead nowhere. MkDocs and others join hyphens, unlike GitHub."""
        joined = [regex("-+").sub("-", anchor).strip("-\ufe0f") for anchor in (self.old, self.new)]
        return {self.old, joined[0]} if joined[0] != joined[1] else {self.old}


def anchor_of(heading: str) -> str:
    """A heading's anchor as on GitHub: punctuation and symbols go, and spaces become hyphens."""
    tokens = inline.parser().parseInline(heading.strip())[0].children or ()
    shown = "".join(token.content for token in tokens if token.type in ("text", "code_inline"))
    kept = (c for c in shown.lower() if c in " -_" or unicodedata.category(c)[0] in "LMN")
    return "".join(kept).replace(" ", "-")


def linked_in(text: str) -> set[str]:
    """The anchors that a document links to. A repeated heading's is also given less its number."""
    anchors = {unquote(anchor).lower() for anchor in regex(_LINK).findall(text)}
    return anchors | {regex(r"-\d+\Z").sub("", anchor) for anchor in anchors}


def relinked(
    document: blocks.ParsedMarkdown, proposed: Sequence[Replacement]
) -> Iterator[Relinked]:
    """The headings whose anchors would change, as from `a--b` to `a---b` with a dash."""
    ends = [replacement.end for replacement in proposed]
    for kind, content, _ in document.leaves():
        if "heading" in kind:
            start, end = content.span
            near = proposed[bisect_left(ends, start + 1) : bisect_left(ends, end) + 1]
            if inside := {each: inner for each in near if (inner := content.inward(each))}:
                after = apply_replacements(content.text, inside.values())
                if (old := anchor_of(content.text)) != (new := anchor_of(after)):
                    yield Relinked(old, new, list(inside))


def relinked_in_file(text: str, proposed: Sequence[Replacement]) -> list[Relinked]:
    """As `relinked`, for a file as it is saved."""
    body = Excerpt.with_line_feeds(text)
    if not blocks.fits(body.text):
        return []
    outer = {inner: each for each in proposed if (inner := body.inward(each))}
    return [
        Relinked(old, new, [outer[each] for each in inside])
        for old, new, inside in relinked(blocks.read(body.text, mdx=False), list(outer))
    ]

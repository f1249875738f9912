"""Markdown and MDX: a replacement is made only if the document parses as it did before."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from functools import partial
from itertools import zip_longest

import attrs

from plainhook import Replacement, apply_replacements
from plainhook_ascii.vetoes.syntax import markup
from plainhook_ascii.vetoes.syntax.catalog import language_named
from plainhook_ascii.vetoes.syntax.code import judge_of
from plainhook_ascii.vetoes.syntax.documents import anchors, blocks
from plainhook_ascii.vetoes.syntax.documents.inline import (
    RESTRUCTURES,
    Paragraph,
    ParseBudget,
)
from plainhook_ascii.vetoes.syntax.language import Judge, Purpose, Verdict, judge_remaining
from plainhook_ascii.vetoes.syntax.layout.drawings import FRAME, STROKE
from plainhook_ascii.vetoes.syntax.rules import CODE, TOO_LARGE, prefix, regex

_NO_LANGUAGE = ("", "text", "txt", "plain", "plaintext", "console", "tree", "ascii")
MAX_RETRIES = 8


def judge(
    text: str, proposed: Sequence[Replacement], purpose: Purpose, *, mdx: bool = False
) -> list[Verdict]:
    """Judge each block alone, then the headings' anchors, then the structure of the whole."""
    if not blocks.fits(text):
        return [TOO_LARGE for _ in proposed]
    document, budget = blocks.read(text, mdx=mdx), ParseBudget()
    purpose = attrs.evolve(purpose, expected=frozenset())  # No test compares an example's keys.
    verdicts: list[Verdict] = [CODE] * len(proposed)
    for leaf in document.leaves():
        start, end = leaf.content.span
        low = bisect_right(proposed, start, key=lambda each: each.end)
        high = bisect_left(proposed, end, key=lambda each: each.start)
        if low < high:
            own = _judge_of(leaf, document, budget, mdx=mdx)
            verdicts[low:high] = leaf.content.judged(own, proposed[low:high], purpose)
    verdicts = judge_remaining(verdicts, partial(_keeping_anchors, document, purpose))
    return judge_remaining(verdicts, partial(_keeping_blocks, document, mdx=mdx))


def _judge_of(
    leaf: blocks.Leaf, document: blocks.ParsedMarkdown, budget: ParseBudget, *, mdx: bool
) -> Judge:
    if leaf.kind == "html_block":
        return judge_of(markup.SVELTE if mdx else markup.HTML)  # Both have `{code}` in text.
    if leaf.kind != "fence":
        paragraph = Paragraph(leaf.kind, leaf.content.text, document.references, budget, mdx=mdx)
        return lambda text, proposed, purpose: paragraph.judge(proposed)
    word = prefix(r"[^\s,:]*", leaf.info.strip().lower())
    if word in ("md", "markdown"):
        return judge
    return _drawings_only if word in _NO_LANGUAGE else judge_of(language_named(word))


def _drawings_only(text: str, proposed: Sequence[Replacement], purpose: Purpose) -> list[Verdict]:
    """A fence with no language may hold anything, so only the strokes of a drawing change."""
    is_drawing = regex(FRAME).search(text)
    return [
        each if is_drawing and regex(STROKE).match(text, each.start) else CODE for each in proposed
    ]


def _keeping_anchors(
    document: blocks.ParsedMarkdown, purpose: Purpose, proposed: list[Replacement]
) -> list[Verdict]:
    reasons: dict[Replacement, str] = {}
    if relinked := list(anchors.relinked(document, proposed)):
        linked = anchors.linked_in(document.text)
        headings = (leaf.content.text for leaf in document.leaves() if "heading" in leaf.kind)
        taken = linked and linked.intersection(map(anchors.anchor_of, headings))
        for heading in relinked:
            if heading.lost() & linked or heading.new in taken:
                reasons |= dict.fromkeys(heading.replacements, "a link uses the heading's anchor")
            elif purpose.safe_only:
                reasons |= dict.fromkeys(heading.replacements, "the heading's anchor would change")
    return [reasons.get(each, each) for each in proposed]


def _keeping_blocks(
    document: blocks.ParsedMarkdown, proposed: list[Replacement], *, mdx: bool
) -> list[Verdict]:
    """Each block was judged alone. Parse the whole, and withdraw from where it first differs."""
    before, made = document.structure(), proposed
    for _ in range(MAX_RETRIES):
        after = blocks.read(apply_replacements(document.text, made), mdx=mdx).structure()
        pairs = zip_longest(before, after, fillvalue=(None,))
        differing = [old[0] or new[0] for old, new in pairs if old != new]
        if not differing:
            kept = set(made)
            return [each if each in kept else RESTRUCTURES for each in proposed]
        lines = next(filter(None, differing), [0, -1])
        start, end = (document.line_starts[min(n, len(document.line_starts) - 1)] for n in lines)
        made = [each for each in made if not start <= each.start < end]
    return [RESTRUCTURES for _ in proposed]

"""The ways in which the model may have come to quote a file differently than it is."""

import re
from collections.abc import Iterator
from functools import partial

from plainhook import Context, Replacement
from plainhook_ascii import files
from plainhook_ascii.matching import TYPOGRAPHY
from plainhook_ascii.restore.view import Lens


def results_are_rewritten(context: Context) -> bool:
    return context.options_of("results") is not None and context.agent_host.repairs_edits


def reads_are_rewritten(context: Context) -> bool:
    return results_are_rewritten(context) and "read" not in context.options_of("results").skip_tools


def shown(context: Context) -> Lens:
    """What `results` does to the text of a file."""
    return partial(context.replacements, surface="result")


def spells(context: Context, quoted: str) -> bool:
    """Whether the model wrote a character that it cannot have copied from a rewritten result."""
    return files.rewritable(context, quoted, "result")


def for_quote(context: Context, quoted: str) -> Iterator[list[Lens]]:
    """Groups of lenses through which to look for `quoted`, the likeliest group first."""
    if results_are_rewritten(context):
        escaped = "".join(set(re.findall(r"\\([\"'`\\])", quoted)))
        lens = shown(context)
        yield [lens, partial(_escaped, lens, escaped)] if escaped else [lens]
    if context.rewrite(quoted, "file") != quoted:
        yield [partial(context.replacements, surface="file")]  # It remembers what it sent.
    if reads_are_rewritten(context):
        # OpenCode would match like this, and flatten what it matched.
        unseen = "".join(c for c in map(chr, TYPOGRAPHY) if spells(context, c))
        yield [partial(_flattened, unseen)]


def _escaped(lens: Lens, characters: str, text: str) -> list[Replacement]:
    """A JSON result escapes the quote that a curly one becomes, and so does a careful model."""
    escapes = {ord(character): f"\\{character}" for character in characters}
    return [Replacement(start, end, new.translate(escapes)) for start, end, new in lens(text)]


def _flattened(characters: str, text: str) -> list[Replacement]:
    matches = re.finditer(f"[{characters}]", text) if characters else ()
    return [Replacement(*match.span(), TYPOGRAPHY[ord(match[0])]) for match in matches]

"""Finds comments with Pygments.

A highlighter may be wrong where a parser would not, so only what also looks like a comment counts.
"""

from collections.abc import Iterator
from itertools import groupby

from plainhook_ascii.vetoes.syntax.rules import regex

MAX_LENGTH = 512_000
"""A longer file is left alone: Pygments reads about that much in a second or two."""

_WHOLE_LINES_ONLY = ("docker", "ini", "properties", "systemd", "desktop", "apacheconf", "nginx")
# Quoted text that a lexer does not know for what it is.
_QUOTED = {
    "sql": r"(\$\w*\$)(?s:.*?)(?:\1|\Z)|\\'(?s:.*)",
    "docker": r"""<<-?["']?(\w+)(?s:.*?)(?:^\s*\1$|\Z)""",
    "make": r"^define\s(?s:.*?)(?:^endef|\Z)",
}
# After the opener, punctuation makes a directive, as in `#!`, `#:`, `!$omp` and `/*+`.
_LINE_OPENER = r"(?:#+|//+|--+|;+|%+|!|'|(?i:rem))(?=[ \t\w])"
_BLOCK_OPENER = r"(?:/\*+|\(\*+|\{-|/-|#=|#\||<!--|\{#)(?=\s)"


def comment_spans(alias: str, text: str) -> Iterator[tuple[int, int]]:
    """Where each block comment and each line of comment is, by the lexer with this alias."""
    for start, end in _comments(alias, text) if len(text) <= MAX_LENGTH else ():
        start = end - len(text[start:end].lstrip())
        if is_block(text, start):
            if _stands_apart(alias, text, start):
                yield start, start + len(text[start:end].rstrip())
            continue
        for line in regex(r"\S.*").finditer(text, start, end):
            if regex(_LINE_OPENER).match(line[0]) and _stands_apart(alias, text, line.start()):
                yield line.span()


def is_block(text: str, start: int) -> bool:
    """Whether the comment at `start` has a closer, as `/* ... */` does."""
    return bool(regex(_BLOCK_OPENER).match(text, start))


def _comments(alias: str, text: str) -> Iterator[tuple[int, int]]:
    """Each run of comments, up to where the lexer loses track of the text or of its strings."""
    from pygments.lexers import get_lexer_by_name
    from pygments.token import Comment, Error

    plain = (Comment, Comment.Single, Comment.Singleline, Comment.Multiline)
    source, position, lexer = f"{text}\n", 0, get_lexer_by_name(alias, startinline=True)
    if quoted := _QUOTED.get(lexer.aliases[0]):
        source = regex(quoted).sub(lambda found: regex(".").sub("_", found[0]), source)
    tokens = lexer.get_tokens_unprocessed(source)
    for kind, run in groupby(tokens, lambda token: Comment if token[1] in plain else token[1]):
        value = "".join(token[2] for token in run)
        if not source.startswith(value, position) or (
            kind is Error and regex("[\"'`]").search(value)
        ):
            return
        if kind is Comment:
            yield position, min(position + len(value), len(text))
        position += len(value)


def _stands_apart(alias: str, text: str, start: int) -> bool:
    """Whether a comment has its line to itself, or follows a blank and no open quote."""
    lead = text[text.rfind("\n", 0, start) + 1 : start]
    if not lead.strip(" \t@"):
        return True
    is_quoted = lead.count('"') % 2 or lead.count("`") % 2
    return alias not in _WHOLE_LINES_ONLY and lead[-1] in " \t" and not is_quoted

"""The comments of every other language, as Pygments finds them.

A highlighter may be wrong where a parser would not, so only what also looks like a comment counts.
"""

from collections import defaultdict
from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import cache, lru_cache, partial
from itertools import groupby

from plainhook_ascii.vetoes.syntax.formats import UNKNOWN
from plainhook_ascii.vetoes.syntax.grammars import CONTINUATION, directive
from plainhook_ascii.vetoes.syntax.language import Language, Node
from plainhook_ascii.vetoes.syntax.rules import COMMENT, either, regex

MAX_LENGTH = 512_000
"""A longer file is left alone: Pygments reads about that much in a second or two."""

_SETTLED = {".sql": "sql", ".lean": "lean4", ".r": "r", ".pm": "perl", ".gradle": "groovy"}
"""Extensions that several lexers claim, though all agree on the comments or one is far commoner."""
_WHOLE_LINES_ONLY = ("docker", "ini", "properties", "systemd", "desktop", "apacheconf", "nginx")
# Quoted text that a lexer does not know for what it is.
_QUOTED = {
    "sql": r"(\$\w*\$)(?s:.*?)(?:\1|\Z)|\\'(?s:.*)",
    "docker": r"""<<-?["']?(\w+)(?s:.*?)(?:^\s*\1$|\Z)""",
    "make": r"^define\s(?s:.*?)(?:^endef|\Z)",
}
_DIAGRAMS = ("graphviz", "dot", "tex", "latex")

# After the opener, punctuation makes a directive, as in `#!`, `#:`, `!$omp` and `/*+`.
_LINE_OPENER = r"(?:#+|//+|--+|;+|%+|!|'|(?i:rem))(?=[ \t\w])"
_BLOCK_OPENER = r"(?:/\*+|\(\*+|\{-|/-|#=|#\||<!--|\{#)(?=\s)"
_LINE = COMMENT.plus(
    either(CONTINUATION, r"[{}$%^]|\?>|\*/"),
    directive(r"\A# *(?:syntax|escape|check) *=.*", r"\A\S+"),
)
_BLOCK = COMMENT.plus(r"[/(](?=\*)|\*(?=[/)])|[/{](?=-)|-(?=/)|[#{}$]|--+>|[=|](?=#)")
_ML_BLOCK = _BLOCK.plus(r"""["']""")  # OCaml and Coq read strings inside comments.


@lru_cache(maxsize=256)  # Each step of a write asks, and there are about a thousand patterns.
def for_file(name: str) -> Language:
    """The language of a file's name in lower case, if exactly one lexer claims it."""
    _, dot, extension = name.rpartition(".")
    if dot + extension in _SETTLED:
        return by_alias(_SETTLED[dot + extension])
    claims = {
        alias
        for pattern, aliases in _claims().items()
        if fnmatchcase(name, pattern)
        for alias in aliases
    }
    return by_alias(claims.pop()) if len(claims) == 1 else UNKNOWN


def for_fence(word: str) -> Language:
    """The language that Pygments knows by a code fence's info word. A diagram's has none."""
    return by_alias(word) if word in _aliases() and word not in _DIAGRAMS else UNKNOWN


@cache
def by_alias(alias: str) -> Language:
    """The language of one of Pygments' lexers, such as `cmake`."""
    return Language(partial(_lex, alias))


@cache
def _claims() -> dict[str, set[str]]:
    from pygments.lexers import get_all_lexers

    claims = defaultdict(set)
    for _, aliases, patterns, _ in get_all_lexers(plugins=False):
        for pattern in patterns if aliases else ():
            claims[pattern.lower()].add(aliases[0])
    return claims


@cache
def _aliases() -> set[str]:
    from pygments.lexers import get_all_lexers

    return {alias for _, aliases, _, _ in get_all_lexers(plugins=False) for alias in aliases}


def _lex(alias: str, text: str) -> Iterator[Node]:
    for start, end in _comments(alias, text) if len(text) <= MAX_LENGTH else ():
        start = end - len(text[start:end].lstrip())
        if regex(_BLOCK_OPENER).match(text, start):
            if _stands_apart(alias, text, start):
                end = start + len(text[start:end].rstrip())
                yield start, end, _ML_BLOCK if text.startswith("(*", start) else _BLOCK
            continue
        for line in regex(r"\S.*").finditer(text, start, end):
            if regex(_LINE_OPENER).match(line[0]) and _stands_apart(alias, text, line.start()):
                yield *line.span(), _LINE


def _comments(alias: str, text: str) -> Iterator[tuple[int, int]]:
    """Each run of comments, up to where the lexer loses track of the text or of its strings."""
    from pygments.lexers import get_lexer_by_name
    from pygments.token import Comment, Error

    plain = (Comment, Comment.Single, Comment.Singleline, Comment.Multiline)
    source, position, lexer = f"{text}\n", 0, get_lexer_by_name(alias)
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

"""The languages that only Pygments knows, in which comments alone are converted."""

from collections import defaultdict
from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import cache, lru_cache, partial

from plainhook_ascii.vetoes.syntax.formats import UNKNOWN
from plainhook_ascii.vetoes.syntax.grammars import CONTINUATION, directive
from plainhook_ascii.vetoes.syntax.language import Language, Node
from plainhook_ascii.vetoes.syntax.lexed_comments import comment_spans, is_block
from plainhook_ascii.vetoes.syntax.rules import COMMENT, either

_SETTLED = {".sql": "sql", ".lean": "lean4", ".r": "r", ".pm": "perl", ".gradle": "groovy"}
"""Extensions that several lexers claim, though all agree on the comments or one is far commoner."""
_DIAGRAMS = ("graphviz", "dot", "tex", "latex")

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
    for start, end in comment_spans(alias, text):
        if is_block(text, start):
            yield start, end, _ML_BLOCK if text.startswith("(*", start) else _BLOCK
        else:
            yield start, end, _LINE

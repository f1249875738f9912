"""What is known about a kind of file, and the two ways of finding its comments and strings."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import islice
from typing import Literal, TypeAlias

import attrs

from plainhook import Replacement
from plainhook_ascii.vetoes.syntax import parser
from plainhook_ascii.vetoes.syntax.lexed_comments import comment_spans
from plainhook_ascii.vetoes.syntax.rules import TOO_LARGE, Protected, Rule, keep_all, regex
from plainhook_ascii.vetoes.syntax.string_usage import StringUsage, Surroundings, in_code

Verdict: TypeAlias = Replacement | str
"""A replacement that is allowed, perhaps escaped as `\\-` in Markdown, or the reason for a veto."""


@attrs.frozen
class Purpose:
    """What a review needs to know besides the text."""

    safe_only: bool = False
    """Whether only comments, docstrings and the prose of documents may change."""
    in_tests: Literal["", "code", "data"] = ""
    odd_spaces: bool = attrs.field(default=False, kw_only=True)
    """Whether odd spaces and invisibles in code may go even if the file parses with them."""
    expected: frozenset[int] = frozenset()
    """The starts of the replacements that were made in the same words in an earlier file."""
    templated: frozenset[int] = attrs.field(default=frozenset(), kw_only=True)
    """Those of `expected` that a program lays out, counted from the start of the whole file."""


Judge: TypeAlias = Callable[[str, Sequence[Replacement], Purpose], list[Verdict]]
"""Gives a verdict for each replacement in a text."""


@attrs.frozen
class Embedded:
    """Text in another language, which must satisfy the rule of the file around it as well."""

    language: "Language"
    rule: Rule


Kind: TypeAlias = (
    Literal[
        "comment",
        "string",  # with its delimiters
        "heredoc",  # its body
        "bare",  # a value with no delimiters
        "interpolation",  # code inside a string
        "pattern",  # code whose strings are all data
        "error",
    ]
    | Rule
    | Embedded
)
Node: TypeAlias = tuple[int, int, Kind]
Lexer: TypeAlias = Callable[[str], Iterable[Node]]
"""Gives nodes in order, an outer one before those inside it. All the rest is code."""


STRING_KINDS = ("string", "heredoc", "bare")
MAX_NODES = 250_000
_TOO_LARGE = keep_all(TOO_LARGE)
_NO_PARSER = keep_all("only comments are known without ast-grep")
UNPARSED_RULES = (_TOO_LARGE, _NO_PARSER)
"""The rules for text that has a grammar and was not parsed."""
_PYGMENTS_ALIASES = {"hcl": "terraform", "javascript": "jsx"}


def _nothing(text: str) -> Iterable[Node]:
    return ()


@attrs.frozen(eq=False)
class Language:
    """A kind of file. Most have `lex`, which finds comments and strings; a document has `judge`."""

    lex: Lexer = _nothing
    judge: Judge | None = attrs.field(default=None, kw_only=True)
    """Judges the whole text in place of `lex` and the rules. Its lines end in a line feed alone."""
    quick_lex: Callable[[str], list[Node] | None] | None = attrs.field(default=None, kw_only=True)
    """Tried before `lex`. It reports no error, and gives None for a text that needs `lex`."""
    underlines_titles: bool = attrs.field(default=False, kw_only=True)
    usage: Callable[[Surroundings], StringUsage] = in_code
    exact: bool = True
    """False with no grammar: `lex` may take code for a string, so no operator is put in one."""
    comment_tokens: str = ""
    """What has a meaning in any comment, such as Python's `coding:`. See `Rule.tokens`."""
    line_tokens: str = ""
    """Tokens in comments that run to the end of the line."""
    directives: tuple[Protected, ...] = ()
    """The parts of comments and docstrings that a tool reads."""
    preamble: str = ""
    """What follows a comment that is compiled, such as Go's `import "C"`."""
    string_tokens: str = ""
    expansions: tuple[Protected, ...] = ()
    """Code inside strings that `lex` does not report, such as `$(date)` in a shell string."""
    stray_characters: str = ""
    """Characters that the grammar accepts in code, though they are a mistake."""
    spacing: Literal["free", "indentation", "unknown"] = "unknown"
    """Where an odd space in code is surely meant as a space. In a shell word it may not be."""
    pairs_only: bool = False
    """Whether a curly quote in code is a mistake only as one of a pair."""


def by_grammar(grammar: str, kinds: dict[str, Kind]) -> Lexer:
    """Find nodes with one of ast-grep's grammars. A key lists node kinds, parted by spaces."""
    meanings = {name: kind for names, kind in kinds.items() for name in names.split()}
    meanings["ERROR"] = "error"

    def lex(text: str) -> Iterator[Node]:
        if not parser.is_installed():
            yield from _comments_alone(_PYGMENTS_ALIASES.get(grammar, grammar), text)
            return
        if (root := parser.parse(text, grammar)) is None:
            yield 0, len(text), _TOO_LARGE
            return
        for node in root.find_all(any=[{"kind": name} for name in meanings]):
            place = node.replace("")  # `range` counts columns, which is quadratic on one line.
            yield place.start_pos, place.end_pos, meanings[node.kind()]

    return lex


def _comments_alone(alias: str, text: str) -> Iterator[Node]:
    """The comments that Pygments finds. Nothing between them may change, even to repair it."""
    position = 0
    for start, end in [*comment_spans(alias, text), (len(text), len(text))]:
        if text[position:start].strip(" \t\n"):
            yield position, start, _NO_PARSER
        yield start, end, "comment"
        position = end


@lru_cache(maxsize=1)  # A review asks again after each veto, and so do other plugins.
def nodes_of(language: Language, text: str) -> Sequence[Node]:
    """The nodes that a language finds in a text."""
    nodes = language.quick_lex(text) if language.quick_lex and parser.fits(text) else None
    nodes = list(islice(language.lex(text), MAX_NODES + 1)) if nodes is None else nodes
    return nodes if len(nodes) <= MAX_NODES else [(0, len(text), _TOO_LARGE)]


def by_pattern(*choices: tuple[str, Kind]) -> Lexer:
    """Find nodes with patterns, each of which has one group: the node."""
    pattern = "|".join(pattern for pattern, _ in choices)

    def lex(text: str) -> Iterator[Node]:
        for match in regex(pattern).finditer(text):
            group = match.lastindex or 0
            yield match.start(group), match.end(group), choices[group - 1][1]

    return lex


def throughout(rule: Rule) -> Language:
    """A language in which one rule holds everywhere."""
    return Language(lambda text: [(0, len(text), rule)])


def verdicts_from(proposed: Sequence[Replacement], reasons: Iterable[str]) -> list[Verdict]:
    """Verdicts from the reason against each replacement, which is empty if there is none."""
    return [reason or each for each, reason in zip(proposed, reasons, strict=True)]


def judge_remaining(
    verdicts: Sequence[Verdict], judge: Callable[[list[Replacement]], Iterable[Verdict]]
) -> list[Verdict]:
    """Put the replacements that have passed so far to one more judge."""
    if not (passed := [verdict for verdict in verdicts if not isinstance(verdict, str)]):
        return [*verdicts]
    later = iter(judge(passed))
    return [verdict if isinstance(verdict, str) else next(later) for verdict in verdicts]

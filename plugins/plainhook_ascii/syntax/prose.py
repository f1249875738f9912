"""Prose, where everything is substituted but link targets and front matter."""

from collections.abc import Iterator
from functools import partial

from plainhook_ascii.syntax import formats, grammars
from plainhook_ascii.syntax.language import Embedded, Language, Piece, throughout
from plainhook_ascii.syntax.rules import PLAIN, PROSE, URL, Rule, either, regex, untouched

_FRONT_MATTER = r"(---|\+\+\+)[ \t]*\r?\n((?s:.*?))^(?:\1|\.\.\.)[ \t]*\r?$"
_ENTRY = r":(?!\S)|="
_FENCE = Rule("it would end the front matter", r"^(?:---|\+\+\+|\.\.\.)")
_LABEL = r"\[((?!\^)[^\[\]\n]++)\]"
_DEFINITION = rf"^[ >]*+{_LABEL}:[ \t]*+(?:\r?\n[ \t]*+)?(?:<[^<>\n]*+>|\S++)"
_TARGETS = either(
    r"""\]\((?:(?![ \t]["'\u2018\u201c])[^()\n]|\([^()\n]*+\))*+""",
    r"\[\[[^\[\]|\n]++(?=[^\[\]\n]*+\]\])",  # a wiki link
    r"""(?:href|src|srcset)=(?:"[^"\n]*+|'[^'\n]*+)""",
    r"<[A-Za-z][\w+.-]*+[:@][^\s<>]*+>",
    # reStructuredText, then AsciiDoc
    r"<[^<>\n]*+>`|\.\. (?:_[^:\n]++:|(?:image|figure|(?:literal)?include)::).*",
    r":(?:doc|ref):`[^`<]*+`",
    r"(?:link|xref|image|include)::?[^\s\[:]++\[",
)
_TARGET = untouched(URL[1])


def _lex(text: str, rule: Rule) -> Iterator[Piece]:
    position = 0
    front = regex(_FRONT_MATTER).match(text)
    if front and regex(_ENTRY).search(front[2]):  # With none, it is text between two rules.
        language = grammars.YAML if front[1] == "---" else formats.TOML
        yield *front.span(2), Embedded(language, _FENCE)
        position = front.end()
    rule = rule.plus("", (_TARGETS, URL[1]))
    for start, end in _references(text, position):
        yield position, start, rule
        yield start, end, _TARGET
        position = end
    yield position, len(text), rule


def _references(text: str, position: int) -> Iterator[tuple[int, int]]:
    """Markdown's link definitions and the labels that name them, which must stay alike."""
    if "]:" not in text:
        return
    labels = {label.casefold() for label in regex(_DEFINITION).findall(text)}
    for match in regex(either(_DEFINITION, _LABEL + r"(?!\()")).finditer(text, position):
        if match[1] or match[2].casefold() in labels:
            yield match.span()


TEXT = Language(partial(_lex, rule=PROSE))
MDX = Language(partial(_lex, rule=PLAIN.plus("", (r"^(?:import|export) .*", "it is code"))))
COMMIT_MESSAGE = throughout(Rule("git would drop the line as a comment", r"^#", PROSE.kept))

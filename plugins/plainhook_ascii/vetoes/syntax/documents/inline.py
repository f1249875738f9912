"""Judges the running text of one Markdown block: it must parse as before, or be escaped."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any, NamedTuple

from markdown_it import MarkdownIt, rules_inline
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from plainhook import Replacement, apply_replacements
from plainhook_ascii.vetoes.syntax.documents.blocks import new_parser
from plainhook_ascii.vetoes.syntax.documents.plain import stays_plain
from plainhook_ascii.vetoes.syntax.language import Verdict, judge_remaining, verdicts_from
from plainhook_ascii.vetoes.syntax.layout.drawings import FRAME
from plainhook_ascii.vetoes.syntax.rules import (
    CODE,
    CONTROL,
    TEMPLATE,
    TOO_LARGE,
    URL,
    Rule,
    either,
    regex,
)

RESTRUCTURES = "it would change the document's structure"
MAX_PARSES = 200  # For one block. A longer search would take the square of its length.
MAX_BLOCK_LENGTH = 250_000
MAX_PARSED_LENGTH = 2_000_000  # For all the parses of a document's running text: a few seconds.

_MATH = either(
    r"\$\$(?s:.*?)(?:\$\$|\Z)",
    r"(?<![\\$])\$(?![\s$])(?:[^$\\\n]|\\.)++(?<!\s)\$(?!\d)",
    r"\\\((?:[^\\\n]|\\(?![()]))*+\\\)|^\\\[(?s:.*?)(?:\\\]|\Z)|\\begin\{(?s:.*)",
)
# What the common extensions of Markdown add. The parser takes it all for text.
_EXTENSIONS = Rule(
    RESTRUCTURES,
    either(r"[${}]|\[\[|\[\^|^(?:::|!!|\?\?)", CONTROL),
    (
        (_MATH, "it is part of a formula"),
        (r"(?i:<(?:code|kbd|samp|tt|pre)\b(?s:.*?)(?:</(?:code|kbd|samp|tt|pre)>|\Z))", CODE),
        (r"\[\[[^\[\]|\n]++(?=[^\[\]\n]*+\]\])|\[\^[^\[\]\s]++\]|\{[#:.][^{}\n]*+\}", URL[1]),
        URL,
        TEMPLATE,
    ),
)
_MDX = _EXTENSIONS.plus(
    "", (r"\A(?:import|export) (?s:.*)|\{(?s:.*)(?:\}|\Z)|<[A-Za-z][^<>]*+", CODE)
)
_BLOCK_MARKER = r"[>#]|[-+*](?: |\Z)"


class _Shape(NamedTuple):
    elements: list[tuple[Any, ...]]
    length: int
    """How many characters a reader sees, blanks aside. One that turns into markup is missed."""


@cache
def parser(*, mdx: bool = False) -> MarkdownIt:
    """A parser that adds each stretch of running text to `env["running"]`, if that is there."""

    def text(state: StateInline, silent: bool) -> bool:
        start, found = state.pos, rules_inline.text(state, silent)
        if found and not silent and "running" in state.env:
            state.env["running"].append((state.src, start, state.pos))
        return found

    parser = new_parser(mdx=mdx)
    parser.inline.ruler.at("text", text)
    return parser


class ParseBudget:
    """How much more of one document's running text may be parsed, counted in characters."""

    def __init__(self) -> None:
        self.left = MAX_PARSED_LENGTH

    def spend(self, text: str) -> None:
        """Count one parse. Even an empty text takes as long as a hundred characters do."""
        self.left -= len(text) + 100


class Paragraph:
    """The content of a paragraph, a heading or a table's cell."""

    def __init__(
        self, kind: str, text: str, references: dict[str, Any], budget: ParseBudget, *, mdx: bool
    ) -> None:
        self._budget = budget
        self._kind, self._references, self._mdx = kind, references, mdx
        self._text = text.replace("|", "/") if kind == "cell" else text  # These were escaped.
        self._parses = 0

    def judge(self, proposed: Sequence[Replacement]) -> list[Verdict]:
        """Allow the replacements in running text that leave its elements as they are."""
        if not self._mdx and stays_plain(self._text, proposed):
            return list(proposed)
        if len(self._text) > min(self._budget.left, MAX_BLOCK_LENGTH):
            return [TOO_LARGE for _ in proposed]
        self._budget.spend(self._text)
        running = self._running_text()
        by_rule = (_MDX if self._mdx else _EXTENSIONS).judge(
            self._text, 0, len(self._text), proposed
        )
        reasons = (
            reason if any(running[start:end]) else "it is part of code, a link target or a tag"
            for (start, end, _), reason in zip(proposed, by_rule, strict=True)
        )
        return judge_remaining(verdicts_from(proposed, reasons), self._fit)

    def _running_text(self) -> bytearray:
        """For each character, whether it is running text."""
        stretches: list[tuple[str, int, int]] = []
        parser().parseInline(self._text, {"references": self._references, "running": stretches})
        running = bytearray(len(self._text))
        for source, start, end in stretches:
            # An image's description is parsed on its own.
            shift = 0
            if source != self._text:
                if (image := self._text.find(f"![{source}]")) < 0:
                    continue
                shift = image + len("![")
            running[shift + start : shift + end] = b"\1" * (end - start)
        return running

    def _fit(self, proposed: list[Replacement]) -> list[Verdict]:
        before = self._shape(self._text)
        made: dict[Replacement, Replacement] = {}

        def attempt(candidates: dict[Replacement, Replacement]) -> bool:
            trial = made | candidates
            growth = sum(_length(new) - _length(self._text[a:b]) for a, b, new in trial)
            after = self._shape(apply_replacements(self._text, sorted(trial.values())))
            if fits := after == (before.elements, before.length + growth):
                made.update(candidates)
            return fits

        def search(group: list[Replacement]) -> None:
            """Make all at once, or else each half in turn, down to one, which may be escaped."""
            if self._parses > MAX_PARSES or self._budget.left < 0:
                return
            if attempt({each: self._with_certain_escapes(each) for each in group}):
                return
            if len(group) > 1:
                search(group[: len(group) // 2])
                search(group[len(group) // 2 :])
            elif self._may_escape(group[0]):
                any(attempt({group[0]: escaped}) for escaped in _escapes(group[0]))

        # Out of its container, a lazy continuation line may start another block, or underline one.
        kinds = [element[0] for element in before.elements]
        became_heading = "heading_open" in kinds and "heading" not in self._kind
        if kinds.count("inline") == 1 and not became_heading:
            search(proposed)
        return [made.get(replacement, RESTRUCTURES) for replacement in proposed]

    def _with_certain_escapes(self, replacement: Replacement) -> Replacement:
        """Escape what is markup for certain, such as a `-` that starts a line."""
        start, end, new = replacement
        if self._mdx:
            new = new.replace("<", "\\<")
        opens_line = self._kind not in ("heading", "cell") and self._text[start - 1 : start] in "\n"
        is_marker = new and regex(_BLOCK_MARKER).match(new + self._text[end : end + 1])
        if opens_line and is_marker and self._may_escape(replacement):
            new = f"\\{new}"
        return Replacement(start, end, new)

    def _may_escape(self, replacement: Replacement) -> bool:
        """A backslash would spoil a drawing, and so a line with no word on it."""
        start, end, _ = replacement
        before = self._text[self._text.rfind("\n", 0, start) + 1 : start]
        line_end = self._text.find("\n", end)
        line = before + self._text[end : line_end if line_end >= 0 else None]
        return any(map(str.isalnum, line)) and not regex(FRAME).match(self._text, start)

    def _shape(self, text: str) -> _Shape:
        """Parse the content in the least that makes it a block of its kind."""
        self._parses += 1
        self._budget.spend(text)
        framed = {
            "item": "- " + text.replace("\n", "\n  "),
            "heading": f"# {text}",
            "cell": f"|{text}|\n|-|",
        }.get(self._kind, text)
        tokens = parser(mdx=self._mdx).parse(framed, {"references": dict(self._references)})
        elements: list[tuple[Any, ...]] = []
        length = 0
        for token in _flattened(tokens):
            if token.type != "text":
                code = token.content if token.children is None else ""
                elements.append((token.type, token.markup, token.attrs, token.meta, code))
            elif count := _length(token.content):
                length += count
                if elements[-1][0] == "link_open" or length == count:
                    elements.append(("words",))  # A link or a whole block may not become empty.
        return _Shape(elements, length)


def _flattened(tokens: Sequence[Token]) -> Iterator[Token]:
    for token in tokens:
        yield token
        yield from _flattened(token.children or ())


def _length(text: str) -> int:
    return len("".join(text.split()))


def _escapes(replacement: Replacement) -> Iterator[Replacement]:
    """With a backslash before its first punctuation, and then before all."""
    for count in (1, 0):
        escaped = regex(r"[!-/:-@\[-`{-~]").sub(r"\\\g<0>", replacement.text, count)
        if escaped != replacement.text and not escaped.startswith(("\\[", "\\(")):  # Math.
            yield replacement._replace(text=escaped)

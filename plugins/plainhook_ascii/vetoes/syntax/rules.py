r"""What may be replaced in one stretch of a file, such as a comment or a string.

Every pattern in this package is compiled by `regex`: `^` and `$` are line ends, `\w` and `\s` are
ASCII, and in a rule `\A` and `\Z` are the ends of the stretch.
"""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from typing import Literal

import attrs

from plainhook import Replacement

Kept = tuple[str, str]
"""A pattern in whose matches nothing is replaced, and the reason."""

_CONTEXT = 48  # Characters on each side of a replacement that can join it in a token.


@lru_cache(maxsize=1024)
def regex(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.ASCII | re.MULTILINE)


def either(*patterns: str) -> str:
    return "|".join(filter(None, patterns))


@attrs.frozen(eq=False, slots=False)
class Rule:
    """Allows the replacements that leave every token as it is and touch nothing that is kept."""

    reason: str
    """Why a replacement that makes, changes or removes a token is refused."""
    tokens: str = ""
    """What has a meaning here, as a pattern with no capturing group."""
    kept: tuple[Kept, ...] = ()
    place: Literal["comment", "printed", "message", "data", "text"] = "text"
    """A docstring counts as a comment. `printed`, `message` and `data` are kinds of string."""

    def plus(self, tokens: str = "", *kept: Kept) -> "Rule":
        """A stricter rule."""
        return _stricter(self, tokens, kept)

    def judge(self, text: str, start: int, end: int, proposed: Sequence[Replacement]) -> list[str]:
        """For each replacement in a stretch of text, the reason against it, or an empty string."""
        stretch = text[start:end]
        reasons = [""] * len(proposed)
        allowed = proposed
        if self.kept and self._kept.search(stretch):
            reasons = list(self._kept_reasons(stretch, start, proposed))
            allowed = [r for r, reason in zip(proposed, reasons, strict=True) if not reason]
        if not self.tokens:
            return reasons
        tokens = self._tokens.findall(stretch)
        if tokens == self._tokens.findall(applied(text, start, end, allowed)):
            return reasons
        harmless = list(self._harmless(text, start, end, allowed))
        if tokens != self._tokens.findall(applied(text, start, end, harmless)):
            harmless = []  # A token too long to see from one replacement.
        safe = set(harmless)
        return [
            reason or ("" if replacement in safe else self.reason)
            for replacement, reason in zip(proposed, reasons, strict=True)
        ]

    def _kept_reasons(
        self, stretch: str, offset: int, proposed: Sequence[Replacement]
    ) -> Iterator[str]:
        matches = self._kept.finditer(stretch)
        match = next(matches, None)
        for start, end, _ in proposed:
            while match and match.end() + offset <= start:
                match = next(matches, None)
            inside = match and match.start() + offset < end
            yield self.kept[(match.lastindex or 1) - 1][1] if match and inside else ""

    def _harmless(
        self, text: str, start: int, end: int, proposed: Sequence[Replacement]
    ) -> Iterator[Replacement]:
        """Take the replacements from the left, each beside what the earlier ones have written."""
        find, left, position = self._tokens.findall, "", start
        for run in _runs(proposed):
            low, high = run[0].start, run[-1].end
            left = (left + text[position:low])[-_CONTEXT:]
            right = text[high : min(end, high + _CONTEXT)]
            old, new = text[low:high], run[0].text * len(run)
            if find(left + old + right) == find(left + new + right):
                yield from run
                left, position = left + new, high
            else:
                position = low

    @cached_property
    def _tokens(self) -> re.Pattern[str]:
        return regex(self.tokens)

    @cached_property
    def _kept(self) -> re.Pattern[str]:
        # An empty group ends each choice, to tell which one matched.
        return regex("|".join(f"(?:{pattern})()" for pattern, _ in self.kept))


@lru_cache(maxsize=1024)
def _stricter(rule: Rule, tokens: str, kept: tuple[Kept, ...]) -> Rule:
    return Rule(rule.reason, either(tokens, rule.tokens), (*kept, *rule.kept), rule.place)


def applied(text: str, position: int, end: int, replacements: Sequence[Replacement]) -> str:
    pieces: list[str] = []
    for low, high, new in replacements:
        pieces += text[position:low], new
        position = high
    pieces.append(text[position:end])
    return "".join(pieces)


def _runs(replacements: Sequence[Replacement]) -> Iterator[list[Replacement]]:
    """Group a repeated character, so that a drawn line is converted whole or not at all."""
    run: list[Replacement] = []
    for replacement in replacements:
        if run and (run[-1].end, run[-1].text) != (replacement.start, replacement.text):
            yield run
            run = []
        run.append(replacement)
    if run:
        yield run


def untouched(reason: str) -> Rule:
    return Rule(reason, kept=((r"(?s:.+)", reason),))


def data(reason: str) -> Rule:
    """For a literal that the program reads, so that its characters matter in other strings too."""
    return attrs.evolve(untouched(reason), place="data")


CONTROL = r"[\x00-\x08\n-\x1f\x7f\x85\u2028\u2029]"
QUOTING = r"""["'`\\{}$%]"""
OPERATOR = r"[<>&|*;?#!]"
# An escape, a variable or a format field takes in the characters that follow it.
EXPANSION = either(
    r"\\(?:N\{[^}\n]{0,80}\}|x[0-9a-fA-F]*|[0-7]+|u[0-9a-fA-F]{0,4}|(?s:.))",
    r"\$(?:\w+(?:->|[\[:])?|[({@!#*?-]|[^\x00-\x7f])",
    r"%(?:\([^()\n]{0,80}\))?[-+#\d.]{0,12}[A-Za-z]",
    r"\{[^{}\s]{0,80}\}",
)

_IN_URL = r"[^\s<>\"`()\[\]\xa0\xab\xbb\u2000-\u200a\u201c\u201d\u202f\u3000]"
URL: Kept = (
    rf"(?:://|www\.|mailto:)(?:{_IN_URL}|\({_IN_URL}*+\))*(?<![\u2019\u2026.,;:!?])",
    "it is part of a link target",
)
TEMPLATE: Kept = (
    r"\{\{[^{}]*+\}\}|\{%[^{}%]*+%\}|<%[^%]*+%>|\$\{[^{}\n]*+\}",
    "it is part of a template expression",
)

CODE = "it is part of the code"
DOCTEST = "it is part of a doctest"
LAYOUT = "it would change the layout"
UNSAFE = "it could change what a program does"
DATA = data("the string is a key, pattern, path or other data")
LITERAL = data("it is part of a literal that is not a message")
PROSE = Rule("", kept=(URL,))
COMMENT = Rule("it would end or extend the comment", CONTROL, (URL,), "comment")
PRINTED = Rule(
    "it would be syntax inside the string",
    either(EXPANSION, QUOTING, CONTROL),
    (URL, TEMPLATE),
    "printed",
)
MESSAGE = Rule(
    "it would be syntax inside the string, or in a command made from it",
    either(PRINTED.tokens, OPERATOR, r"(?<= )--?[A-Za-z]"),
    PRINTED.kept,
    "message",
)
PLAIN = Rule(
    "it could be syntax in this file",
    either(r"/\*|\*/", EXPANSION, QUOTING, OPERATOR, CONTROL),
    (URL, TEMPLATE),
)
MARKUP = Rule(
    "it would be syntax in the markup",
    either(r"&#?\w*;?|<[\w/]|\]\]>|\A\s*\Z", QUOTING, OPERATOR, CONTROL),
    (URL, TEMPLATE),
)
SUBSTITUTION: Kept = (r"`[^`]*+`|\$\([^()]*+\)", "it is part of a command")
ECHOED = MESSAGE.plus(r"""[()\[\]~]|printf\s+["']?-""", SUBSTITUTION)
COMMAND = ECHOED.plus(
    "",
    (r"(?:\A|(?<=[\n|;&>]))(?![ \t@]*(?:echo\s|printf\s|#))[^\n|;&>]+", "it is part of a command"),
)

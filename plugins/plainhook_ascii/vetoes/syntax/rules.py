r"""What may be replaced in one region of a file, such as a comment or a string.

Every pattern in this package is compiled by `regex`: `^` and `$` are line ends, `\w` and `\s` are
ASCII, and in a rule `\A` and `\Z` are the ends of the region.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from typing import Literal

import attrs

from plainhook import Replacement

Protected = tuple[str, str]
"""A pattern in whose matches nothing is replaced, and the reason."""

MAX_LINE_REACH = 10_000
MAX_TOKEN_REACH = 48  # Characters on each side of a replacement that can join it in a token.


@lru_cache(maxsize=1024)
def regex(pattern: str) -> re.Pattern[str]:
    """Compile a pattern at its first use, since a file needs few of this package's patterns."""
    return re.compile(pattern, re.ASCII | re.MULTILINE)


def prefix(pattern: str, text: str) -> str:
    """What a pattern matches at the start of a text, or an empty string."""
    match = regex(pattern).match(text)
    return match[0] if match else ""


def either(*patterns: str) -> str:
    """A pattern for any of these. Empty ones are left out."""
    return "|".join(filter(None, patterns))


@attrs.frozen(eq=False, slots=False)
class Rule:
    """Allows the replacements that change no token and touch nothing protected.

    In a C comment `*/` is a token, so an asterisk operator before a slash is not replaced.
    """

    reason: str
    """Why a replacement that makes, changes or removes a token is refused."""
    tokens: str = ""
    """What has a meaning here, as a pattern with no capturing group."""
    protected: tuple[Protected, ...] = ()
    place: Literal["comment", "printed", "message", "data", "text"] = "text"
    """A docstring counts as a comment. `printed`, `message` and `data` are kinds of string."""

    def plus(self, tokens: str = "", *protected: Protected) -> "Rule":
        """A stricter rule, with more tokens and protected patterns."""
        return _stricter(self, tokens, protected)

    def judge(self, text: str, start: int, end: int, proposed: Sequence[Replacement]) -> list[str]:
        """For each replacement in a region of text, the reason against it, or an empty string."""
        region = text[start:end]
        reasons = [""] * len(proposed)
        allowed = proposed
        if self.protected and self._protected.search(region):
            reasons = list(self._protected_reasons(region, start, proposed))
            allowed = [r for r, reason in zip(proposed, reasons, strict=True) if not reason]
        if not self.tokens:
            return reasons
        tokens = self._tokens.findall(region)
        if tokens == self._tokens.findall(apply_within(text, start, end, allowed)):
            return reasons
        harmless = list(self._harmless(text, start, end, allowed))
        if tokens != self._tokens.findall(apply_within(text, start, end, harmless)):
            harmless = []  # A token too long to see from one replacement.
        safe = set(harmless)
        return [
            reason or ("" if replacement in safe else self.reason)
            for replacement, reason in zip(proposed, reasons, strict=True)
        ]

    def _protected_reasons(
        self, region: str, offset: int, proposed: Sequence[Replacement]
    ) -> Iterator[str]:
        matches = self._protected.finditer(region)
        match = next(matches, None)
        for start, end, _ in proposed:
            while match and match.end() + offset <= start:
                match = next(matches, None)
            if match and match.start() + offset < end:
                _, reason = self.protected[(match.lastindex or 1) - 1]
                yield reason
            else:
                yield ""

    def _harmless(
        self, text: str, start: int, end: int, proposed: Sequence[Replacement]
    ) -> Iterator[Replacement]:
        """The replacements that change no token nearby, each tried after the earlier ones."""
        find, left, position = self._tokens.findall, "", start
        for run in _runs(proposed):
            low, high = run[0].start, run[-1].end
            left = (left + text[position:low])[-MAX_TOKEN_REACH:]
            right = text[high : min(end, high + MAX_TOKEN_REACH)]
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
    def _protected(self) -> re.Pattern[str]:
        # An empty group ends each choice, to tell which one matched.
        return regex("|".join(f"(?:{pattern})()" for pattern, _ in self.protected))


@lru_cache(maxsize=1024)
def _stricter(rule: Rule, tokens: str, protected: tuple[Protected, ...]) -> Rule:
    return Rule(rule.reason, either(tokens, rule.tokens), (*protected, *rule.protected), rule.place)


def apply_within(text: str, position: int, end: int, replacements: Sequence[Replacement]) -> str:
    """The text from `position` to `end`, with the replacements that lie there applied."""
    pieces: list[str] = []
    for low, high, new in replacements:
        pieces += text[position:low], new
        position = high
    pieces.append(text[position:end])
    return "".join(pieces)


def by_line(
    text: str, replacements: Sequence[Replacement]
) -> Iterator[tuple[int, int, Sequence[Replacement]]]:
    """Each line that has replacements, with the line feeds at both its ends, and those.

    Of a very long line, only the part within `MAX_LINE_REACH` of the replacements is given.
    """
    first = 0
    while first < len(replacements):
        start = text.rfind("\n", 0, replacements[first].start)
        end = text.find("\n", replacements[first].end) + 1 or len(text)
        last = bisect_left(replacements, end, first + 1, key=lambda each: each.start)
        start = max(start, replacements[first].start - MAX_LINE_REACH, 0)
        end = min(end, replacements[last - 1].end + MAX_LINE_REACH)
        yield start, end, replacements[first:last]
        first = last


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


def keep_all(reason: str) -> Rule:
    """A rule that allows no replacement."""
    return Rule(reason, protected=((r"(?s:.+)", reason),))


def data(reason: str) -> Rule:
    """A rule that allows no replacement, here or of the same characters in any other string."""
    return attrs.evolve(keep_all(reason), place="data")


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
URL: Protected = (
    rf"(?:://|www\.|mailto:)(?:{_IN_URL}|\({_IN_URL}*+\))*(?<![\u2019\u2026.,;:!?])",
    "it is part of a link target",
)
TEMPLATE: Protected = (
    r"\{\{[^{}]*+\}\}|\{%[^{}%]*+%\}|<%[^%]*+%>|\$\{[^{}\n]*+\}",
    "it is part of a template expression",
)

CODE = "it is part of the code"
DOCTEST = "it is part of a doctest"
LAYOUT = "it would change the layout"
TOO_LARGE = "the file is too large to parse"
UNSAFE = "it could change what a program does"
DATA = data("the string is a key, pattern, path or other data")
LITERAL = data("it is part of a literal that is not a message")

# From the most lenient rule to the strictest.
PROSE = Rule("", protected=(URL,))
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
    PRINTED.protected,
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
SUBSTITUTION: Protected = (r"`[^`]*+`|\$\([^()]*+\)", "it is part of a command")
# In a string that is run as a command, only the words of an `echo`, `printf` or comment may change.
COMMAND = MESSAGE.plus(r"""[()\[\]~]|printf\s+["']?-""", SUBSTITUTION).plus(
    "",
    (r"(?:\A|(?<=[\n|;&>]))(?![ \t@]*(?:echo\s|printf\s|#))[^\n|;&>]+", "it is part of a command"),
)

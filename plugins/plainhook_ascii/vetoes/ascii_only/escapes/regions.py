"""How a stretch of a file can be escaped, and the two ways of finding such stretches."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, NamedTuple

import attrs

from plainhook_ascii.vetoes.syntax import parser

if TYPE_CHECKING:
    from ast_grep_py import SgNode

COMMENT = "a comment has no escapes"
CODE = "a name or other code has no escapes"
RAW = "this kind of literal has no escapes"
_TOO_LARGE = "the file is too large to parse, so nothing can be escaped safely"
_NO_PARSER = "ast-grep is not installed, so nothing can be escaped safely"
UNPARSED = "the file does not parse up to here, so nothing can be escaped safely"

AFTER_BACKSLASH = r"(?<!\\)(?:\\\\)*\\"
"""An odd number of backslashes, the last of which would join an escape's own."""


@attrs.frozen
class Style:
    """The escapes of one kind of literal."""

    escape: Callable[[str], str]
    """Gives the escape for one character."""
    not_after: str = AFTER_BACKSLASH
    """A pattern for text right after which an escape would mean something else."""
    never: str = ""
    """A pattern for characters whose escape has another value."""


class Region(NamedTuple):
    """A stretch of text with its `Style`, or with the reason why it cannot be escaped."""

    start: int
    end: int
    style: Style | str
    requoted: str = ""
    """For a literal with no escapes: the same value in quotes that take the `style`."""


Finder = Callable[[str], Iterable[Region]]
"""Gives a text's regions, an outer one before those inside it. All the rest is `CODE`."""


def utf16(character: str) -> str:
    """`\\u00e9`, or a surrogate pair for a character above U+FFFF."""
    digits = character.encode("utf-16-be").hex()
    return "".join(f"\\u{digits[at : at + 4]}" for at in range(0, len(digits), 4))


def short_or_long(character: str) -> str:
    """`\\u00e9`, or `\\U0001f680`."""
    code = ord(character)
    return f"\\u{code:04x}" if code <= 0xFFFF else f"\\U{code:08x}"


def braced(character: str) -> str:
    """`\\u{e9}`."""
    return f"\\u{{{ord(character):x}}}"


def short_or_braced(character: str) -> str:
    """`\\u00e9`, or `\\u{1f680}`."""
    return utf16(character) if ord(character) <= 0xFFFF else braced(character)


def reference(character: str) -> str:
    """`&#xe9;`."""
    return f"&#x{ord(character):x};"


class Requote(NamedTuple):
    """A literal with no escapes, written again as `text` in quotes that take the `style`."""

    text: str
    style: Style


Treatment = Style | Requote | str


def double_quoted(content: str, special: str, style: Style, prefix: str = "") -> Treatment:
    """Put a raw literal's content in double quotes, unless it has one of the `special` characters.

    PHP's `'caf?'` can move, but `'$5 caf?'` cannot, since `$` would start a variable.
    """
    if any(character in content for character in '"' + special):
        return RAW
    return Requote(f'{prefix}"{content}"', style)


def region(start: int, end: int, treatment: Treatment) -> Region:
    """The region in which a treatment holds."""
    if isinstance(treatment, Requote):
        return Region(start, end, treatment.style, treatment.text)
    return Region(start, end, treatment)


def by_grammar(
    grammar: str,
    kinds: Mapping[str, Treatment | Callable[["SgNode"], Treatment]],
    misleading: str = "[\"'`]",
) -> Finder:
    """Find regions with one of ast-grep's grammars. A key lists node kinds, parted by spaces.

    Nothing is escaped from the first parse error that holds `misleading` text: after a quote that
    the parser could not place, it may have strings inside out.
    """
    by_kind = {kind: treatment for names, treatment in kinds.items() for kind in names.split()}

    def find(text: str) -> Iterator[Region]:
        if (root := parser.parse(text, grammar)) is None:
            yield Region(0, len(text), _TOO_LARGE if parser.is_installed() else _NO_PARSER)
            return
        for node in root.find_all(any=[{"kind": kind} for kind in by_kind], regex=r"[^\x00-\x7f]"):
            treatment = by_kind[node.kind()]
            yield region(*_span(node), treatment(node) if callable(treatment) else treatment)
        if error := root.find(kind="ERROR", regex=misleading):
            yield Region(_span(error)[0], len(text), UNPARSED)

    return find


def _span(node: "SgNode") -> tuple[int, int]:
    place = node.replace("")  # `range` counts columns, which is quadratic on one long line.
    return place.start_pos, place.end_pos


def by_pattern(*choices: tuple[str, Treatment | Callable[[str], Treatment]]) -> Finder:
    """Find regions with patterns, which have no groups. At each place the first that fits wins."""
    pattern = "|".join(f"({pattern})" for pattern, _ in choices)

    def find(text: str) -> Iterator[Region]:
        for match in re.finditer(pattern, text):
            if not match[0].isascii():
                _, treatment = choices[(match.lastindex or 0) - 1]
                yield region(
                    *match.span(), treatment(match[0]) if callable(treatment) else treatment
                )

    return find


def shifted(regions: Iterable[Region], offset: int) -> Iterator[Region]:
    """The regions of an embedded text, at their positions in the file around it."""
    return (each._replace(start=each.start + offset, end=each.end + offset) for each in regions)

"""Pattern replacements that plugins contribute."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import Literal, get_args

import attrs

from plainhook._text.replacements import Replacement, apply_replacements
from plainhook._text.table import CHUNK_LENGTH

Surface = Literal["transcript", "result", "display", "file"]
SURFACES: frozenset[Surface] = frozenset(get_args(Surface))

MAX_SEARCHED_TRIGGERS = 16  # With more, one visit to each line is quicker than a search for each.

_LINE = re.compile(r"[^\r\n]+")
_ASCII_BYTES = bytes(range(128))


def _surfaces(names: Iterable[Surface]) -> frozenset[Surface]:
    surfaces = frozenset(names)
    if not surfaces <= SURFACES:
        raise ValueError(f"surfaces must be a collection out of {sorted(SURFACES)}, not {names!r}")
    return surfaces


@attrs.frozen
class RewritePass:
    """A pattern and its replacement, as in `re.sub`, applied to each line without its line end.

    So the host knows where each replacement falls, and can veto, restore and stream it.
    """

    name: str
    pattern: str | re.Pattern[str]
    replacement: str | Callable[[re.Match[str]], str]
    surfaces: frozenset[Surface] = attrs.field(
        default=SURFACES - {"file"}, converter=_surfaces, kw_only=True
    )
    before_tables: bool = attrs.field(default=False, kw_only=True)
    skip_ascii: bool = attrs.field(default=False, kw_only=True)
    """Set it if the pattern cannot match pure ASCII, which then needs no scan."""
    trigger: Callable[[str], bool] | None = attrs.field(default=None, kw_only=True)
    """Says of a non-ASCII character whether the pass is about it.

    The pass then runs only on the lines that hold such a character, and its pattern is not even
    compiled until there is one.
    """
    trigger_context: str = attrs.field(default="", kw_only=True)
    """A pattern that must match just after a trigger for it to count, such as `(?! )`."""

    def __attrs_post_init__(self) -> None:
        if not self.trigger:
            re.compile(self.pattern)  # A bad pattern is an error at once.


def non_ascii_characters(text: str) -> set[str]:
    """The distinct non-ASCII characters of a text, found many times faster than by a pattern."""
    if text.isascii():
        return set()
    found: set[str] = set()
    for start in range(0, len(text), CHUNK_LENGTH):
        encoded = text[start : start + CHUNK_LENGTH].encode(errors="surrogatepass")
        found.update(encoded.translate(None, _ASCII_BYTES).decode(errors="surrogatepass"))
    return found


def pass_replacements(
    step: RewritePass, text: str, present: set[str], kept: frozenset[str]
) -> Iterator[Replacement]:
    """What a pass would change, without the matches that hold a `kept` character.

    `present` has the text's non-ASCII characters.
    """
    pattern = None
    for line in _lines_for(step, text, present):
        pattern = pattern or re.compile(step.pattern)
        for match in pattern.finditer(line[0]):
            if kept.isdisjoint(match[0]) and (new := _expand(step, match)) != match[0]:
                yield Replacement(line.start() + match.start(), line.start() + match.end(), new)


def apply_pass(step: RewritePass, text: str, present: set[str], kept: frozenset[str]) -> str:
    """The text with the `pass_replacements` made."""
    if step.trigger or any(character in text for character in kept):
        return apply_replacements(text, pass_replacements(step, text, present, kept))
    # A pass with no trigger may match every character, for which `sub` is much quicker.
    substitute = re.compile(step.pattern).sub
    lines = _lines_for(step, text, present)
    rewritten = (Replacement(*line.span(), substitute(step.replacement, line[0])) for line in lines)
    return apply_replacements(text, rewritten)


def _lines_for(step: RewritePass, text: str, present: set[str]) -> Iterable[re.Match[str]]:
    """The lines that a pass could change, in order."""
    if not step.trigger and not step.skip_ascii:
        return _LINE.finditer(text)
    triggers = [each for each in filter(step.trigger, present) if not each.isascii()]
    if len(triggers) > MAX_SEARCHED_TRIGGERS:
        return (line for line in _LINE.finditer(text) if not line[0].isascii())
    spans = set()
    for character in triggers:
        counts, at = re.compile(step.trigger_context).match, 0
        while at := text.find(character, at) + 1:
            if counts(text, at):
                start, at = line_span(text, at - 1, at - 1)
                spans.add((start, at))
    return (line for start, end in sorted(spans) for line in _LINE.finditer(text, start, end))


def line_span(text: str, start: int, end: int) -> tuple[int, int]:
    """A span, widened to whole lines without the last line feed."""
    line_end = text.find("\n", end)
    return text.rfind("\n", 0, start) + 1, len(text) if line_end < 0 else line_end


def _expand(step: RewritePass, match: re.Match[str]) -> str:
    if callable(step.replacement):
        return step.replacement(match)
    return match.expand(step.replacement) if "\\" in step.replacement else step.replacement

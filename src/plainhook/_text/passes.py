"""Pattern replacements that plugins contribute."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import Literal, get_args

import attrs

from plainhook._text.replacements import Replacement, apply_replacements

Surface = Literal["transcript", "result", "display", "file"]
SURFACES: frozenset[Surface] = frozenset(get_args(Surface))

_LINE = re.compile(r"[^\r\n]+")


def _compile(pattern: str | re.Pattern[str]) -> re.Pattern[str]:
    return re.compile(pattern)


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
    pattern: re.Pattern[str] = attrs.field(converter=_compile)
    replacement: str | Callable[[re.Match[str]], str]
    surfaces: frozenset[Surface] = attrs.field(
        default=SURFACES - {"file"}, converter=_surfaces, kw_only=True
    )
    before_tables: bool = attrs.field(default=False, kw_only=True)
    skip_ascii: bool = attrs.field(default=False, kw_only=True)
    """Set it if the pattern cannot match pure ASCII, which then needs no scan."""


def apply_pass(step: RewritePass, text: str, kept: frozenset[str]) -> str:
    """Apply a pass to a text, sparing the matches that hold a `kept` character."""
    if step.skip_ascii and text.isascii():
        return text
    if any(character in text for character in kept):
        return apply_replacements(text, pass_replacements(step, text, kept))

    def rewrite(line: re.Match[str]) -> str:
        if step.skip_ascii and line[0].isascii():
            return line[0]
        return step.pattern.sub(step.replacement, line[0])

    return _LINE.sub(rewrite, text)


def pass_replacements(step: RewritePass, text: str, kept: frozenset[str]) -> Iterator[Replacement]:
    """What a pass would change, less the matches that hold a `kept` character."""
    for line in _LINE.finditer(text):
        if step.skip_ascii and line[0].isascii():
            continue
        for match in step.pattern.finditer(line[0]):
            if kept.isdisjoint(match[0]) and (new := _expand(step, match)) != match[0]:
                yield Replacement(line.start() + match.start(), line.start() + match.end(), new)


def _expand(step: RewritePass, match: re.Match[str]) -> str:
    if callable(step.replacement):
        return step.replacement(match)
    return match.expand(step.replacement) if "\\" in step.replacement else step.replacement

"""Values that keep their meaning, laid over the vendored table: `!=`, `->`, `[OK]`."""

import re
import unicodedata
from collections.abc import Callable
from functools import partial

from plainhook import Context, RewritePass, Surface, hookimpl
from plainhook_ascii.tables.anyascii import category
from plainhook_ascii.tables.readable import emoji, signs, spacing, values

_EVERYWHERE: tuple[Surface, ...] = ("transcript", "result", "display", "file")
_DASHES = "\N{EM DASH}\N{HORIZONTAL BAR}"
_UNSPACED = "(?<! .(?= ))"  # The character just read does not have a space on both sides.
_LABELLED = f"[{values.LABELLED}]"
_LABEL = rf"\[(?P<boxed>{_LABELLED})\](?![(\[])|{_LABELLED}(?=\(|:\s*+\S{{1,200}}+\s*$)"


_pass = partial(RewritePass, surfaces=_EVERYWHERE)


def _early(
    name: str,
    pattern: str,
    replace: Callable[[re.Match[str]], str],
    triggers: str,
    context: str = "",
) -> RewritePass:
    """A pass before the tables, for the lines that hold one of the `triggers`."""
    trigger = frozenset(triggers).__contains__
    return _pass(
        name, pattern, replace, before_tables=True, trigger=trigger, trigger_context=context
    )


class Readable:
    """Improves the values of the categories that earlier plugins have contributed."""

    order = 160
    project_options = True

    def __init__(self, context: Context) -> None:
        self._context = context
        self._categories: set[str] = set()
        self._table: dict[str, str | None] = {}
        self._spared: set[str] = set()
        """The characters that get no value, and so keep their selectors and strokes."""

    @hookimpl
    def register_substitutions(self) -> dict[str, str | None]:
        """Our values for each category whose characters are in the table so far."""
        for name in values.CATEGORIES:
            if category(name).keys() <= self._context.substitutions.keys():
                self._categories.add(name)
                self._table |= values.of(name)
            else:
                self._spared |= values.of(name).keys()
        self._spared |= {character for character, value in self._table.items() if value is None}
        return self._table

    @hookimpl
    def register_passes(self) -> list[RewritePass]:
        """Passes for the characters whose value depends on their neighbours."""
        lettered = "".join(c for c, value in self._table.items() if value and value[0].isalpha())
        spaced, stroke = _DASHES + lettered, values.STROKE
        passes = [
            _early("sequences", emoji.SEQUENCE, self._shorten_sequence, emoji.EXTENDERS),
            _early("strokes", f"([^{stroke}]?){stroke}+", self._join_stroke, stroke),
            _early("signs", signs.PATTERN, self._read_sign, signs.CHARACTERS),
            _early("spacing", f"([{spaced}])\\1*", self._set_apart, spaced, _UNSPACED),
            _early("labels", _LABEL, self._fit_label, values.LABELLED),
        ]
        if "emojis" in self._categories:
            # After the tables, so that whatever any of them gives a value is no decoration.
            kept = "".join(c for c, value in self._context.substitutions.items() if value == c)
            symbols = "".join(c for c, value in values.of("emojis").items() if value is None)
            run = emoji.decoration(kept, symbols)
            passes.append(_pass("decoration", run, emoji.remove, trigger=emoji.may_be_picture))
        return passes

    def _shorten_sequence(self, match: re.Match[str]) -> str:
        """Drop the selectors, skin tones and joined parts that would outlive their character."""
        base, substitutions = match["base"], self._context.substitutions
        if base in substitutions:
            return base
        if not match["picture"]:
            return base if "emojis" in self._categories and base not in self._spared else match[0]
        first, *joined = match[0].split(emoji.JOINER)
        return emoji.JOINER.join([first, *(p for p in joined if p[0] not in substitutions)])

    def _join_stroke(self, match: re.Match[str]) -> str:
        """Decomposed text writes "not equal" as `=` and a combining stroke, which becomes `!=`."""
        base, substitutions = match[1], self._context.substitutions
        if (negation := unicodedata.normalize("NFC", match[0][:2])) in substitutions:
            return negation
        is_letter = base.isalnum() and base not in substitutions
        if is_letter or base in self._spared or "math" not in self._categories:
            return match[0]
        # Even a stray stroke gets a value: a removal could bring it up against a relation.
        return f"!{base}" if base in substitutions else f"{base}!"

    def _fit_label(self, match: re.Match[str]) -> str:
        """In Markdown `[OK](x)` is a link, and `[OK]: x` is not shown. `[[OK]]` is just ugly."""
        if not self._context.substitutions.get(match["boxed"] or match[0], "").startswith("["):
            return match[0]
        return match["boxed"] or f"{match[0]} "

    def _has_our_value(self, character: str) -> bool:
        """False if the character's category is off, or a later plugin gave it another value."""
        ours = self._table.get(character, "")
        return ours != "" and self._context.substitutions.get(character) == ours

    def _read_sign(self, match: re.Match[str]) -> str:
        return signs.value_in_place(match) if self._has_our_value(match[0][0]) else match[0]

    def _set_apart(self, match: re.Match[str]) -> str:
        """Put spaces around a character whose value would run into the words beside it."""
        character, line, start, end = match[1], match.string, match.start(), match.end()
        if character in signs.TIGHT + values.LIGATURES or not self._has_our_value(character):
            return match[0]
        before, after = line[start - 1 : start], line[end : end + 1]
        left, right = spacing.word_ends_at(line, start), spacing.word_starts_at(line, end)
        if character in _DASHES:
            is_range = (before + after).isdigit()
            return f" {character} " if left and right and not is_range else match[0]
        if self._table[character] not in values.OPERATOR_WORDS:
            left, right = before.isalnum(), after.isalnum()
        return (" " if left else "") + match[0] + (" " if right else "")

"""Values that keep their meaning, laid over the vendored table: `!=`, `->`, `[OK]`."""

import re
import unicodedata

from plainhook import Context, RewritePass, Surface, hookimpl
from plainhook_ascii.anyascii import category
from plainhook_ascii.map import user_table
from plainhook_ascii.readable import emoji, spacing, values

_EVERYWHERE: tuple[Surface, ...] = ("transcript", "result", "display", "file")
_LABELLED = f"[{values.LABELLED}]"
_LABEL = rf"\[(?P<boxed>{_LABELLED})\](?![(\[])|{_LABELLED}(?=\(|:\s*+\S{{1,200}}+\s*$)"


class Readable:
    order = 160
    project_options = True

    def __init__(self, context: Context) -> None:
        self._context = context
        self._table: dict[str, str] = {}
        self._spared: set[str] = set()
        for name in values.CATEGORIES:
            if self._is_on(name):
                self._table |= values.of(name)
            else:
                self._spared |= {*category(name), *values.of(name)}

    @hookimpl
    def register_substitutions(self) -> dict[str, str]:
        return self._table

    @hookimpl
    def register_passes(self) -> list[RewritePass]:
        early = [
            ("sequences", emoji.SEQUENCE, self._shorten_sequence),
            ("strokes", f"([^{values.STROKE}]?){values.STROKE}+", self._join_stroke),
            ("spacing", f"([{''.join(values.SET_APART)}])\\1*", self._set_apart),
            ("labels", _LABEL, self._fit_label),
        ]
        passes = [
            RewritePass(*each, surfaces=_EVERYWHERE, before_tables=True, skip_ascii=True)
            for each in early
        ]
        if self._is_on("emojis"):
            # After the tables, so that whatever any of them gives a value is no decoration.
            table = user_table(self._context.options_of("map") or {})
            run = emoji.decoration(kept="".join(key for key in table if table[key] == key))
            passes.append(
                RewritePass("decoration", run, emoji.remove, surfaces=_EVERYWHERE, skip_ascii=True)
            )
        return passes

    def _is_on(self, plugin: str) -> bool:
        return self._context.options_of(plugin) is not None

    def _shorten_sequence(self, match: re.Match[str]) -> str:
        """Drop the selectors, skin tones and joined parts that would outlive their character."""
        base, substitutions = match["base"], self._context.substitutions
        if base in substitutions:
            return base
        if not match["picture"]:
            return base if self._is_on("emojis") and base not in self._spared else match[0]
        first, *joined = match[0].split(emoji.JOINER)
        return emoji.JOINER.join([first, *(p for p in joined if p[0] not in substitutions)])

    def _join_stroke(self, match: re.Match[str]) -> str:
        """Decomposed text spells a negation as the plain relation and a combining stroke."""
        base, substitutions = match[1], self._context.substitutions
        if (negation := unicodedata.normalize("NFC", match[0][:2])) in substitutions:
            return negation
        is_letter = base.isalnum() and base not in substitutions
        if is_letter or base in self._spared or not self._is_on("math"):
            return match[0]
        # Even a stray stroke is spelt out: a removal could bring it up against a relation.
        return f"!{base}" if base in substitutions else f"{base}!"

    def _fit_label(self, match: re.Match[str]) -> str:
        """In Markdown `[OK](x)` is a link, and `[OK]: x` is not shown. `[[OK]]` is just ugly."""
        if not self._context.substitutions.get(match["boxed"] or match[0], "").startswith("["):
            return match[0]
        return match["boxed"] or f"{match[0]} "

    def _set_apart(self, match: re.Match[str]) -> str:
        """Put spaces around a character whose value would run into the words beside it."""
        character, line = match[1], match.string
        if self._context.substitutions.get(character) != values.SET_APART[character]:
            return match[0]
        left = spacing.word_ends_at(line, match.start())
        right = spacing.word_starts_at(line, match.end())
        if character not in values.DASHES:
            return " " * left + match[0] + " " * right
        if not (left and right) or (line[match.start() - 1] + line[match.end()]).isdigit():
            return match[0]
        return f" {character} "

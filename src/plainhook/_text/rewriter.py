"""The whole rewrite of a text: early passes, the table, then the other passes."""

from collections.abc import Mapping, Sequence

from plainhook._faults import report_fault
from plainhook._text.passes import SURFACES, RewritePass, Surface, apply_pass, pass_replacements
from plainhook._text.replacements import Replacement, apply_replacements, compose
from plainhook._text.table import Table

_BOM = "\ufeff"


class Rewriter:
    """Built once from the plugins' tables, and from their passes with each plugin's name."""

    def __init__(
        self, substitutions: Mapping[str, str], passes: Sequence[tuple[str, RewritePass]]
    ) -> None:
        self._kept = frozenset(key for key, value in substitutions.items() if key == value)
        table = Table(substitutions)
        self._steps: dict[str, list[tuple[str, RewritePass | Table]]] = {}
        for surface in SURFACES:
            here = [(plugin, step) for plugin, step in passes if surface in step.surfaces]
            early = [entry for entry in here if entry[1].before_tables]
            late = [entry for entry in here if not entry[1].before_tables]
            self._steps[surface] = [*early, ("", table), *late]

    def rewrite(self, text: str, surface: Surface) -> str:
        """Send text through the tables and a surface's passes. A pass that fails is skipped."""
        if surface == "file" and text.startswith(_BOM):
            return apply_replacements(text, self.replacements(text, surface))
        for plugin, step in self._steps_on(surface):
            if isinstance(step, Table):
                text = step.apply(text)
                continue
            try:
                text = apply_pass(step, text, self._kept)
            except BaseException as error:
                report_fault(plugin, f"in its pass {step.name!r}", error)
        return text

    def replacements(self, text: str, surface: Surface) -> list[Replacement]:
        """What `rewrite` does, as ordered replacements at positions in `text`."""
        if surface == "file" and text.startswith(_BOM):  # It is not text, so no plugin sees it.
            found = self._replacements(text[1:], surface)
            return [Replacement(start + 1, end + 1, new) for start, end, new in found]
        return self._replacements(text, surface)

    def _replacements(self, text: str, surface: Surface) -> list[Replacement]:
        composed: list[Replacement] = []
        current = text
        for plugin, step in self._steps_on(surface):
            if isinstance(step, Table):
                found = list(step.replacements(current))
                rewritten = step.apply(current)
            else:
                try:
                    found = list(pass_replacements(step, current, self._kept))
                    rewritten = apply_replacements(current, found)
                except BaseException as error:
                    report_fault(plugin, f"in its pass {step.name!r}", error)
                    continue
            composed, current = compose(composed, current, found), rewritten
        return composed

    def _steps_on(self, surface: Surface) -> list[tuple[str, RewritePass | Table]]:
        if surface not in self._steps:
            raise ValueError(f"unknown surface {surface!r}; use one of {sorted(SURFACES)}")
        return self._steps[surface]

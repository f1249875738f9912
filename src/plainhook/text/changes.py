"""The path of every change to a file: propose replacements, let plugins veto, apply the rest."""

from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import Path

import attrs

from plainhook import faults
from plainhook.text.notes import Note
from plainhook.text.replacements import Replacement, apply_replacements


@attrs.frozen
class FileChange:
    """A file's whole text before and after a change. A new file's `before` is empty."""

    path: Path = attrs.field(converter=Path)
    before: str
    after: str


@attrs.frozen
class Veto:
    """A replacement that must not be made, who said so, and why."""

    replacement: Replacement
    plugin: str
    reason: str


@attrs.define
class FileReview:
    """A change, and the replacements in its `after` text that nobody has vetoed so far."""

    change: FileChange
    replacements: list[Replacement]
    vetoes: list[Veto] = attrs.field(factory=list)
    _reviewer: str = attrs.field(default="", init=False)

    def veto(self, replacements: Iterable[Replacement], reason: str) -> None:
        """Withdraw replacements. Give all that share a reason at once: each call costs a scan."""
        if vetoed := set(replacements):
            self.vetoes += [
                Veto(r, self._reviewer, reason) for r in self.replacements if r in vetoed
            ]
            self.replacements = [r for r in self.replacements if r not in vetoed]

    def consult(self, plugin: str, hook: Callable[["FileReview"], object]) -> None:
        """Let a plugin veto. If it fails, nothing is substituted."""
        self._reviewer = plugin
        try:
            hook(self)
        except BaseException as error:
            faults.report(plugin, f"in reviewing {self.change.path}", error)
            self.veto(self.replacements, f"the {plugin} check failed")

    @property
    def text(self) -> str:
        """The file's text with the remaining replacements applied."""
        return apply_replacements(self.change.after, self.replacements)

    @property
    def notes(self) -> list[Note]:
        """What was substituted and what was left, counted by kind."""
        path, after = str(self.change.path), self.change.after
        made = Counter((after[start:end], new) for start, end, new in self.replacements)
        left = Counter(
            (after[v.replacement.start : v.replacement.end], v.reason) for v in self.vetoes
        )
        return [
            *(Note(path, "substituted", old, new, count) for (old, new), count in made.items()),
            *(Note(path, "left", old, "", count, why) for (old, why), count in left.items()),
        ]

"""The path of every change to a file: propose replacements, let plugins veto, apply the rest."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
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
    editable: tuple[tuple[int, int], ...] | None = attrs.field(default=None, kw_only=True)
    """The only spans of `after` that may be substituted, in order. None stands for all of it."""
    repeated: bool = attrs.field(default=False, kw_only=True)
    """Whether the spans are copies of one text, so that a veto in one holds for all."""
    fragment: bool = attrs.field(default=False, kw_only=True)
    """Whether `after` is a piece from an unknown place in the file, which no grammar can judge."""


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

    def __attrs_post_init__(self) -> None:
        change = self.change
        if change.editable is not None:
            places = [_within_span(change, r) for r in self.replacements]
            counts, needed = Counter(places), len(change.editable) if change.repeated else 1
            self.replacements = [
                replacement
                for replacement, place in zip(self.replacements, places, strict=True)
                if place and counts[place] >= needed
            ]

    def veto(self, replacements: Iterable[Replacement], reason: str) -> None:
        """Withdraw replacements. Give all that share a reason at once: each call costs a scan."""
        if not (vetoed := set(replacements)):
            return
        if self.change.repeated:
            places = {_within_span(self.change, r) for r in vetoed}
            vetoed = {r for r in self.replacements if _within_span(self.change, r) in places}
        self.vetoes += [Veto(r, self._reviewer, reason) for r in self.replacements if r in vetoed]
        self.replacements = [r for r in self.replacements if r not in vetoed]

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


def settle(review: FileReview, hooks: Mapping[str, Callable[[FileReview], object]]) -> None:
    """Consult the plugins in order, until each has accepted the very set that is left.

    One may allow two quotes only as a pair, which a later veto would otherwise split.
    """
    accepted: dict[str, int] = {}
    while review.replacements and any(accepted.get(p) != len(review.vetoes) for p in hooks):
        for plugin, hook in hooks.items():
            if review.replacements and accepted.get(plugin) != (seen := len(review.vetoes)):
                _consult(review, plugin, hook)
                # A veto that spreads to the copies withdraws more than the plugin meant.
                accepted[plugin] = seen if review.change.repeated else len(review.vetoes)


def _consult(review: FileReview, plugin: str, hook: Callable[[FileReview], object]) -> None:
    """Let a plugin veto. If it fails, nothing is substituted."""
    review._reviewer = plugin
    try:
        hook(review)
    except BaseException as error:
        faults.report(plugin, f"in reviewing {review.change.path}", error)
        review.veto(review.replacements, f"the {plugin} check failed")


def _within_span(change: FileChange, replacement: Replacement) -> Replacement | None:
    """A replacement as counted from the start of its editable span, if it lies in one."""
    if change.editable is None:
        return replacement
    start, end, text = replacement
    index = bisect_right(change.editable, (start, len(change.after))) - 1
    if index < 0 or end > change.editable[index][1]:
        return None
    origin = change.editable[index][0]
    return Replacement(start - origin, end - origin, text)

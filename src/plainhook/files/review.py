"""The path of every change to a file: propose replacements, let plugins veto, apply the rest."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

import attrs

from plainhook._plugins import faults
from plainhook._text.replacements import Replacement, apply_replacements
from plainhook.files.notes import Note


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
    existing: bool = attrs.field(default=False, kw_only=True)
    """Whether the text is already in the project, as for `check` and `fix`, and not a model's."""
    safe_only: bool = attrs.field(default=False, kw_only=True)
    """Whether to withhold what could change a program or a link, as `fix` does by default."""


@attrs.frozen
class Veto:
    """A replacement that must not be made, who said so, and why."""

    replacement: Replacement
    plugin: str
    reason: str
    quiet: bool = False
    """Whether the text is the user's own, so that the model need not hear that it was left."""


@attrs.define
class FileReview:
    """A change, and the replacements in its `after` text that nobody has vetoed so far."""

    change: FileChange
    replacements: list[Replacement]
    vetoes: list[Veto] = attrs.field(factory=list)
    expected: set[int] = attrs.field(factory=set, init=False)
    """Where those replacements start that the same words got in an earlier file.

    A message and the test that compares it must stay equal. So allow these even in a string that
    is compared, and veto them only if they would break the file.
    """
    remarks: list[Note] = attrs.field(factory=list, init=False)
    """What else the model should hear. Add to it in `file_change_reviewed`."""
    _reviewer: str = attrs.field(default="", init=False)
    _revision: int = attrs.field(default=0, init=False)
    _overruled: bool = attrs.field(default=False, init=False)
    """Whether more was withdrawn than the plugin being consulted meant, so it must look again."""
    _as_proposed: dict[Replacement, Replacement] = attrs.field(factory=dict, init=False)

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

    def veto(
        self, replacements: Iterable[Replacement], reason: str, *, quiet: bool = False
    ) -> None:
        """Withdraw replacements. Give all that share a reason at once: each call costs a scan.

        A `quiet` veto makes no note. It is for text that is the user's own.
        """
        if not (vetoed := set(replacements)):
            return
        if self.change.repeated:
            places = {_within_span(self.change, r) for r in vetoed}
            vetoed = {r for r in self.replacements if _within_span(self.change, r) in places}
            self._overruled = True
        self.vetoes += [
            Veto(self.as_proposed(r), self._reviewer, reason, quiet)
            for r in self.replacements
            if r in vetoed
        ]
        self.replacements = [r for r in self.replacements if r not in vetoed]
        self._revision += 1

    def adjust(self, adjusted: Mapping[Replacement, Replacement], reason: str) -> None:
        """Swap replacements for others that suit their place, such as `\\-` for `-` in Markdown.

        A new one may also take in text beside the old one, such as a table cell's padding. One
        that cannot be swapped is vetoed for `reason`: it was adjusted before, it would overlap
        another or leave the editable text, or it is one of several copies.
        """
        refused, end = [], 0
        limits = [*(r.start for r in self.replacements[1:]), len(self.change.after)]
        for index, old in enumerate(self.replacements):
            if (new := adjusted.get(old, old)) != old:
                fits = end <= new.start <= old.start and old.end <= new.end <= limits[index]
                is_free = not self.change.repeated and old not in self._as_proposed
                if fits and is_free and _within_span(self.change, new):
                    self.replacements[index], self._as_proposed[new] = new, old
                    self._revision += 1
                else:
                    refused.append(old)
            end = self.replacements[index].end
        self.veto(refused, reason)
        self._overruled |= bool(refused)

    def as_proposed(self, replacement: Replacement) -> Replacement:
        """A replacement as it was before any adjustment."""
        return self._as_proposed.get(replacement, replacement)

    @property
    def text(self) -> str:
        """The file's text with the remaining replacements applied."""
        return apply_replacements(self.change.after, self.replacements)

    @property
    def notes(self) -> list[Note]:
        """What was substituted and what was left, counted by kind."""
        path, after = str(self.change.path), self.change.after
        proposed = (self.as_proposed(r) for r in self.replacements)
        made = Counter((after[start:end], new) for start, end, new in proposed)
        left = Counter(
            (after[veto.replacement.start : veto.replacement.end], veto.reason)
            for veto in self.vetoes
            if not veto.quiet
        )
        return [
            *(Note(path, "substituted", old, new, count) for (old, new), count in made.items()),
            *(Note(path, "left", old, "", count, why) for (old, why), count in left.items()),
            *self.remarks,
        ]


def run_vetoes(review: FileReview, hooks: Mapping[str, Callable[[FileReview], object]]) -> None:
    """Consult the plugins in order, until each has accepted the very set that is left.

    One may allow two quotes only as a pair, which a later veto would otherwise split.
    """
    accepted: dict[str, int] = {}
    while review.replacements and any(accepted.get(p) != review._revision for p in hooks):
        for plugin, hook in hooks.items():
            if review.replacements and accepted.get(plugin) != (revision := review._revision):
                review._overruled = False
                _consult(review, plugin, hook)
                accepted[plugin] = revision if review._overruled else review._revision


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

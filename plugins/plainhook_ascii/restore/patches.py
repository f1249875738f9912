"""Gives the lines of a patch's `Update File` section the file's own characters."""

from collections.abc import Sequence
from functools import cache, cached_property

from plainhook import Refused, Rewrite, apply_replacements
from plainhook.files import (
    Hunk,
    LineFinder,
    PatchLine,
    Section,
    file_lines,
    join_lines,
    mostly_crlf,
)
from plainhook_ascii.restore.restorer import Restorer


class SectionRestorer:
    """Restores a section's context and removed lines, and what its added lines repeat of them."""

    def __init__(self, restorer: Restorer, section: Section, text: str) -> None:
        self._restorer, self._section = restorer, section
        self._lines = file_lines(text)
        self._ending = "\r" if mostly_crlf(text) else ""
        self._exact = LineFinder(self._lines, tolerances=1)
        self._quoted = join_lines(line for hunk in section.hunks for line in hunk.old)
        self._finder_under = cache(
            lambda rewrite: LineFinder(_rewrite_lines(self._lines, rewrite), tolerances=3)
        )

    def restore(self) -> None:
        """Change the section in place. At a hunk that fits nowhere, leave the rest to the tool."""
        first = 0
        changed: list[tuple[Hunk, Rewrite]] = []
        for hunk in self._section.hunks:
            if hunk.anchor:
                places, _ = self._find([hunk.anchor], first, at_end=False)
                if not places:
                    return
                if hunk.anchor.text.strip() != self._lines[places[0]].strip():
                    hunk.anchor.text = self._lines[places[0]]
                first = places[0] + 1
            if not hunk.old:
                continue
            for reading in hunk.readings():
                places, rewrite = self._find(reading.old, first, hunk.at_end)
                if places:
                    break
            else:
                return
            self._refuse_a_guess(reading, places)
            first = places[0] + len(reading.old)
            if rewrite and self._restore_old(reading, self._lines[places[0] : first]):
                changed.append((reading, rewrite))
        if changed:
            self._restore_added([hunk for hunk, _ in changed], rewrite=changed[0][1])

    @cached_property
    def _rewrites(self) -> list[Rewrite]:
        anchors = join_lines(hunk.anchor for hunk in self._section.hunks if hunk.anchor)
        return list(self._restorer.rewrites.for_quote(anchors + self._quoted))

    def _find(
        self, lines: list[PatchLine], first: int, at_end: bool
    ) -> tuple[list[int], Rewrite | None]:
        """Where lines fit, and under which rewrite. With no rewrite, they match as they are."""
        wanted = [line.text for line in lines]
        exact = self._exact.find(wanted, first, at_end)
        if exact and self._restorer.rewrites.is_literal("\n".join(wanted)):
            return exact, None
        for rewrite in self._rewrites:
            finder = self._finder_under(rewrite)
            if places := finder.find(_rewrite_lines(wanted, rewrite), first, at_end, limit=None):
                return places, rewrite
        return [], None

    def _refuse_a_guess(self, hunk: Hunk, places: list[int]) -> None:
        """A hunk takes the first place that fits. Among look-alikes that needs an anchor."""
        wanted = [line.text.strip() for line in hunk.old]
        found = (_stripped(self._lines[at : at + len(wanted)]) for at in places)
        if len(places) > 1 and not hunk.anchor and any(lines != wanted for lines in found):
            raise Refused(
                f"A hunk fits {len(places)} places in {self._restorer.path.name}, whose "
                "characters differ from it only in looks. Add more context lines or an @@ line to "
                "make it unique:\n" + "\n".join(wanted[:3])
            )

    def _restore_old(self, hunk: Hunk, real: list[str]) -> bool:
        """Make the hunk quote the `real` lines, and return whether that changed it."""
        quoted = [line.text for line in hunk.old]
        differs_in_spaces = _stripped(quoted) == _stripped(real) and all(map(str.isascii, real))
        if quoted == real or differs_in_spaces:
            return False
        for line, text in zip(hunk.old, real, strict=True):
            line.mark, line.text = line.mark or " ", text
        for line in hunk.lines:
            line.end = self._ending or line.end
        return True

    def _restore_added(self, hunks: list[Hunk], rewrite: Rewrite) -> None:
        """Restore all the hunks at once, since a line may move from one to another."""
        new = [line for hunk in hunks for line in hunk.new]
        real = join_lines(line for hunk in hunks for line in hunk.old)

        def set_added_lines(text: str) -> None:
            for line, restored in zip(new, text.split("\n")[:-1], strict=True):
                if line.mark == "+":
                    line.text = restored

        def whole_file(text: str) -> str:
            set_added_lines(text)
            return join_lines(self._section.apply(self._lines) or [])

        sent = join_lines(new)
        set_added_lines(self._restorer.restore(real, sent, rewrite, whole_file, self._quoted))


def _stripped(lines: Sequence[str]) -> list[str]:
    return [line.strip() for line in lines]


def _rewrite_lines(lines: list[str], rewrite: Rewrite) -> list[str]:
    text = "\n".join(lines)
    # A pass that breaks a line must not shift the numbers of the later lines.
    unbroken = (
        each._replace(text=each.text.replace("\n", " ")) if "\n" in each.text else each
        for each in rewrite(text)
    )
    return apply_replacements(text, unbroken).split("\n")

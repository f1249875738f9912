"""Spells a patch's context and removed lines as the file does, and what its added lines repeat."""

from collections.abc import Sequence
from functools import cached_property, partial

from plainhook import Refused, Rewrite, apply_replacements
from plainhook_ascii import _patch_text as patch_text
from plainhook_ascii._patch_text import Finder, Hunk, Line, Section, file_lines, joined, texts
from plainhook_ascii._text_files import mostly_crlf
from plainhook_ascii.restore.carry import Carrier


class Update:
    """One `Update File` section, and the text that it is to be applied to."""

    def __init__(self, carrier: Carrier, section: Section, text: str) -> None:
        self._carrier, self._section = carrier, section
        self._lines = file_lines(text)
        self._ending = "\r" * mostly_crlf(text)
        self._exact = Finder(self._lines, tolerances=1)
        self._quoted = joined([line for hunk in section.hunks for line in hunk.old])

    def restore(self) -> None:
        first, changed = 0, []
        for hunk in self._section.hunks:
            if hunk.anchor:
                if not (found := self._find([hunk.anchor.text], first, False)):
                    return
                first = found[0][0] + 1
                if hunk.anchor.text.strip() != self._lines[first - 1].strip():
                    hunk.anchor.text = self._lines[first - 1]
            if not hunk.old:
                continue
            for fitting in (hunk, patch_text.without_spare_blank(hunk)):
                if found := self._find(texts(fitting.old), first, hunk.at_end):
                    break
            else:
                return
            at = self._only(fitting, found[0])
            first = at + len(fitting.old)
            if found[1] and self._respell(fitting, self._lines[at:first]):
                changed.append((fitting, found[1]))
        if changed:
            self._restore_added([hunk for hunk, _ in changed], changed[0][1])

    @cached_property
    def _views(self) -> list[tuple[Rewrite, "_Seen"]]:
        anchors = joined([hunk.anchor for hunk in self._section.hunks if hunk.anchor])
        lenses = self._carrier.lenses.for_quote(anchors + self._quoted)
        return [(lens, _Seen(self._lines, lens)) for lens in lenses]

    def _find(
        self, wanted: list[str], first: int, at_end: bool
    ) -> tuple[list[int], Rewrite | None] | None:
        """Where lines fit, and through which lens. With none, they are spelt as in the file."""
        at = next(self._exact.find(wanted, first, at_end), None)
        if at is not None and self._carrier.lenses.is_spelt_out("\n".join(wanted)):
            return [at], None
        for lens, view in self._views:
            if places := sorted(view.finder.find(_through(wanted, lens), first, at_end)):
                return places, lens
        return None

    def _only(self, hunk: Hunk, places: list[int]) -> int:
        """A hunk takes the first place that fits. Unless an anchor picks it, that is a guess."""
        wanted = _stripped(texts(hunk.old))
        spellings = (_stripped(self._lines[at : at + len(wanted)]) for at in places)
        if len(places) > 1 and not hunk.anchor and any(lines != wanted for lines in spellings):
            raise Refused(
                f"A hunk fits {len(places)} places in {self._carrier.path.name}, whose "
                "characters differ from it only in looks. Add more context lines or an @@ line to "
                "make it unique:\n" + "\n".join(wanted[:3])
            )
        return places[0]

    def _respell(self, hunk: Hunk, real: Sequence[str]) -> bool:
        if _stripped(texts(hunk.old)) == _stripped(real) and (
            texts(hunk.old) == real or all(map(str.isascii, real))
        ):
            return False
        for line, text in zip(hunk.old, real, strict=True):
            line.mark, line.text = line.mark or " ", text
        for line in hunk.lines:
            line.end = self._ending or line.end
        return True

    def _restore_added(self, hunks: list[Hunk], lens: Rewrite) -> None:
        # All the hunks at once, since a line may move from one to another.
        new = [line for hunk in hunks for line in hunk.new]
        whole = partial(self._whole, new)
        real = joined([line for hunk in hunks for line in hunk.old])
        _respell_added(new, self._carrier.carry(real, joined(new), lens, whole, self._quoted))

    def _whole(self, lines: list[Line], text: str) -> str:
        """The file that the section leaves if some of its lines are spelt as in `text`."""
        _respell_added(lines, text)
        return joined(patch_text.apply(self._section, self._lines) or [])


class _Seen:
    """A file's lines through a lens, made when first searched."""

    def __init__(self, lines: list[str], lens: Rewrite) -> None:
        self._lines, self._lens = lines, lens

    @cached_property
    def finder(self) -> Finder:
        return Finder(_through(self._lines, self._lens), tolerances=3)


def _stripped(lines: Sequence[str]) -> list[str]:
    return [line.strip() for line in lines]


def _through(lines: list[str], lens: Rewrite) -> list[str]:
    text = "\n".join(lines)
    # A pass that breaks a line must not shift the numbers of the later ones.
    flat = (r._replace(text=r.text.replace("\n", " ")) if "\n" in r.text else r for r in lens(text))
    return apply_replacements(text, flat).split("\n")


def _respell_added(lines: Sequence[Line], text: str) -> None:
    for line, restored in zip(lines, text.split("\n")[:-1], strict=True):
        if line.mark == "+":
            line.text = restored

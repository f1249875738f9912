"""Reads the `*** Begin Patch` format, so that single lines of a patch can be changed in place."""

import re
from collections.abc import Callable, Iterator, Sequence

import attrs

from plainhook_ascii._matching import LineIndex, flatten
from plainhook_ascii._text_files import BOM

_HEADER = re.compile(r"\s*\*\*\* (Add File|Update File|Delete File|Move to): \s*")
_TOLERANCES: tuple[Callable[[str], str], ...] = (
    str,
    str.rstrip,
    str.strip,
    lambda line: flatten(line.strip()),
)


@attrs.define(eq=False)
class Line:
    """A line of a patch: its `mark`, such as `+` or a header, the `text` after it, and any CR."""

    mark: str
    text: str
    end: str = ""


@attrs.define(eq=False)
class Hunk:
    anchor: Line | None = None
    lines: list[Line] = attrs.field(factory=list)
    at_end: bool = False

    @property
    def old(self) -> list[Line]:
        return [line for line in self.lines if line.mark != "+"]

    @property
    def new(self) -> list[Line]:
        return [line for line in self.lines if line.mark != "-"]


@attrs.define
class Section:
    """What a patch does to one file. An added file has one hunk."""

    action: str
    path: Line
    destination: Line | None = None
    hunks: list[Hunk] = attrs.field(factory=list)

    @property
    def added(self) -> list[Line]:
        return [line for hunk in self.hunks for line in hunk.lines if line.mark == "+"]


class PatchText:
    """A patch's sections. Whatever it does not understand is kept as it came."""

    def __init__(self, text: str) -> None:
        self.sections: list[Section] = []
        self._lines = []
        for raw in text.split("\n"):
            line = Line("", raw.removesuffix("\r"), "\r" * raw.endswith("\r"))
            self._lines.append(line)
            if line.text.rstrip() == "*** End Patch":
                self.sections.append(Section("End", line))
            else:
                self._read(line)
        self.sections = [section for section in self.sections if section.action != "End"]

    def __str__(self) -> str:
        return "\n".join(line.mark + line.text + line.end for line in self._lines)

    def _read(self, line: Line) -> None:
        text, section = line.text, self.sections[-1] if self.sections else None
        header = _HEADER.match(text)
        if header and not (text[0] == " " and section and section.action == "Update File"):
            line.mark, line.text = header[0], text[header.end() :].rstrip()
            line.end = text[header.end() + len(line.text) :] + line.end
            if header[1] != "Move to":
                self.sections.append(Section(header[1], line))
            elif section:
                section.destination = line
        elif not section:
            return
        elif text.rstrip() == "@@":
            section.hunks.append(Hunk())
        elif text.startswith("@@ "):
            line.mark, line.text = text[:3], text[3:]
            section.hunks.append(Hunk(line))
        elif text.rstrip() == "*** End of File" and section.hunks:
            section.hunks[-1].at_end = True
        elif text[:1] in " +-" and not (section.hunks and section.hunks[-1].at_end):
            line.mark, line.text = text[:1], text[1:]
            section.hunks = section.hunks or [Hunk()]
            section.hunks[-1].lines.append(line)


def texts(lines: Sequence[Line]) -> list[str]:
    return [line.text for line in lines]


def file_lines(text: str) -> list[str]:
    """A file's lines as a patch sees them."""
    lines = text.removeprefix(BOM).removesuffix("\n").split("\n") if text else []
    return [line.removesuffix("\r") for line in lines]


class Finder:
    """Finds lines in a file as OpenCode does: exactly if it can, then ever more loosely."""

    def __init__(self, lines: Sequence[str], tolerances: int = len(_TOLERANCES)) -> None:
        self._lines, self._tolerances = lines, _TOLERANCES[:tolerances]
        self._indexes: dict[object, LineIndex] = {}

    def find(self, wanted: Sequence[str], first: int, at_end: bool = False) -> Iterator[int]:
        if at_end:
            first = max(first, len(self._lines) - len(wanted))
        for key in self._tolerances:
            if key not in self._indexes:
                self._indexes[key] = LineIndex(self._lines, key)
            places = self._indexes[key].find(wanted, first)
            if (place := next(places, None)) is not None:
                yield place
                yield from places
                return


def without_spare_blank(hunk: Hunk) -> Hunk:
    """A hunk less its last context line if that is blank: models leave one between hunks."""
    last = hunk.lines[-1:]
    spare = len(hunk.old) > 1 and last[0].mark != "+" and not last[0].text
    return attrs.evolve(hunk, lines=hunk.lines[:-1]) if spare else hunk


def apply(section: Section, lines: Sequence[str]) -> list[Line] | None:
    """A file's lines after a section, the added ones being the patch's own. None if it fails."""
    if section.action == "Add File":
        return section.added
    finder, first, done = Finder(lines), 0, 0
    result: list[Line] = []
    appended: list[Line] = []
    for hunk in section.hunks:
        if hunk.anchor and not (first := next(finder.find([hunk.anchor.text], first), -1) + 1):
            return None
        if not hunk.old:
            appended += hunk.lines
            continue
        for fitting in (hunk, without_spare_blank(hunk)):
            if (at := next(finder.find(texts(fitting.old), first, hunk.at_end), None)) is not None:
                break
        else:
            return None
        result += [*(Line("", text) for text in lines[done:at]), *fitting.new]
        first = done = at + len(fitting.old)
    return [*result, *(Line("", text) for text in lines[done:]), *appended]


def joined(lines: Sequence[Line]) -> str:
    return "".join(f"{line.text}\n" for line in lines)

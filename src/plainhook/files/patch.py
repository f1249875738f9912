"""The one parser of the `*** Begin Patch` format. A line of a patch can be changed in place.

*** Begin Patch
*** Update File: notes.md      a Section
@@ ## Usage                    a Hunk, with an anchor line
 context
-removed
+added
*** End Patch
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice

import attrs

from plainhook.files.match import LineIndex, flatten
from plainhook.files.text import BOM

_HEADER = re.compile(r"\s*\*\*\* (Add File|Update File|Delete File|Move to):\s*")
_TOLERANCES: tuple[Callable[[str], str], ...] = (
    str,
    str.rstrip,
    str.strip,
    lambda line: flatten(line.strip()),
)


@attrs.define(eq=False)
class PatchLine:
    """A line of a patch: its `mark`, such as `+` or a header, the `text` after it, and any CR."""

    mark: str
    text: str
    end: str = ""


@attrs.define(eq=False)
class Hunk:
    """Neighbouring lines that change together, somewhere after the `anchor` line."""

    anchor: PatchLine | None = None
    lines: list[PatchLine] = attrs.field(factory=list)
    at_end: bool = False
    """Whether `*** End of File` ties the hunk to the last lines of the file."""

    @property
    def old(self) -> list[PatchLine]:
        """The context and removed lines, which must match the file."""
        return [line for line in self.lines if line.mark != "+"]

    @property
    def new(self) -> list[PatchLine]:
        """The context and added lines, which take the place of `old`."""
        return [line for line in self.lines if line.mark != "-"]

    def readings(self) -> Iterator["Hunk"]:
        """The hunk, then the hunk without a blank last line: models leave one between hunks."""
        yield self
        if len(self.old) > 1 and self.lines[-1].mark != "+" and not self.lines[-1].text:
            yield attrs.evolve(self, lines=self.lines[:-1])


@attrs.define
class Section:
    """What a patch does to one file. An added file has one hunk."""

    action: str
    """`Add File`, `Update File` or `Delete File`."""
    path: PatchLine
    destination: PatchLine | None = None
    hunks: list[Hunk] = attrs.field(factory=list)

    @property
    def added(self) -> list[PatchLine]:
        """The lines that start with `+`."""
        return [line for hunk in self.hunks for line in hunk.lines if line.mark == "+"]

    def apply(self, lines: Sequence[str]) -> list[PatchLine] | None:
        """A file's lines after this section, or None if a hunk fits nowhere.

        The added lines in the result are the patch's own objects.
        """
        if self.action != "Update File":
            return self.added
        finder, first, done = LineFinder(lines), 0, 0
        result: list[PatchLine] = []
        appended: list[PatchLine] = []
        for hunk in self.hunks:
            if hunk.anchor:
                anchors = finder.find([hunk.anchor.text], first)
                if not anchors:
                    return None
                first = anchors[0] + 1
            if not hunk.old:
                appended += hunk.lines
                continue
            for reading in hunk.readings():
                if places := finder.find([line.text for line in reading.old], first, hunk.at_end):
                    break
            else:
                return None
            result += [*(PatchLine("", text) for text in lines[done : places[0]]), *reading.new]
            first = done = places[0] + len(reading.old)
        return [*result, *(PatchLine("", text) for text in lines[done:]), *appended]


class Patch:
    """A parsed patch. `str(patch)` gives it back, with all that was not understood as it came."""

    def __init__(self, text: str) -> None:
        self.sections: list[Section] = []
        self._lines = []
        self._open: Section | None = None
        for raw in text.split("\n"):
            line = PatchLine("", raw.removesuffix("\r"), "\r" if raw.endswith("\r") else "")
            self._lines.append(line)
            self._read(line)

    def __str__(self) -> str:
        return "\n".join(line.mark + line.text + line.end for line in self._lines)

    def _read(self, line: PatchLine) -> None:
        text, section = line.text, self._open
        header = _HEADER.match(text)
        is_context = text.startswith(" ") and section and section.action == "Update File"
        if header and not is_context:
            line.mark, line.text = header[0], text[header.end() :].rstrip()
            line.end = text[header.end() + len(line.text) :] + line.end
            if header[1] != "Move to":
                self._open = Section(header[1], line)
                self.sections.append(self._open)
            elif section:
                section.destination = line
        elif not section or text.rstrip() == "*** End Patch":
            self._open = None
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


class LineFinder:
    """Finds lines in a file as OpenCode does, trying up to four `tolerances` in turn.

    They are: exact; ignoring trailing spaces; ignoring indentation too; ignoring typography too.
    """

    def __init__(self, lines: Sequence[str], tolerances: int = len(_TOLERANCES)) -> None:
        self._lines, self._tolerances = lines, _TOLERANCES[:tolerances]
        self._indexes: dict[object, LineIndex] = {}

    def find(
        self, wanted: Sequence[str], first: int, at_end: bool = False, limit: int | None = 1
    ) -> list[int]:
        """Up to `limit` line numbers, from `first` on, where `wanted` fits most strictly."""
        if at_end:
            first = max(first, len(self._lines) - len(wanted))
        for key in self._tolerances:
            if key not in self._indexes:
                self._indexes[key] = LineIndex(self._lines, key)
            if places := list(islice(self._indexes[key].find(wanted, first), limit)):
                return places
        return []


def file_lines(text: str) -> list[str]:
    """A file's lines as a patch sees them: with no byte order mark and no line ends."""
    lines = text.removeprefix(BOM).removesuffix("\n").split("\n") if text else []
    return [line.removesuffix("\r") for line in lines]


def join_lines(lines: Iterable[PatchLine]) -> str:
    """The text of some lines of a patch, without their marks."""
    return "".join(f"{line.text}\n" for line in lines)

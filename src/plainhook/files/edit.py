"""The one model of what a `write`, `edit` or `patch` call does to a file."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import accumulate, pairwise
from pathlib import Path

from plainhook._json_record import Json
from plainhook._text.read_view import Rewrite
from plainhook._text.replacements import Replacement, apply_replacements
from plainhook.files.match import Span, find_edit
from plainhook.files.patch import Patch, PatchLine, Section, file_lines, join_lines
from plainhook.files.review import FileChange
from plainhook.files.text import BOM, MAX_FILE_BYTES, TOO_LARGE, TextFile, Workspace


class FileEdit(ABC):
    """What one tool call does to one file. `Context.file_edits` gives those of a call.

    The file is read only when something needs its text, so a look at `path` or `added` is free.

        for edit in context.file_edits(event):
            if edit.path.suffix == ".md":
                edit.apply(context.review(edit.change).replacements)
    """

    def __init__(self, workspace: Workspace, name: str) -> None:
        self.workspace = workspace
        self.path = workspace.resolve(name)
        """The file that gets the new text."""
        self.source = self.path
        """The file that has the old text. It differs from `path` only when a patch moves it."""
        self.pending: Callable[[], Iterable[FileEdit]] = tuple
        """Gives the edits of the same message's earlier calls, which have not run yet."""

    @property
    def old(self) -> str:
        """The text that the call quotes from the file. A `write` quotes none."""
        return ""

    @property
    @abstractmethod
    def new(self) -> str:
        """The text that the call puts in the place of `old`, or of the whole file."""

    @property
    def added(self) -> str:
        """The part of `new` that may be changed: all of it, except a patch's context lines."""
        return self.new

    @cached_property
    def file(self) -> TextFile:
        """The `source` file as this edit finds it."""
        return self.workspace.read(self.source)

    @cached_property
    def change(self) -> FileChange:
        """The whole file before and after, for `Context.review`.

        If `old` fits nowhere, or the file is on another machine, the change is a `fragment` of
        just `old` and `new`.
        """
        return self.locate()

    @property
    def before(self) -> str:
        """The file's text before the call."""
        return self.change.before

    @property
    def after(self) -> str:
        """The file's text after the call."""
        return self.change.after

    @property
    def spans(self) -> Sequence[Span]:
        """Where the `added` text stands in `after`."""
        editable = self.change.editable
        return [(0, len(self.after))] if editable is None else editable

    @property
    def unexamined(self) -> str:
        """Why the edit cannot be judged, such as `not UTF-8 at line 3`. Empty if it can."""
        too_large = len(self.after.encode(errors="surrogatepass")) > MAX_FILE_BYTES
        return self.file.unexamined or (TOO_LARGE if too_large else "")

    @property
    def _fragment_before(self) -> str:
        """In a fragment `old` stands for the file, less what the file is known not to have.

        An agent host may still apply the edit by a looser match, in which a dash fits a hyphen.
        """
        if not self.workspace.is_local:
            return self.old
        text = self.file.text
        absent = [ord(each) for each in set(self.old) if not (each.isascii() or each in text)]
        return self.old.translate(dict.fromkeys(absent)) if text else ""

    def versions(self) -> Iterator[str]:
        """The texts that `old` may quote: the file now, then the file after the `pending` edits.

        An agent host fires the before hooks of a message's calls all at once, and one edit may
        build on another.
        """
        yield self.file.text
        earlier = [edit for edit in self.pending() if edit.path == self.source]
        text = _after_all(earlier, self.file.text)
        if text != self.file.text:
            yield text

    @abstractmethod
    def applied_to(self, text: str) -> str | None:
        """What the call makes of a file that holds `text`, or None if the call would fail."""

    def apply(self, replacements: Iterable[Replacement]) -> None:
        """Make replacements, at positions in `after`, in the call's arguments. None may overlap."""
        if not (replacements := sorted(replacements)):
            return
        if any(first.end > second.start for first, second in pairwise(replacements)):
            raise ValueError("two of the replacements overlap")
        texts, index = [], 0
        for start, end in self.spans:
            inside = []
            while index < len(replacements) and replacements[index].end <= end:
                first, last, text = replacements[index]
                if first >= start:
                    inside.append(Replacement(first - start, last - start, text))
                index += 1
            texts.append(apply_replacements(self.after[start:end], inside))
        self.write_back(texts)
        del self.change  # It is worked out again from the new arguments.

    @abstractmethod
    def write_back(self, texts: Sequence[str]) -> None:
        """Put a new text for each of the `spans` into the call's arguments."""

    @abstractmethod
    def locate(self) -> FileChange:
        """Find the call's place in the file. Callers use `change`, which keeps the result."""


class WriteEdit(FileEdit):
    """A `write` call, which makes or replaces a whole file."""

    def __init__(self, workspace: Workspace, arguments: Json) -> None:
        super().__init__(workspace, arguments["path"])
        self._arguments = arguments

    @property
    def new(self) -> str:
        return str(self._arguments["content"])

    def applied_to(self, text: str) -> str:
        return self.new

    def write_back(self, texts: Sequence[str]) -> None:
        self._arguments["content"] = texts[0]

    def locate(self) -> FileChange:
        return FileChange(self.path, self.file.text, self.new)


class WholeText(str):
    """An `oldString` that stands for the whole file, as one cell does for its notebook.

    Only an adapter can make one, since what a model sends is plain JSON.
    """


class StringEdit(FileEdit):
    """An `edit` call, which replaces `oldString` by `newString`."""

    def __init__(self, workspace: Workspace, arguments: Json) -> None:
        super().__init__(workspace, arguments["path"])
        self._arguments = arguments
        self.replaces_all = bool(arguments.get("replaceAll"))
        if isinstance(self.old, WholeText):
            self.file = TextFile(self.old)

    @property
    def old(self) -> str:
        old = self._arguments.get("oldString")
        return old if isinstance(old, str) else ""

    @property
    def new(self) -> str:
        return str(self._arguments["newString"])

    def applied_to(self, text: str) -> str | None:
        places = find_edit(text, self.old)
        if not places or (len(places) > 1 and not self.replaces_all):
            return None
        return self._replace(text, places)

    def write_back(self, texts: Sequence[str]) -> None:
        self._arguments["newString"] = texts[0]  # A review treats every copy alike.

    def requote(self, old: str, new: str) -> None:
        """Replace both strings of the call."""
        self._arguments.update(oldString=old, newString=new)

    def locate(self) -> FileChange:
        old, new = self.old, self.new
        for before in self.versions():
            if places := find_edit(before, old):
                break
        else:
            return FileChange(
                self.path, self._fragment_before, new, fragment=True, quoted=(old, new)
            )

        spans, growth = [], 0
        for start, end in places:
            spans.append((start + growth, start + growth + len(new)))
            growth += len(new) - (end - start)
        return FileChange(
            self.path,
            before,
            self._replace(before, places),
            editable=tuple(spans),
            repeated=len(spans) > 1,
            quoted=(old, new),
        )

    def _replace(self, text: str, places: Iterable[Span]) -> str:
        return apply_replacements(text, (Replacement(*place, self.new) for place in places))


class PatchEdit(FileEdit):
    """One section of a `patch` call. After changing a line of `section`, call `save`."""

    def __init__(self, workspace: Workspace, arguments: Json, patch: Patch, section: Section):
        super().__init__(workspace, (section.destination or section.path).text)
        self._arguments, self._patch = arguments, patch
        self.source = workspace.resolve(section.path.text)
        self.section = section
        self.earlier_sections: list[PatchEdit] = []
        """The sections of the same patch that have already changed or moved this file."""

    @property
    def old(self) -> str:
        return join_lines(line for hunk in self.section.hunks for line in hunk.old)

    @property
    def new(self) -> str:
        return join_lines(line for hunk in self.section.hunks for line in hunk.new)

    @property
    def added(self) -> str:
        return join_lines(self.section.added)

    @cached_property
    def file(self) -> TextFile:
        """The `source` file as the `earlier_sections` leave it."""
        first = self.earlier_sections[0] if self.earlier_sections else self
        on_disk = self.workspace.read(first.source)
        return TextFile(_after_all(self.earlier_sections, on_disk.text), on_disk.unexamined)

    def applied_to(self, text: str) -> str | None:
        lines = self.section.apply(file_lines(text))
        return None if lines is None else join_lines(lines)

    def write_back(self, texts: Sequence[str]) -> None:
        for line, text in zip(self._added_in_file_order(), texts, strict=True):
            line.text = text.replace("\n", "\n+")
        self.save()

    def save(self) -> None:
        """Write the patch back into the call's arguments."""
        self._arguments["patchText"] = str(self._patch)

    @cached_property
    def _placed(self) -> tuple[str, list[PatchLine]] | None:
        """The version of the file that the section fits, and the lines that it leaves there."""
        if self.section.action == "Update File" and not self.workspace.is_local:
            return None
        for before in self.versions():
            lines = self.section.apply(file_lines(before))
            if lines is not None:
                return before, lines
        return None

    def _added_in_file_order(self) -> list[PatchLine]:
        # A hunk with no context goes to the end of the file, wherever it stands in the patch.
        lines = self._placed[1] if self._placed else self.section.added
        return [line for line in lines if line.mark == "+"]

    def locate(self) -> FileChange:
        own_lines = [line for hunk in self.section.hunks for line in hunk.new]
        before, lines = self._placed or (self._fragment_before, own_lines)
        starts = accumulate((len(line.text) + 1 for line in lines), initial=0)
        spans = tuple(
            (start, start + len(line.text))
            for start, line in zip(starts, lines, strict=False)
            if line.mark == "+"
        )
        return FileChange(
            self.path,
            before,
            join_lines(lines),
            editable=spans,
            fragment=not self._placed,
            quoted=(self.old, self.new),
        )


def parse_edits(workspace: Workspace, tool: str, arguments: Json) -> list[FileEdit]:
    """The edits that a call makes, in order. Another tool's call, or a malformed one, has none."""
    workspace = workspace.of_call(arguments)
    match tool, arguments:
        case "write", {"path": str(), "content": str()}:
            return [WriteEdit(workspace, arguments)]
        case "edit", {"path": str(), "newString": str()}:
            return [StringEdit(workspace, arguments)]
        case "patch", {"patchText": str(text)}:
            return list(_patch_edits(workspace, arguments, Patch(text)))
    return []


def _patch_edits(workspace: Workspace, arguments: Json, patch: Patch) -> Iterator[PatchEdit]:
    history: dict[Path, list[PatchEdit]] = {}
    for section in patch.sections:
        edit = PatchEdit(workspace, arguments, patch, section)
        edit.earlier_sections = history.get(edit.source, [])
        # A file that is deleted and added again is overwritten, so its old text still counts.
        if section.action != "Delete File":
            history[edit.path] = [*edit.earlier_sections, edit]
        yield edit


def _after_all(edits: Iterable[FileEdit], text: str) -> str:
    """A file's text after some edits. One that would fail changes nothing."""
    for edit in edits:
        result = edit.applied_to(text)
        text = text if result is None else result
    return text


def merge_edits(text: str, shown: Rewrite | None, edits: Iterable[Json]) -> Json | None:
    """One `oldString` and `newString` that do the work of a batch of edits to a file's `text`.

    None unless each edit fits exactly one place, also in the text as the model was `shown` it.
    """
    merged = text = text.removeprefix(BOM)
    as_shown = apply_replacements(text, shown(text)) if shown else text
    for edit in edits:
        match edit:
            case {"oldString": str(old), "newString": str(new)} if (
                merged.count(old) == 1 and as_shown.count(old) <= 1
            ):
                merged = merged.replace(old, new)
            case _:
                return None
    return {"oldString": text, "newString": merged} if text else None

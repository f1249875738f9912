"""Text in a shell command as a `FileEdit`, so that it takes the same path as a `write`."""

import os
from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from pathlib import Path

import attrs

from plainhook import FileChange, FileEdit
from plainhook.files import TextFile, Workspace
from plainhook_ascii.writes.shell.command import Command
from plainhook_ascii.writes.shell.script import Script
from plainhook_ascii.writes.shell.words import Literal, Piece, Word

_TEE_APPENDS = ("-a", "--append")


class ShellEdit(FileEdit):
    """Pieces of a command that become the file `name`. Only the literal pieces may change.

    With a `stand_in`, no file is read: a message has none, and some heredocs' paths are unknown.
    """

    def __init__(
        self,
        workspace: Workspace,
        name: str,
        pieces: Sequence[Piece],
        *,
        appends: bool = False,
        stand_in: TextFile | None = None,
    ) -> None:
        super().__init__(workspace, name)
        self.pieces, self._appends, self._stand_in = pieces, appends, stand_in
        self.may_substitute = True
        """False leaves only escaping and refusing to the review."""

    @property
    def new(self) -> str:
        return "".join(piece.value for piece in self.pieces)

    @cached_property
    def file(self) -> TextFile:
        return self._stand_in or self.workspace.read(self.source)

    def applied_to(self, text: str) -> str:
        return text + self.new if self._appends else self.new

    def write_back(self, texts: Sequence[str]) -> None:
        literals = (piece for piece in self.pieces if isinstance(piece, Literal))
        for literal, text in zip(literals, texts, strict=True):
            literal.set_text(text)

    def locate(self) -> FileChange:
        *_, before = self.versions()
        spans, start = [], len(before) if self._appends else 0
        for piece in self.pieces:
            if isinstance(piece, Literal):
                spans.append((start, start + len(piece.value)))
            start += len(piece.value)
        # What is appended to a file out of reach may continue a string or a comment.
        is_fragment = self._appends and not self.workspace.is_local
        after = self.applied_to(before)
        return FileChange(
            self.path,
            before,
            after,
            editable=tuple(spans),
            fragment=is_fragment,
            substitute=self.may_substitute,
        )


def heredoc_edits(script: Script, workspace: Workspace) -> Iterator[ShellEdit]:
    """An edit for each heredoc that `cat` or `tee` writes or appends to a file."""
    earlier: dict[Path, tuple[ShellEdit, ...]] = {}
    for command in script.exact_commands():
        text, (targets, appends) = command.input_text, _files_written(command)
        if not (text and targets):
            continue
        name, folder = targets[0].value, working_directory(command, workspace)
        is_absolute = name.startswith(("/", "~/"))
        stand_in = None
        if len(targets) > 1:
            stand_in = TextFile(unexamined="the text goes to several files")
        elif not (targets[0].is_known and (folder or is_absolute)):
            stand_in = TextFile(unexamined="only the shell knows its path")
        path = os.path.normpath((folder or workspace).resolve(name))
        edit = ShellEdit(workspace, path, text.pieces, appends=appends, stand_in=stand_in)
        edit.pending = partial(tuple, earlier.get(edit.path, ()))
        earlier[edit.path] = (*edit.pending(), edit)
        yield edit


def _files_written(command: Command) -> tuple[list[Word], bool]:
    """The files that a command copies its standard input to, and whether it appends to them."""
    targets, appends = [], False
    if command.program == "tee":
        operands = command.arguments[1:]
        targets = [word for word in operands if not word.value.startswith("-")]
        appends = any(word.value in _TEE_APPENDS for word in operands)
    elif command.printed_text and command.output and command.output[0] != ">&":
        targets, appends = [command.output[1]], command.output[0].endswith(">>")
    return [word for word in targets if not word.value.startswith("/dev/")], appends


def working_directory(command: Command, workspace: Workspace) -> Workspace | None:
    """The workspace after the `cd` commands before a command, or None if that cannot be known."""
    for change in command.directory_changes:
        match change.arguments:
            case [_, folder] if folder.is_known and not folder.value.startswith(("-", "+")):
                workspace = attrs.evolve(workspace, root=workspace.resolve(folder.value))
            case _:
                return None
    return workspace

"""A patch that a command gives to `apply_patch`, as the edits of a `patch` call."""

from collections.abc import Iterator
from functools import partial

import attrs

from plainhook import AfterTool, BeforeTool, Context, FileEdit
from plainhook.files import TextFile
from plainhook_ascii.writes.shell.command import Command
from plainhook_ascii.writes.shell.edits import working_directory
from plainhook_ascii.writes.shell.script import Script
from plainhook_ascii.writes.shell.words import Literal, Quoting, Word


class ShellPatch:
    """One patch. Review its `edits`, and then call `save`."""

    def __init__(
        self, context: Context, event: BeforeTool | AfterTool, command: Command, word: Word
    ) -> None:
        workspace = context.workspace.of_call(event.input)
        folder = working_directory(command, workspace)
        self.pieces = word.pieces
        self._word, self._marker = word, "expansion0"
        while self._marker in word.value:
            self._marker += "0"
        text = word.marked_value(self._marker)
        arguments = {"patchText": text, "workdir": str((folder or workspace).root)}
        self._call = attrs.evolve(event, tool="patch", input=arguments)
        self.edits = context.file_edits(self._call)
        for edit in self.edits:
            if not folder or self._marker in str(edit.path):
                edit.file = TextFile(unexamined="only the shell knows its path")

    def save(self) -> None:
        """Put the reviewed patch back into its word."""
        self._word.set_value(self._call.input["patchText"], self._marker)


def patches_in(
    script: Script, context: Context, event: BeforeTool | AfterTool
) -> Iterator[ShellPatch]:
    """Each patch, whether it is the argument of `apply_patch` or its standard input."""
    earlier: list[FileEdit] = []
    for command in script.exact_commands():
        if command.program not in ("apply_patch", "applypatch"):
            continue
        word = command.arguments[1] if len(command.arguments) > 1 else command.input_word
        if word and not word.may_split and not _has_two_readings(word):
            patch = ShellPatch(context, event, command, word)
            for edit in patch.edits:
                edit.pending = partial(tuple, earlier.copy())
            earlier += patch.edits
            yield patch


def _has_two_readings(word: Word) -> bool:
    """Whether a body after `<<EOF` has an escape, such as `\\$`.

    A shell removes the backslash, but an agent that applies the patch itself keeps it.
    """
    return any(
        piece.quoting is Quoting.HEREDOC and piece.end - piece.start != len(piece.value)
        for piece in word.pieces
        if isinstance(piece, Literal)
    )

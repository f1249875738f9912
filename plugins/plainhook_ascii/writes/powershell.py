"""Gives a PowerShell script a byte order mark if the model leaves non-ASCII text in it.

Windows PowerShell reads a script with no mark in the system's legacy code page. There the bytes of
a dash, a tick or an accented capital include a curly quote, which ends a string.
"""

from collections.abc import Iterable
from pathlib import Path

from plainhook import AfterTool, BeforeTool, Context, FileEdit, Trigger, hookimpl
from plainhook.files import BOM, write_file

_SUFFIXES = (".ps1", ".psm1", ".psd1")


class PowerShell:
    """Marks a script as UTF-8, once the other plugins have decided what stays in it."""

    order = 460
    project_options = True

    def __init__(self, context: Context) -> None:
        self._context = context

    @hookimpl
    def register_triggers(self) -> list[Trigger]:
        """Only a call with non-ASCII text can need a mark."""
        return [
            Trigger("tool_execute_before", "non-ASCII text", tools=("write",)),
            Trigger("tool_execute_after", "non-ASCII text"),
        ]

    @hookimpl
    def tool_execute_before(self, event: BeforeTool) -> None:
        """A `write` carries the mark in its content."""
        for edit in self._context.file_edits(event) if event.tool == "write" else ():
            if self._is_ours_to_mark(edit.path) and _needs_mark(edit.new):
                edit.write_back([BOM + edit.new])

    @hookimpl
    def tool_execute_after(self, event: AfterTool) -> None:
        """An edit, a patch or a heredoc cannot reach the file's start, so mark the file itself."""
        if event.failed:
            return
        edits = [*self._context.file_edits(event), *self._heredocs(event)]
        changed = [edit for edit in edits if not edit.added.isascii()]
        changed = [edit for edit in changed if self._is_ours_to_mark(edit.path)]
        # After `cd "$HOME"`, a heredoc's path is only a guess, and its file is unexamined.
        for path in {edit.path for edit in changed if not edit.file.unexamined}:
            text = self._context.workspace.read(path).text
            if _needs_mark(text):
                write_file(path, (BOM + text).encode())

    def _is_ours_to_mark(self, path: Path) -> bool:
        return path.suffix.lower() in _SUFFIXES and not self._context.spares_file(path)

    def _heredocs(self, event: AfterTool) -> Iterable[FileEdit]:
        command = event.input.get("command")
        if event.tool != "shell" or not isinstance(command, str) or command.isascii():
            return ()
        from plainhook_ascii.writes.shell.edits import heredoc_edits
        from plainhook_ascii.writes.shell.patches import patches_in
        from plainhook_ascii.writes.shell.reader import Unreadable
        from plainhook_ascii.writes.shell.script import Script

        try:
            script = Script(command)
        except Unreadable:
            return ()
        patches = patches_in(script, self._context, event)
        heredocs = heredoc_edits(script, self._context.workspace.of_call(event.input))
        return [*heredocs, *(edit for patch in patches for edit in patch.edits)]


def _needs_mark(text: str) -> bool:
    """A mark before a shebang line would stop the script from running on Linux and macOS."""
    return not text.isascii() and not text.startswith((BOM, "#!"))

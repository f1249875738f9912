"""Substitutes in the prose that a shell command carries: messages, and heredocs that make a file.

Every other word is data, such as a search pattern or a file's name, and stays as it is.
"""

import sys

from plainhook import BeforeTool, Context, FileEdit, Trigger, hookimpl
from plainhook_ascii.writes.review import review_edits


class Shell:
    order = 300
    project_options = ()

    def __init__(self, context: Context) -> None:
        self._context = context

    @hookimpl
    def register_triggers(self) -> list[Trigger]:
        return [Trigger("tool_execute_before", "non-ASCII text", tools=("shell",))]

    @hookimpl
    def tool_execute_before(self, event: BeforeTool) -> None:
        command = event.input.get("command")
        if event.tool == "shell" and isinstance(command, str) and not command.isascii():
            event.input["command"] = self._rewrite(event, command)

    def _rewrite(self, event: BeforeTool, command: str) -> str:
        # Most commands are ASCII, and never need the reader.
        from plainhook_ascii.writes.shell.edits import heredoc_edits
        from plainhook_ascii.writes.shell.messages import message_edits
        from plainhook_ascii.writes.shell.script import Script, Unreadable

        try:
            script = Script(command)
        except Unreadable:
            return command
        if sys.platform == "win32" and not script.delimiters:
            return command  # PowerShell and cmd quote otherwise. Only a heredoc rules them out.

        workspace = self._context.workspace.of_call(event.input)
        edits = [*heredoc_edits(script, workspace), *message_edits(script, workspace)]
        for edit in edits:
            edit.may_substitute = self._stays_whole(edit, script.delimiters)
        review_edits(self._context, event, edits)
        return script.render()

    def _stays_whole(self, edit: FileEdit, delimiters: set[str]) -> bool:
        """False if the text would vanish, as a lone emoji does, or would end its heredoc early."""
        rewritten = self._context.for_file(edit.path).rewrite(edit.new, "file")
        new_lines = set(rewritten.split("\n")).difference(edit.new.split("\n"))
        return bool(rewritten.strip()) and delimiters.isdisjoint(map(str.strip, new_lines))

"""Substitutes in the prose that a shell command carries: messages, patches and files' heredocs.

Every other word is data, such as a search pattern or a file's name, and stays as it is.
"""

from plainhook import BeforeTool, Context, Trigger, hookimpl


class Shell:
    """Sends the messages, patches and heredocs of a `shell` call to review."""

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
            # Most commands are ASCII, and never need the reader.
            from plainhook_ascii.writes.shell.review import review_command

            event.input["command"] = review_command(self._context, event, command)

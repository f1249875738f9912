"""Substitutes in the content of a `write`."""

from plainhook import BeforeTool, Context, FileChange, hookimpl


class Write:
    order = 300
    project_options = True

    def __init__(self, context: Context) -> None:
        self._context = context

    @hookimpl
    def tool_execute_before(self, event: BeforeTool) -> None:
        if event.tool == "write" and isinstance(content := event.input.get("content"), str):
            change = FileChange(event.input.get("path", ""), "", content)
            event.input["content"] = self._context.review(change).text

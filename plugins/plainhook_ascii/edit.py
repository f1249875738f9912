"""Substitutes in the `newString` of an `edit`. `oldString` must match the file, so it stays."""

from plainhook import BeforeTool, Context, FileChange, hookimpl


class Edit:
    order = 300
    project_options = True

    def __init__(self, context: Context) -> None:
        self._context = context

    @hookimpl
    def tool_execute_before(self, event: BeforeTool) -> None:
        if event.tool == "edit" and isinstance(new := event.input.get("newString"), str):
            change = FileChange(event.input.get("path", ""), event.input.get("oldString", ""), new)
            event.input["newString"] = self._context.review(change).text

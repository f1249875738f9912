"""Substitutes in the content of a `write`, judged beside the file that it replaces."""

from plainhook import BeforeTool, Context, FileChange, apply_replacements, hookimpl
from plainhook_ascii import _files as files


class Write:
    order = 300
    project_options = True

    def __init__(self, context: Context) -> None:
        self._context = context

    @hookimpl
    def tool_execute_before(self, event: BeforeTool) -> None:
        context, content = self._context, event.input.get("content")
        if event.tool != "write" or not isinstance(content, str):
            return
        if files.rewritable(context, content, "file"):
            file = files.examine(context, event.input.get("path"))
            change = FileChange(file.path, file.text or "", content)
            content = apply_replacements(content, files.allowed(context, event, file, change))
            event.input["content"] = content
        files.expect(context, event, lambda _: content)

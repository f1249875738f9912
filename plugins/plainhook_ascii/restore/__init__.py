"""Finds the real text that a call means, when the model knows a file only in a rewritten form.

`calls` sends each kind of call to `paths`, `edits` or `patches`, which find the place in the file.
`restorer` then puts the file's own characters back into the call's new text.
"""

import os

from plainhook import BeforeTool, Context, ReadView, Trigger, hookimpl

_WRITING_TOOLS = ("write", "edit", "patch")
_FILE_TOOLS = ("read", "grep", "glob", *_WRITING_TOOLS)


class Restore:
    """Puts a file's real characters back into the calls that quote it."""

    order = 200
    project_options = ()

    def __init__(self, context: Context) -> None:
        self._context = context

    @property
    def protects(self) -> tuple[str, ...]:
        """While reads are rewritten, a write that is not restored would lose characters."""
        return _WRITING_TOOLS if self._context.read_view() else ()

    @hookimpl
    def register_triggers(self) -> list[Trigger]:
        hook = "tool_execute_before"
        if self._context.read_view():
            return [Trigger(hook, tools=_FILE_TOOLS)]
        return [
            Trigger(hook, "non-ASCII text", tools=("edit", "patch")),
            Trigger(hook, "non-ASCII file", tools=("edit",)),
            Trigger(hook, tools=("patch",), containing="Update File"),
        ]

    @hookimpl
    def read_view(self, event: ReadView) -> None:
        workspace, path = self._context.workspace, event.path
        if workspace.is_local and self._context.agent_host.repairs_edits:
            is_file = path is not None and not os.path.isdir(path)  # noqa: PTH112 (never raises)
            event.restorable = not (path and is_file and workspace.read(path).unexamined)

    @hookimpl
    def tool_execute_before(self, event: BeforeTool) -> None:
        if event.tool in _FILE_TOOLS and self._context.workspace.is_local:
            from plainhook_ascii.restore.calls import restore_call  # Most commands never need it.

            restore_call(self._context, event)

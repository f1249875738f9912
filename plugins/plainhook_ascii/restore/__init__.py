"""Finds the real text that a call means, where the model knows a file in another spelling."""

from plainhook import BeforeTool, Context, ReadView, hookimpl
from plainhook_ascii import _files as files

_FILE_TOOLS = ("read", "grep", "glob", "write", "edit", "patch")
_OVERWRITES = ("write", "edit", "patch")


class Restore:
    order = 200
    project_options = ()

    def __init__(self, context: Context) -> None:
        self._context = context

    @property
    def protects(self) -> tuple[str, ...]:
        """While reads are rewritten, a change that is not restored would lose characters."""
        return _OVERWRITES if self._context.read_view() else ()

    @hookimpl
    def read_view(self, event: ReadView) -> None:
        agent_host, path = self._context.agent_host, event.path
        if agent_host.local_files and agent_host.repairs_edits:
            event.restorable = path is None or not files.is_unexamined(self._context, path)

    @hookimpl
    def tool_execute_before(self, event: BeforeTool) -> None:
        if event.tool in _FILE_TOOLS and self._context.agent_host.local_files:
            from plainhook_ascii.restore.calls import restore_call  # Most commands never need it.

            restore_call(self._context, event)

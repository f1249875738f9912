"""Lets a `patch` pass as it is, or with `addedLines` substitutes in the lines that it adds.

Context and removed lines must match the file, so they are never substituted.
"""

import attrs

from plainhook import BeforeTool, Context, Trigger, hookimpl
from plainhook_ascii.writes.review import review_edits


class Patch:
    """Sends the added lines of each file in a `patch` call to review."""

    order = 300
    project_options = True

    @attrs.frozen
    class Options:
        added_lines: bool = False

    def __init__(self, context: Context) -> None:
        self._context = context

    @hookimpl
    def register_triggers(self) -> list[Trigger]:
        return [Trigger("tool_execute_before", "non-ASCII text", tools=("patch",))]

    @hookimpl
    def tool_execute_before(self, event: BeforeTool) -> None:
        context = self._context
        if event.tool == "patch":
            edits = context.file_edits(event)
            review_edits(context, event, edits, substitute=context.options.added_lines)

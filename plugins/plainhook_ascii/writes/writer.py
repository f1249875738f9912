"""What the plugins `write` and `edit` share."""

import attrs

from plainhook import BeforeTool, Context, Trigger, hookimpl
from plainhook_ascii.writes.review import review_edits


class Writer:
    """Sends the new text of each call of one tool to review."""

    order = 300
    project_options = True
    tool_name: str

    @attrs.frozen
    class Options:
        blind: bool = False
        """Whether to substitute also in a file that cannot be examined."""

    def __init__(self, context: Context) -> None:
        self._context = context

    @hookimpl
    def register_triggers(self) -> list[Trigger]:
        return [Trigger("tool_execute_before", "non-ASCII text", tools=(self.tool_name,))]

    @hookimpl
    def tool_execute_before(self, event: BeforeTool) -> None:
        context = self._context
        if event.tool == self.tool_name:
            review_edits(context, event, context.file_edits(event), blind=context.options.blind)

"""Rewrites the text of tool results. Structured output, metadata and failures stay as they are."""

import attrs

from plainhook import AfterTool, Context, hookimpl


class Results:
    order = 700
    project_options = True

    @attrs.frozen
    class Options:
        skip_tools: tuple[str, ...] = ()
        keep_json: bool = True

    def __init__(self, context: Context) -> None:
        self._context = context

    @hookimpl
    def tool_execute_after(self, event: AfterTool) -> None:
        if event.failed or event.result.verbatim or event.tool in self._context.options.skip_tools:
            return
        for part in event.result.content:
            if part.type == "text" and part.text:
                part.text = self._context.rewrite(part.text, "result")

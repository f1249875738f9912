"""Puts back the real characters that the model was shown rewritten."""

from plainhook import AfterTool, BeforeTool, Context, Refused, hookimpl
from plainhook_ascii.restore import lenses
from plainhook_ascii.results import shows_files

_OVERWRITES = ("write", "edit", "patch")


class Restore:
    order = 200
    project_options = ()
    protects: tuple[str, ...] = ()

    def __init__(self, context: Context) -> None:
        self._context = context

    @hookimpl
    def tool_execute_after(self, event: AfterTool) -> None:
        context = self._context
        if self.protects or event.failed or event.result.verbatim or not shows_files(event):
            return
        if not (context.agent_host.local_files and lenses.results_are_rewritten(context)):
            return
        if event.tool not in ("glob", *context.options_of("results").skip_tools) and any(
            lenses.spells(context, part.text or "") for part in event.result.content
        ):
            self.protects = _OVERWRITES

    @hookimpl
    def tool_execute_before(self, event: BeforeTool) -> None:
        if not self._context.agent_host.local_files:
            return
        try:
            from plainhook_ascii.restore.calls import restore_call  # Most commands never need it.

            restore_call(self._context, event)
        except Refused:
            raise
        except BaseException:
            # The read may date from an earlier process, so this call must not run either.
            if lenses.reads_are_rewritten(self._context):
                self.protects = _OVERWRITES
            raise

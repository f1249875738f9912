"""An example plugin: currency signs become their codes."""

import attrs

from plainhook import BeforeTool, Context, FileChange, RewritePass, hookimpl

CODES = {"\N{EURO SIGN}": "EUR", "\N{POUND SIGN}": "GBP", "\N{INDIAN RUPEE SIGN}": "INR"}


class Money:
    order = 165  # After the built-in tables, so ours wins, and before the user's own `map`.
    project_options = True  # It only changes text, so a project's file may configure it.

    @attrs.frozen
    class Options:
        space_after: bool = True

    def __init__(self, context: Context) -> None:
        self.context = context

    @hookimpl
    def register_substitutions(self) -> dict[str, str]:
        return CODES

    @hookimpl
    def register_passes(self) -> list[RewritePass]:
        if not self.context.options.space_after:
            return []
        amount = rf"([{''.join(CODES)}])(?=\d)"
        return [RewritePass("money", amount, r"\1 ", before_tables=True, skip_ascii=True)]

    @hookimpl
    def tool_execute_before(self, event: BeforeTool) -> None:
        """An input policy for a tool that plainhook does not know. Every veto still applies."""
        if event.tool == "save_invoice" and "body" in event.input:
            change = FileChange(self.context.root / "invoice.md", "", event.input["body"])
            event.input["body"] = self.context.review(change).text

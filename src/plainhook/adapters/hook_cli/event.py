"""What an agent sends to a hook, and what the plugins make of it."""

from typing import Any

import attrs

from plainhook import Json


@attrs.frozen
class Event:
    """One hook's input, in Claude Code's field names, which most agents share.

    A field that is absent, or has another type than expected, reads as empty.
    """

    fields: Json
    """The whole input, for the fields that only one agent sends."""

    def text(self, key: str) -> str:
        """The string in any field."""
        value = self.fields.get(key)
        return value if isinstance(value, str) else ""

    @property
    def name(self) -> str:
        """The agent's name for the event, such as `PreToolUse`."""
        return self.text("hook_event_name")

    @property
    def tool_name(self) -> str:
        """The agent's name for the tool."""
        return self.text("tool_name")

    @property
    def tool_input(self) -> Json:
        """The call's arguments. A tool that takes one bare string has it under `input`."""
        given = self.fields.get("tool_input")
        if isinstance(given, str):
            return {"input": given}
        return given if isinstance(given, dict) else {}


@attrs.frozen(kw_only=True)
class Outcome:
    """What the agent should do about an event. An empty field asks for nothing."""

    refusal: str = ""
    """Do not run the call, and tell the model this."""
    tool_input: Json | str | None = None
    """Run the call with these arguments, which have the shape of those that were sent."""
    tool_response: Any = None
    """Show the model this result, which has the shape of the tool's own."""
    context: str = ""
    """Add this to what the model reads."""
    follow_up: str = ""
    """Do not end the turn, and tell the model this."""
    display: str | None = None
    """Show the user this in place of a piece of the reply."""
    warning: str = ""
    """Tell the user of this fault."""

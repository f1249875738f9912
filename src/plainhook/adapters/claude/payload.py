"""What Claude Code sends a hook. Which fields it has depends on the event and on the version."""

from typing import Any

import attrs

from plainhook._json_record import Json, Record, wire


@attrs.define
class ToolUse(Record):
    tool_name: str = wire(str)
    tool_use_id: str = wire(str)
    tool_input: Json = wire(dict)
    tool_response: Any = wire(object, default=None)


@attrs.define
class Payload(ToolUse):
    name: str = wire(str, key="hook_event_name")
    session_id: str = wire(str)
    cwd: str = wire(str)
    transcript_path: str = wire(str)
    prompt: str = wire(str)
    file_path: str = wire(str)
    """The instruction file that was loaded."""
    error: str = wire(str)
    last_assistant_message: str = wire(str)
    tool_calls: list[ToolUse] = wire(list, of=ToolUse)

    agent_id: str = wire(str)
    """Only a subagent has one."""
    agent_type: str = wire(str)
    agent_transcript_path: str = wire(str)

    delta: str = wire(str)
    """Lines of the reply `message_id`, whose pieces are numbered by `index`."""
    message_id: str = wire(str)
    index: int = wire(int)
    final: bool = wire(bool)

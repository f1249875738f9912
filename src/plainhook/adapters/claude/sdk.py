"""The hooks and tools that `ClaudeAgentOptions` takes."""

from collections import deque
from collections.abc import Mapping
from functools import partial
from typing import Any
from weakref import WeakKeyDictionary

from plainhook._extras import needs_extra
from plainhook.adapters.claude import events
from plainhook.adapters.claude.payload import Payload
from plainhook.adapters.kit.adapter import Options, Root
from plainhook.adapters.kit.tool_mapping import ToolMap
from plainhook.errors import OptionsError
from plainhook.host import Host

with needs_extra("claude"):
    from anyio import to_thread
    from claude_agent_sdk import HookMatcher

# An MCP server is told a call's id alone. Its session and agent are known to the hook before it.
_callers: WeakKeyDictionary[Host, deque[tuple[str, str, str]]] = WeakKeyDictionary()
_MOST_CALLERS = 256


def hooks(
    options: Options = None, *, root: Root = None, tools: ToolMap | None = None
) -> dict[Any, list[HookMatcher]]:
    """The value for `ClaudeAgentOptions(hooks=...)`."""
    bridge = events.bridge(options, root, tools, lasting=True)
    callers = _callers.setdefault(bridge.host, deque(maxlen=_MOST_CALLERS))

    async def callback(given: Any, *_: object) -> Any:
        event = Payload.from_json(given)
        if event.name == "PreToolUse":
            callers.appendleft((event.tool_use_id, event.session_id, event.agent_type))
        return await to_thread.run_sync(events.answer, bridge, event, abandon_on_cancel=True)

    matcher = partial(HookMatcher, hooks=[callback], timeout=events.timeout(bridge.host))
    matchers = {name: [matcher()] for name in events.HANDLERS}
    if bridge.host.protected_tools():
        matchers["PreToolUse"] = [matcher(on_failure="block")]
    return matchers


def mcp_servers(host: Host) -> dict[str, Any]:
    """The plugins' tools, for `ClaudeAgentOptions(mcp_servers=...)`. Give `hooks` the same host."""
    from plainhook.adapters.mcp import server

    if not isinstance(host, Host):
        raise OptionsError("mcp_servers takes a Host: build one, and give it to hooks too")

    def caller(meta: Mapping[str, Any]) -> tuple[str, str]:
        call_id = meta.get("claudecode/toolUseId")
        return next(
            (each[1:] for each in [*_callers.get(host, ())] if each[0] == call_id), ("", "")
        )

    described = {"type": "sdk", "name": events.SERVER, "instance": server(host, caller)}
    return {events.SERVER: described} if host.tools else {}

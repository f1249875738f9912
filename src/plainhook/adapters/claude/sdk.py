"""The hooks and tools that `ClaudeAgentOptions` takes."""

from collections import deque
from functools import partial
from typing import Any
from weakref import WeakKeyDictionary

from plainhook.adapters.bridge import Options, Root
from plainhook.adapters.claude import events
from plainhook.adapters.vocabulary import ToolMap
from plainhook.errors import OptionsError
from plainhook.extras import needs_extra
from plainhook.host import Host
from plainhook.records import Json

with needs_extra("claude"):
    from anyio import to_thread
    from claude_agent_sdk import HookMatcher, SdkMcpTool, create_sdk_mcp_server
    from mcp.types import ToolAnnotations

# A tool's handler is given only arguments. Whose call it is, the hook before it knows.
_announced: WeakKeyDictionary[Host, deque[Json]] = WeakKeyDictionary()
_MOST_ANNOUNCED = 256


def hooks(
    options: Options = None, *, root: Root = None, tools: ToolMap | None = None
) -> dict[Any, list[HookMatcher]]:
    """The value for `ClaudeAgentOptions(hooks=...)`."""
    bridge = events.bridge(options, root, tools, lasting=True)
    announced = _announced.setdefault(bridge.host, deque(maxlen=_MOST_ANNOUNCED))

    async def callback(event: Any, *_: object) -> Any:
        if event["hook_event_name"] == "PreToolUse" and event["tool_name"].startswith(
            events.OWN_TOOLS
        ):
            announced.appendleft(event)
        return await to_thread.run_sync(events.answer, bridge, event, abandon_on_cancel=True)

    matcher = partial(HookMatcher, hooks=[callback], timeout=events.timeout(bridge.host))
    matchers = {name: [matcher()] for name in events.HANDLERS}
    if bridge.host._dispatcher.protected_tools():
        matchers["PreToolUse"] = [matcher(on_failure="block")]
    return matchers


def mcp_servers(host: Host) -> dict[str, Any]:
    """The plugins' tools, for `ClaudeAgentOptions(mcp_servers=...)`. Give `hooks` the same host."""
    if not isinstance(host, Host):
        raise OptionsError("mcp_servers takes a Host: build one, and give it to hooks too")
    tools = [
        SdkMcpTool(
            tool.name,
            tool.description,
            {"properties": {}, **tool.parameters},
            partial(_run, host, tool.name),
            ToolAnnotations(read_only_hint=tool.effect == "read"),
        )
        for tool in host.tools
    ]
    return {events.SERVER: create_sdk_mcp_server(events.SERVER, tools=tools)} if tools else {}


async def _run(host: Host, name: str, arguments: Json) -> Json:
    announced, call = _announced.get(host, deque()), (events.OWN_TOOLS + name, arguments)
    caller = next((e for e in announced if (e["tool_name"], e["tool_input"]) == call), {})
    if caller:
        announced.remove(caller)
    session_id, agent = caller.get("session_id", ""), caller.get("agent_type", "")
    result = await host.call_tool(name, arguments, session_id=session_id, agent=agent)
    images = [{"type": "image", "data": i.data, "mimeType": i.mime} for i in result.images]
    return {
        "content": [{"type": "text", "text": result.text}, *images],
        "is_error": result.is_error,
    }

"""The hooks and tools that `ClaudeAgentOptions` takes."""

from collections import deque
from collections.abc import Mapping
from functools import partial
from typing import Any
from weakref import WeakKeyDictionary

import attrs

from plainhook import Host, OptionsError, needs_extra
from plainhook.adapters.claude.table import CLAUDE
from plainhook.adapters.hook_cli import MCP_SERVER, Event, Outcome, answer, hook_timeout
from plainhook.adapters.kit import Options, Root, ToolMap

with needs_extra("claude"):
    from anyio import to_thread
    from claude_agent_sdk import HookMatcher

# An MCP server is told a call's id alone. Its session and agent are known to the hook before it.
_callers: WeakKeyDictionary[Host, deque[tuple[str, str, str]]] = WeakKeyDictionary()
_MAX_CALLERS = 256
_MAX_SESSIONS = 1024


def hooks(
    options: Options = None, *, root: Root = None, tools: ToolMap | None = None
) -> dict[Any, list[HookMatcher]]:
    """The value for `ClaudeAgentOptions(hooks=...)`."""
    adapter = CLAUDE.adapter(options, root, tools, lasting=True)
    callers = _callers.setdefault(adapter.host, deque(maxlen=_MAX_CALLERS))

    started: deque[str] = deque(maxlen=_MAX_SESSIONS)

    def respond(event: Event) -> Outcome:
        """A session starts before the SDK has any hooks, so its first prompt stands in for that."""
        outcome, session_id = answer(CLAUDE, adapter, event), event.text("session_id")
        if event.name != "UserPromptSubmit" or session_id in started:
            return outcome
        started.append(session_id)
        start = answer(CLAUDE, adapter, Event(event.fields | {"hook_event_name": "SessionStart"}))
        context = "\n\n".join(filter(None, [start.context, outcome.context]))
        return attrs.evolve(outcome, context=context)

    async def callback(given: Any, *_: object) -> Any:
        event = Event(given)
        if event.name == "PreToolUse":
            callers.appendleft(
                (event.text("tool_use_id"), event.text("session_id"), event.text("agent_type"))
            )
        outcome = await to_thread.run_sync(respond, event, abandon_on_cancel=True)
        return CLAUDE.reply(event, outcome)

    matcher = partial(HookMatcher, hooks=[callback], timeout=hook_timeout(adapter.host))
    matchers = {name: [matcher()] for name in CLAUDE.events}
    if adapter.host.protected_tools():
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

    described = {"type": "sdk", "name": MCP_SERVER, "instance": server(host, caller)}
    return {MCP_SERVER: described} if host.tools else {}

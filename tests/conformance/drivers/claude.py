"""The Claude Agent SDK, with the Claude Code that it bundles."""

import asyncio
import re
import tempfile
from pathlib import Path

from claude_agent_sdk import (
    AssistantMessage,
    ClaudeAgentOptions,
    ResultMessage,
    TextBlock,
    ThinkingBlock,
    query,
)

from plainhook import Host
from plainhook.adapters.claude import hooks, mcp_servers
from support.rig import Network, Sandbox
from support.rig.claude import Claude, texts
from support.script import SESSION, Driver, Outcome, Request

BUILT_IN = {"read": "Read", "write": "Write", "edit": "Edit", "shell": "Bash"}
KEYS = {"path": "file_path", "oldString": "old_string", "newString": "new_string"}
OWN = "mcp__plainhook__"


def turn(reply):
    if reply.status:
        return {"status": reply.status}
    played = {"text": reply.pieces or ["."]} | (
        {"reasoning": reply.thought} if reply.thought else {}
    )
    if reply.tool in BUILT_IN:
        played["tool"] = (
            BUILT_IN[reply.tool],
            {KEYS.get(k, k): v for k, v in reply.arguments.items()},
        )
    elif reply.tool:
        played["tool"] = OWN + reply.tool, reply.arguments
    return played


def seen(body):
    """What a hook adds comes as a message of its own, which is put with the result before it."""
    request = Request(tools=[tool["name"].removeprefix(OWN) for tool in body["tools"]])
    for message in body["messages"]:
        for block in message["content"] if isinstance(message["content"], list) else ():
            if block["type"] == "tool_result":
                own = [text for text in texts(block) if not text.startswith("[Image: source")]
                request.results.append("\n".join(own))
                parts = block["content"] if isinstance(block["content"], list) else ()
                request.images += [part["source"]["data"] for part in parts if "source" in part]
        for text in texts(message):
            if request.results and re.search("PostToolUse|PostToolBatch", text):
                request.results[-1] += f"\n{text}"
    return request


def run(options, script, *, root, stream=False, **keywords):
    async def converse(settings):
        return [message async for message in query(prompt="go", options=settings)]

    with (
        tempfile.TemporaryDirectory() as folder,
        Network() as network,
        Sandbox(Path(folder), network) as sandbox,
    ):
        claude = Claude(sandbox, map(turn, script))
        servers = mcp_servers(options) if isinstance(options, Host) else {}
        settings = ClaudeAgentOptions(
            hooks=hooks(options, root=root, **keywords),
            mcp_servers=servers,
            cli_path=claude.launcher(),
            cwd=root,
            tools=[*BUILT_IN.values()],
            allowed_tools=[*BUILT_IN.values(), "mcp__plainhook"],
            session_id=SESSION,
        )
        messages = asyncio.run(converse(settings))
    blocks = [b for m in messages if isinstance(m, AssistantMessage) for b in m.content]
    stored = Request(thoughts=[b.thinking for b in blocks if isinstance(b, ThinkingBlock)])
    chunks = [block.text for block in blocks if isinstance(block, TextBlock)]
    (result,) = (message for message in messages if isinstance(message, ResultMessage))
    return Outcome([*map(seen, claude.requests)], result.result, stored, [], chunks)


DRIVERS = [Driver("claude", run, frozenset({"display", "offers", "images", "failures"}))]

"""The Claude Agent SDK, with the Claude Code that it bundles."""

import asyncio
from contextlib import ExitStack

from claude_agent_sdk import (
    AssistantMessage,
    ClaudeAgentOptions,
    ResultMessage,
    TextBlock,
    ThinkingBlock,
    query,
)

from conformance.drivers.claude_code import (
    ALLOWED,
    BUILT_IN,
    MCP_PREFIX,
    calls_a_plugins_tool,
    turn,
)
from plainhook import Host
from plainhook.adapters.claude import CAPABILITIES, hooks, mcp_servers
from support.rig import sandboxed, wire_requests
from support.rig.claude import Claude
from support.script import SESSION, Driver, Outcome, Request


def seen(body):
    """The request, less what Claude Code adds to the names and the results of MCP tools."""
    request = wire_requests.messages(body)
    request.tools = [name.removeprefix(MCP_PREFIX) for name in request.tools]
    request.results = [text.partition("\n[Image: source")[0] for text in request.results]
    return request


def run(options, script, *, root, stream=False, **keywords):
    async def converse(settings):
        return [message async for message in query(prompt="go", options=settings)]

    with sandboxed(root) as sandbox, ExitStack() as cleanup:
        if calls_a_plugins_tool(script) and not isinstance(options, Host):
            options = cleanup.enter_context(Host(options, root=root))
        claude = Claude(sandbox, map(turn, script))
        servers = mcp_servers(options) if isinstance(options, Host) else {}
        settings = ClaudeAgentOptions(
            hooks=hooks(options, root=root, **keywords),
            mcp_servers=servers,
            cli_path=claude.launcher(),
            cwd=root,
            tools=[*BUILT_IN.values()],
            allowed_tools=ALLOWED,
            session_id=SESSION,
        )
        messages = asyncio.run(converse(settings))
    blocks = [b for m in messages if isinstance(m, AssistantMessage) for b in m.content]
    stored = Request(thoughts=[b.thinking for b in blocks if isinstance(b, ThinkingBlock)])
    chunks = [block.text for block in blocks if isinstance(block, TextBlock)]
    (result,) = (message for message in messages if isinstance(message, ResultMessage))
    return Outcome([*map(seen, claude.requests)], result.result, stored, [], chunks)


DRIVERS = [Driver("claude-sdk", "Claude Agent SDK", run, CAPABILITIES, program=True)]

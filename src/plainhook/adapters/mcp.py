"""Serves a host's tools over the Model Context Protocol, which has no place for other hooks."""

import json
import os
from collections.abc import Callable, Mapping
from importlib import metadata
from typing import Any

from plainhook import Host, Tool, needs_extra
from plainhook.adapters.kit import Capability

with needs_extra("mcp"):
    from mcp import types
    from mcp.server import Server
    from mcp.server.stdio import stdio_server

__all__ = ["CAPABILITIES", "serve", "server"]

CAPABILITIES = frozenset({Capability.TOOLS, Capability.IMAGES})


async def serve(host: Host) -> None:
    """Answer one client on the standard streams until it leaves. That is one session."""
    session_id = f"mcp_{os.urandom(8).hex()}"
    tools = server(host, lambda _: (session_id, ""), sees_turns=False)
    async with stdio_server() as (reader, writer):
        await tools.run(reader, writer, tools.create_initialization_options())


def server(
    host: Host, caller: Callable[[Mapping[str, Any]], tuple[str, str]], *, sees_turns: bool = True
) -> Server:
    """`caller` gives the session and the agent of a call, from its `_meta`.

    Unless the host `sees_turns` end, gates run after each call that may write files. That call may
    be the last one, and a failure could reach the model in no later result.
    """

    async def list_tools(*_: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[_described(tool) for tool in host.tools])

    async def call_tool(_: object, params: types.CallToolRequestParams) -> types.CallToolResult:
        session_id, agent = caller(params.meta or {})
        arguments = params.arguments or {}
        result = await host.call_tool(params.name, arguments, session_id=session_id, agent=agent)
        may_write = any(tool.name == params.name and tool.effect == "write" for tool in host.tools)
        if may_write and not sees_turns:
            await host.adispatch("experimental.idle", {"sessionID": session_id})
        # A client cannot be woken, so what plugins have posted rides on the next result.
        # They share one text block, since Copilot joins blocks with nothing between them.
        text = "\n\n".join([result.text, *host.sessions.collect(session_id, idle=True)])
        # No `structured_content`: some clients would show the model that instead of the text.
        content: list[Any] = [types.TextContent(text=_encodable(text))]
        content += [types.ImageContent(data=i.data, mime_type=i.mime) for i in result.images]
        meta = _encodable(result.metadata) or None
        return types.CallToolResult(content=content, is_error=result.is_error, _meta=meta)

    version = metadata.version("plainhook")
    return Server("plainhook", version=version, on_list_tools=list_tools, on_call_tool=call_tool)


def _described(tool: Tool) -> types.Tool:
    reads = tool.effect == "read"
    return types.Tool(
        name=tool.name,
        description=tool.description,
        input_schema=tool.parameters,
        annotations=types.ToolAnnotations(read_only_hint=reads, destructive_hint=not reads),
    )


def _encodable(value: Any) -> Any:
    """A lone surrogate, as from a file name that is not UTF-8, would end the connection."""
    return json.loads(json.dumps(value, ensure_ascii=False).encode(errors="replace"))

"""Runs the plugins' tools for shim/tools.js. OpenCode fires the tool hooks itself."""

from plainhook import Host, Json, ToolCall
from plainhook.adapters.opencode.agent_host import OpenCode

# An agent that is denied one of these outright is not offered the tool.
_PERMISSIONS = {"write": "edit", "command": "shell"}


def attach(host: Host, opencode: OpenCode) -> Json:
    """Serve tool calls, and describe the tools for the shim to register."""

    async def tool(params: Json) -> Json:
        ids = (params.get(key, "") for key in ("sessionID", "agent", "id", "messageID"))
        result = await host.run_tool(ToolCall(params["name"], params["input"], *ids))
        return {"failure": result.text} if result.is_error else result.to_json()

    opencode.channel.methods["tool"] = tool
    return {
        "tools": [
            {
                "name": each.name,
                "description": each.description,
                "input": each.parameters,
                "permission": _PERMISSIONS.get(each.effect),
            }
            for each in host.tools
        ]
    }

"""The worker's half of shim/tools.js. OpenCode fires the tool hooks itself."""

from plainhook._json_record import Json
from plainhook._tools.types import ToolCall
from plainhook.adapters.opencode.agent_host import OpenCode
from plainhook.host import Host

# An agent that is denied one of these outright is not offered the tool.
_PERMISSIONS = {"write": "edit", "command": "shell"}


def attach(host: Host, opencode: OpenCode) -> Json:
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

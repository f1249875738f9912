"""Claude Code, with the hooks that `plainhook install claude` gives it."""

import json
import sys

from plainhook.adapters.claude import CAPABILITIES
from support.rig import installed, wire_requests
from support.rig.claude import Claude
from support.script import Driver, Outcome

BUILT_IN = {"read": "Read", "write": "Write", "edit": "Edit", "shell": "Bash"}
KEYS = {"path": "file_path", "oldString": "old_string", "newString": "new_string"}
MCP_PREFIX = "mcp__plainhook__"
ALLOWED = [*BUILT_IN.values(), "mcp__plainhook"]


def turn(reply):
    if reply.status:
        return {"status": reply.status}
    played = {"text": reply.pieces or ["."]}
    if reply.thought:
        played["reasoning"] = reply.thought
    if reply.tool in BUILT_IN:
        arguments = {KEYS.get(key, key): value for key, value in reply.arguments.items()}
        played["tool"] = BUILT_IN[reply.tool], arguments
    elif reply.tool:
        played["tool"] = MCP_PREFIX + reply.tool, reply.arguments
    return played


def calls_a_plugins_tool(script):
    return any(reply.tool and reply.tool not in BUILT_IN for reply in script)


def run(options, script, *, root):
    flags = ["--tools", ",".join(BUILT_IN.values()), "--allowedTools", ",".join(ALLOWED)]
    if calls_a_plugins_tool(script):
        server = {"command": sys.executable, "args": ["-P", "-m", "plainhook", "mcp"]}
        flags += ["--mcp-config", json.dumps({"mcpServers": {"plainhook": server}})]
    with installed(root, options, "claude") as sandbox:
        claude = Claude(sandbox, map(turn, script))
        printed = claude.run(*flags)
    requests = [wire_requests.messages(body) for body in claude.requests]
    return Outcome(requests, printed[-1]["result"])


DRIVERS = [Driver("claude-code", "Claude Code", run, CAPABILITIES, program=True, embedded=False)]

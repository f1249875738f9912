"""Copilot CLI, with the hooks that `plainhook install copilot` gives it."""

import json
import sys

from plainhook.adapters.copilot import CAPABILITIES
from support.rig import installed
from support.rig.copilot import Copilot, bash, call
from support.script import Driver, Outcome

BUILT_IN = ("read", "write", "edit", "patch", "shell")
MCP_SERVER = {"command": sys.executable, "args": ["-P", "-m", "plainhook", "mcp"], "tools": ["*"]}


def turn(reply, root):
    match reply.tool, reply.arguments:
        case "", _:
            return {"text": reply.pieces}
        case "read", {"path": path}:
            return call("view", path=str(root / path))
        case "shell", {"command": command}:
            return bash(command)
        case "write", {"path": path, "content": content}:
            return call("create", path=str(root / path), file_text=content)
        case "edit", {"path": path, "oldString": old, "newString": new}:
            return call("edit", path=str(root / path), old_str=old, new_str=new)
        case "patch", {"patchText": text}:
            return {"text": ["."], "custom_tool": ("apply_patch", text)}
    return call(f"plainhook-{reply.tool}", **reply.arguments)


def run(options, script, *, root):
    tools = {reply.tool for reply in script if reply.tool}
    servers = {"plainhook": MCP_SERVER} if tools.difference(BUILT_IN) else {}
    with installed(root, options, "copilot") as sandbox:
        turns = [turn(reply, root) for reply in script]
        copilot = Copilot(sandbox, turns, "responses" if "patch" in tools else "chat")
        output = copilot.run("--additional-mcp-config", json.dumps({"mcpServers": servers}))
    return Outcome(copilot.requests, output)


DRIVERS = [
    Driver(
        "copilot",
        "Copilot CLI",
        run,
        CAPABILITIES,
        program=True,
        embedded=False,
        patches=True,
        overwrites=False,
    )
]

"""Gemini CLI, with the hooks that `plainhook install gemini` gives it."""

import sys

from plainhook.adapters.gemini import CAPABILITIES
from support.rig import installed
from support.rig.gemini import Gemini, call
from support.script import Driver, Outcome

BUILT_IN = ("read", "write", "edit", "shell")
MCP_SERVER = {"command": sys.executable, "args": ["-P", "-m", "plainhook", "mcp"]}


def turn(reply):
    match reply.tool, reply.arguments:
        case "", _:
            return {"text": reply.pieces}
        case "read", {"path": path}:
            return call("read_file", file_path=path)
        case "shell", {"command": command}:
            return call("run_shell_command", command=command)
        case "write", {"path": path, "content": content}:
            return call("write_file", file_path=path, content=content)
        case "edit", {"path": path, "oldString": old, "newString": new}:
            return call("replace", file_path=path, old_string=old, new_string=new, instruction=".")
    return call(f"mcp_plainhook_{reply.tool}", **reply.arguments)


def run(options, script, *, root):
    with installed(root, options, "gemini") as sandbox:
        gemini = Gemini(sandbox, map(turn, script))
        if any(reply.tool and reply.tool not in BUILT_IN for reply in script):
            gemini.configure({"mcpServers": {"plainhook": MCP_SERVER}})
        output = gemini.run("--approval-mode=yolo")
    return Outcome(gemini.requests, output)


DRIVERS = [Driver("gemini", "Gemini CLI", run, CAPABILITIES, program=True, embedded=False)]

"""Codex CLI in code mode, with the hooks that `plainhook install codex` gives it."""

import json
import shlex
import sys

from plainhook.adapters.codex import CAPABILITIES
from support.rig import installed, wire_requests
from support.rig.codex import Codex, call
from support.script import Driver, Outcome
from support.workbench import envelope

BUILT_IN = ("read", "write", "edit", "patch", "shell")
MCP_SERVER = f"""
[mcp_servers.plainhook]
command = {json.dumps(sys.executable)}
args = ["-P", "-m", "plainhook", "mcp"]
required = true
startup_timeout_sec = 120
"""


def lines(mark, text):
    return [mark + line for line in text.splitlines()]


def turn(reply):
    match reply.tool, reply.arguments:
        case "", _:
            return {"text": reply.pieces}
        case "read", {"path": path}:
            return call("exec_command", {"cmd": f"cat {shlex.quote(path)}", "login": False})
        case "shell", {"command": command}:
            return call("exec_command", {"cmd": command, "login": False})
        case "write", {"path": path, "content": content}:
            return call("apply_patch", envelope(f"*** Add File: {path}", *lines("+", content)))
        case "edit", {"path": path, "oldString": old, "newString": new}:
            hunk = ["@@", *lines("-", old), *lines("+", new)]
            return call("apply_patch", envelope(f"*** Update File: {path}", *hunk))
        case "patch", {"patchText": text}:
            return call("apply_patch", text)
    return call(f"mcp__plainhook__{reply.tool}", reply.arguments)


def run(options, script, *, root):
    with installed(root, options or {"recommended": False}, "codex") as sandbox:
        codex = Codex(sandbox, map(turn, script))
        codex.trust_hooks()
        if any(reply.tool and reply.tool not in BUILT_IN for reply in script):
            codex.configure(MCP_SERVER)
        output = codex.run()
    return Outcome([wire_requests.responses(body) for body in codex.model.requests], output)


DRIVERS = [Driver("codex", "Codex", run, CAPABILITIES, program=True, embedded=False, patches=True)]

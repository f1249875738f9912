"""Asks Codex whether the user has trusted our hooks. Only the user may record that trust."""

import json
import shutil
import subprocess
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from plainhook import Finding, Json, PlainhookError

HOW_TO_TRUST = "start codex, enter /hooks, and trust each of plainhook's"

_MAX_WAIT_SECONDS = 30


def check_trust(file: Path, root: Path) -> Iterator[Finding]:
    """Check that Codex will run the hooks that we installed in `file`."""
    program = shutil.which("codex")
    if not program:
        yield Finding("codex", "codex is not on PATH, so the hooks' trust was not checked")
        return
    ours = [
        hook
        for hook in _list_hooks(program, root)
        if Path(hook["sourcePath"]).resolve() == file.resolve()
        and "plainhook" in hook.get("command", "")
    ]
    skipped = [h["eventName"] for h in ours if not (h["enabled"] and h["trustStatus"] == "trusted")]
    if not ours:
        remedy = "trust this project in Codex, and leave its feature `hooks` on"
        yield Finding("codex", f"Codex does not load {file}", remedy)
    elif skipped:
        fault = f"Codex skips these hooks, as untrusted or switched off: {', '.join(skipped)}"
        yield Finding("codex", fault, HOW_TO_TRUST)
    else:
        yield Finding("codex", f"Codex trusts the hooks in {file}")


def _list_hooks(program: str, root: Path) -> list[Json]:
    """The hooks that Codex finds for a project, from its JSON-RPC server."""
    with subprocess.Popen(
        [program, "app-server"],
        cwd=root,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        encoding="utf-8",
    ) as server:
        deadline = threading.Timer(_MAX_WAIT_SECONDS, server.terminate)
        deadline.start()
        try:
            _call(server, "initialize", {"clientInfo": {"name": "plainhook", "version": "0"}})
            print(json.dumps({"method": "initialized"}), file=server.stdin)
            listed = _call(server, "hooks/list", {"cwds": [str(root)]})
        finally:
            deadline.cancel()
            server.terminate()
    return [hook for project in listed["data"] for hook in project["hooks"]]


def _call(server: "subprocess.Popen[str]", method: str, params: Json) -> Any:
    request = {"id": method, "method": method, "params": params}
    print(json.dumps(request), file=server.stdin, flush=True)
    for message in map(json.loads, server.stdout or ()):
        if message.get("id") == method:
            if "result" in message:
                return message["result"]
            break
    raise PlainhookError(f"`codex app-server` did not answer {method}")

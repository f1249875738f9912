"""`plainhook hook claude`, which starts anew for every event."""

import json
import os
import sys
import tempfile

from harness import Figure, beside, command


def measure():
    with tempfile.TemporaryDirectory() as folder:
        event = {"hook_event_name": "PreToolUse", "session_id": "s", "cwd": folder}
        write = {"file_path": "a.md", "content": "a \N{EM DASH} b\n"}
        event |= {"tool_name": "Write", "tool_use_id": "t", "tool_input": write}
        env = os.environ | {"XDG_CONFIG_HOME": folder, "XDG_STATE_HOME": folder}
        argv = (sys.executable, "-E", "-P", "-m", "plainhook", "hook", "claude")
        (start,) = beside(
            command(sys.executable, "-c", "import pluggy, attrs"),
            command(*argv, stdin=json.dumps(event).encode(), env=env),
            rounds=60,
        )
    yield Figure("`hook claude` on a write, beside importing pluggy and attrs", start, "<", 4)

"""The installed command hook, which starts anew for every event, under `recommended`."""

import json
import sys
import tempfile
from pathlib import Path

from harness import Figure, beside, command

from plainhook.adapters.hook_cli.settings import argv_of
from support.rig import installed, sandboxed
from support.rig.claude import Claude

FILES = 10


def measure():
    with tempfile.TemporaryDirectory() as folder:
        project = Path(folder).resolve()
        with installed(project, {"recommended": True}, "claude") as sandbox:
            yield from one_hook(sandbox)
            with sandboxed(project) as bare:
                (turn,) = beside(session(bare), session(sandbox), rounds=7)
    what = "Claude Code, ten ASCII reads and ten ASCII edits, beside no plainhook"
    yield Figure(what, turn, "<=", 1.5)


def one_hook(sandbox):
    hooks = json.loads((sandbox.home / ".claude" / "settings.json").read_bytes())["hooks"]
    argv = argv_of(hooks["PreToolUse"][0]["hooks"][0])

    def write(text, **variables):
        event = {"hook_event_name": "PreToolUse", "session_id": "s", "cwd": str(sandbox.project)}
        arguments = {"file_path": "a.md", "content": text}
        event |= {"tool_name": "Write", "tool_use_id": "t", "tool_input": arguments}
        return command(*argv, stdin=json.dumps(event).encode(), env=sandbox.env | variables)

    python = command(sys.executable, "-c", "pass", env=sandbox.env)
    dashed = "a \N{EM DASH} b\n"
    contenders = write("a - b\n"), write(dashed), write(dashed, PLAINHOOK_STANDBY="0")
    idle, busy, alone = beside(python, *contenders, rounds=40)
    yield Figure("the hook with nothing to do, beside `python -c pass`", idle, "<=", 2)
    yield Figure("the hook on a write that it rewrites, beside `python -c pass`", busy, "<=", 10)
    yield Figure("the same with no standby: the first one, or any off Linux", alone, "<=", 10)


def session(sandbox):
    """A contender that runs real Claude Code, on a model that answers at once."""
    names = [f"file{number}.py" for number in range(FILES)]
    turns = []
    for name in names:
        edit = {"file_path": name, "old_string": "size", "new_string": "length"}
        turns += [{"text": [], "tool": ("Read", {"file_path": name})}]
        turns += [{"text": [], "tool": ("Edit", edit)}]
    claude = Claude(sandbox, ())

    def run():
        sandbox.write(dict.fromkeys(names, "size = 1\n"))
        claude.turns[:] = turns
        claude.run("--allowedTools", "Read,Edit")
        assert (sandbox.project / names[-1]).read_text() == "length = 1\n"

    return run

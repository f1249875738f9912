"""What plugins learn of the text that real Claude Code gives the model."""

import json

import pytest

from support import python_with
from support.rig import Sandbox
from support.rig.claude import Claude

DASH = "\N{EM DASH}"
LISTENER = """
    import os
    from plainhook import hookimpl

    @hookimpl
    def context_shown(event):
        with open(os.path.expanduser("~/shown"), "a", encoding="utf-8") as file:
            print(event.text, file=file)
"""


@pytest.mark.agent_host
def test_the_prompt_its_files_instructions_and_commands_all_reach_plugins(network, tmp_path):
    points = "[plainhook]\nlistener = listener"
    python = python_with(tmp_path / "python", "listener", LISTENER, points)
    with Sandbox(tmp_path / "sandbox", network) as sandbox:
        done = sandbox.run([python, "-P", "-m", "plainhook", "install", "claude"])
        assert done.returncode == 0, done.stderr
        sandbox.write(
            {
                "CLAUDE.md": f"rule {DASH} one\n@imported.md\n",
                "imported.md": f"import {DASH} two",
                "attached.md": f"file {DASH} three",
                ".claude/commands/note.md": f"command {DASH} four $ARGUMENTS",
            }
        )
        write = {"file_path": "a.md", "content": f"new {DASH} text"}
        claude = Claude(sandbox, [{"text": ["."], "tool": ("Write", write)}])
        claude.run("--allowedTools", "Write", prompt=f"/note @attached.md typed {DASH} five")
        shown = (sandbox.home / "shown").read_text("utf-8")

    sent = json.dumps(claude.requests[0], ensure_ascii=False)
    for number in ("one", "two", "three", "four", "five"):
        assert f"{DASH} {number}" in sent
        assert f"{DASH} {number}" in shown
    assert write["content"] not in shown

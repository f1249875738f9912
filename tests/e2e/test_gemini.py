"""What only Gemini CLI has: a status above 1 is a refusal, and it may start in a subfolder."""

import sys

import pytest

from support.rig import installed
from support.rig.gemini import Gemini, call
from support.workbench import Folder

pytestmark = pytest.mark.agent_host

DASH = "\N{EM DASH}"
# This gate fails in a new way each time, so only `maxRounds` ends the turn.
GATE = {"name": "never", "tools": ["write"], "run": "echo x >> runs; tr -d '\\n' < runs; false"}


def write(path, content=f"salt {DASH} pepper\n"):
    return call("write_file", file_path=path, content=content)


def test_in_a_subfolder_a_rewritten_call_is_granted_nothing_and_gates_end(tmp_path):
    project = Folder(tmp_path)
    project.run("git init -q")
    signature = f"Sign as Ada {DASH} the builder.\n"
    project.put("sub/GEMINI.md", signature)
    project.put("sub/old.md", f"soup {DASH} warm\n")
    done = {"text": ["done"]}
    turns = [
        write("old.md", f"soup {DASH} warm\ncake {DASH} cold\n{signature}"),
        call("run_shell_command", command=f"cat > b.md <<'E'\ntea {DASH} hot\nE"),
        *(done, write("c.md"), done, write("d.md")),
    ]
    options = {"recommended": True, "guard": {"hooks": [GATE], "maxRounds": 1}}
    with installed(tmp_path, options, "gemini") as sandbox:
        gemini = Gemini(sandbox, turns)
        gemini.run("--allowed-tools=write_file,run_shell_command(ls)", cwd=tmp_path / "sub")

    last = gemini.requests[-1]
    assert "Write plain ASCII" in str(gemini.requests[0].user)
    assert project["sub/old.md"] == f"soup {DASH} warm\ncake - cold\n{signature}"
    assert "denied" in last.results[1] and not (tmp_path / "sub/b.md").exists()
    assert str(last.user).count('[guard "never" failed') == 1
    assert gemini.model.turns == turns[-1:]


def test_a_plainhook_that_is_gone_is_reported_and_blocks_nothing(tmp_path):
    with installed(tmp_path, {"safety": True}, "gemini") as sandbox:
        gemini = Gemini(sandbox, [write("a.md")])
        settings = gemini.settings
        settings.write_text(settings.read_text().replace(sys.executable, "/gone/python"))
        assert "/gone/python" in gemini.run("--approval-mode=yolo")

    assert Folder(tmp_path)["a.md"] == f"salt {DASH} pepper\n"
    assert len(gemini.requests) == 2

"""What only Copilot has: it denies a call whose hook fails, and it loads Claude Code's hooks."""

import json
import os
import shlex
import sys
import sysconfig

import pytest

from support.rig.copilot import Copilot, bash, call
from support.rig.sandbox import sandboxed
from support.workbench import Folder

pytestmark = pytest.mark.agent_host

DASH = "\N{EM DASH}"
INSTRUCTION = "Write plain ASCII"
# This gate always fails, and leaves a line for each run.
GATE = 'name = "never", tools = ["write"], run = "echo ran >> .git/runs; echo NOT YET; false"'


@pytest.fixture
def project(tmp_path):
    folder = Folder(tmp_path)
    folder.run("git init -q && echo old >a && git add a && git commit -qm a && echo new >a")
    return folder


@pytest.fixture
def sandbox(project):
    with sandboxed(project.root) as sandbox:
        sandbox.env["PATH"] = f"{sysconfig.get_path('scripts')}{os.pathsep}{sandbox.env['PATH']}"
        yield sandbox


def create(file, text=f"salt {DASH} pepper\n"):
    return call("create", path=str(file), file_text=text)


def install_claude_as_released(sandbox):
    """The entries that plainhook 0.1.0 wrote, which have no guard against Copilot."""
    command = shlex.join([sys.executable, "-E", "-P", "-m", "plainhook", "hook", "claude"])
    group = {"hooks": [{"type": "command", "command": command}]}
    hooks = {"SessionStart": [group], "PreToolUse": [group]}
    sandbox.write({".claude/settings.local.json": json.dumps({"hooks": hooks})})


@pytest.mark.parametrize("form", ["", "--local", "--project", "0.1.0"])
def test_claudes_hooks_neither_block_nor_half_work(project, sandbox, form):
    project.put("plainhook.toml", "recommended = true\nsafety = true\n")
    if form == "0.1.0":
        install_claude_as_released(sandbox)
    else:
        sandbox.plainhook("install", "claude", *form.split())
    # Python, if started without its arguments, would run the event as a script and fail at `true`.
    view = call("view", path=str(project.root / "a"), forceReadLargeFiles=True)
    copilot = Copilot(sandbox, [view, create(project.root / "a.md"), bash("git reset --hard")])
    copilot.run("--trust-folder")

    assert "new" in copilot.requests[1].results[0]
    assert (project["a.md"], project["a"]) == (f"salt {DASH} pepper\n", "old\n")
    assert INSTRUCTION not in str(copilot.requests[-1])


def test_beside_every_other_install_each_hook_runs_once_and_grants_nothing(project, sandbox):
    options = f"recommended = true\n[guard]\nhooks = [{{ {GATE} }}]\n"
    sandbox.write({".github/copilot-instructions.md": f"Sign as Ada {DASH} the builder.\n"})
    config = sandbox.home / ".config/plainhook/config.toml"
    config.parent.mkdir(parents=True)
    config.write_text(options)
    for words in ("copilot", "copilot --project", "claude --project", "claude --local"):
        sandbox.plainhook("install", *words.split())
    text = f"salt {DASH} pepper\nSign as Ada {DASH} the builder.\n"
    turns = [create(project.root / "a.md", text), bash(f"git commit -am 'fix {DASH} it'")]
    copilot = Copilot(sandbox, turns)
    copilot.run("--trust-folder", allowed=["write"])

    last = copilot.requests[-1]
    assert project["a.md"] == text.replace(DASH, "-", 1)
    assert last.results[0].count("[plainhook] Substituted") == 1
    assert str(last.user).count(INSTRUCTION) == 1
    assert (project[".git/runs"], str(last.user).count("NOT YET")) == ("ran\n", 1)
    assert "Permission denied" in last.results[1]


def test_a_subagent_is_instructed_and_its_write_is_substituted(project, sandbox):
    sandbox.plainhook("install", "copilot")
    task = {"description": "d", "prompt": "p", "name": "n", "agent_type": "general-purpose"}
    copilot = Copilot(sandbox, [call("task", mode="sync", **task), create(project.root / "a.md")])
    copilot.run()

    assert project["a.md"] == "salt - pepper\n"
    assert str(copilot.requests[1].user).count(INSTRUCTION) == 1


def test_a_plainhook_that_is_gone_is_reported_and_blocks_nothing(project, sandbox):
    for words in ("copilot --set safety=true", "copilot --project", "claude --local"):
        sandbox.plainhook("install", *words.split())
    for file in (*sandbox.home.glob(".copilot/hooks/*"), *project.root.glob(".claude/*")):
        file.write_text(file.read_text().replace(sys.executable, "/gone/python"))
    sandbox.env["PATH"] = os.defpath
    copilot = Copilot(sandbox, [create(project.root / "a.md"), bash("touch b")])

    assert "plainhook is off" in copilot.run("--trust-folder")
    assert (project["a.md"], project["b"]) == (f"salt {DASH} pepper\n", "")

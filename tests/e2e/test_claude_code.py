"""The installed command hooks, in the Claude Code that its SDK bundles."""

import json
import sys
import time

import pytest

from support.rig import Sandbox
from support.rig.claude import Claude, texts

DASH = "\N{EM DASH}"
QUOTED = "\N{LEFT DOUBLE QUOTATION MARK}hi\N{RIGHT DOUBLE QUOTATION MARK}"
ALLOWED = ("--allowedTools", "Read,Write,Edit,Bash")


@pytest.fixture
def sandbox(network, tmp_path):
    with Sandbox(tmp_path / "it's h\N{LATIN SMALL LETTER E WITH ACUTE}re", network) as sandbox:
        yield sandbox


def plainhook(sandbox, *arguments):
    done = sandbox.run([sys.executable, "-P", "-m", "plainhook", *arguments])
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def use(tool, **arguments):
    return {"text": ["."], "tool": (tool, arguments)}


def results(claude):
    messages = [m for m in claude.requests[-1]["messages"] if isinstance(m["content"], list)]
    blocks = [b for m in messages for b in m["content"] if b["type"] == "tool_result"]
    return ["\n".join(texts(block)) for block in blocks]


def heard(claude, request=-1):
    return json.dumps(claude.requests[request]["messages"])


def test_writes_and_the_reply_are_plain_and_results_stay_raw(sandbox):
    plainhook(sandbox, "install", "claude", "--set", "recommended=true")
    assert "the hooks in" in plainhook(sandbox, "doctor")
    sandbox.write({"old.md": f"\ufeffa {DASH} b\r\nend\r\n", "json.py": "raise SystemExit(2)"})
    source = f'# a {DASH} b\nsay = "{QUOTED}"\n'
    edit = {"old_string": f"a {DASH} b\nend", "new_string": f"a {DASH} b\nc {DASH} d\nend"}
    claude = Claude(
        sandbox,
        [
            use("Write", file_path="new.py", content=source),
            use("Read", file_path="old.md"),
            use("Bash", command="cat old.md"),
            use("Edit", file_path="old.md", **edit),
            use("Bash", command=f"echo 'x {DASH} y'"),
            {"text": [f"done {DASH} ", "bye"]},
        ],
    )
    printed = claude.run(*ALLOWED)
    assert (sandbox.project / "new.py").read_text() == source.replace(DASH, "-")
    assert (sandbox.project / "old.md").read_bytes().decode() == (
        f"\ufeffa {DASH} b\r\nc - d\r\nend\r\n"
    )
    assert "Write plain ASCII" in json.dumps(claude.requests[0])
    assert "[plainhook] Substituted" in heard(claude, 1)
    _, read, cat, _, echo = results(claude)
    assert (f"a {DASH} b" in read, f"a {DASH} b" in cat, echo) == (True, True, f"x {DASH} y")
    assert printed[-1]["result"] == "done - bye"


def test_a_rewritten_call_still_needs_permission_and_a_new_option_gets_its_hook(sandbox):
    plainhook(sandbox, "install", "claude", "--local", "--set", "recommended=false")
    sandbox.write({"plainhook.toml": "display = true\n"})  # The install has no hook for this.

    def last_reply(_):
        time.sleep(3)  # Claude Code waits for a changed settings file to settle.
        return {"text": [f"done {DASH} bye"]}

    claude = Claude(sandbox, [use("Write", file_path="a.md", content=f"a {DASH} b"), last_reply])
    printed = claude.run("--permission-mode", "default")
    assert [denial["tool_input"]["content"] for denial in printed[-1]["permission_denials"]] == [
        "a - b"
    ]
    assert not (sandbox.project / "a.md").exists()
    assert printed[-1]["result"] == "done - bye"


def test_safety_gates_hints_and_usage_work_across_processes(sandbox):
    gate = {"name": "tidy", "tools": ["write"], "run": "! grep -H TODO a.md"}
    options = ["safety=true", "usage=true", f"guard={json.dumps({'hooks': [gate]})}"]
    plainhook(sandbox, "install", "claude", *(f"--set={option}" for option in options))
    claude = Claude(
        sandbox,
        [
            use("Bash", command="git reset --hard"),
            use("Write", file_path="a.md", content="TODO\n"),
            use("Edit", file_path="a.md", old_string="absent", new_string="x"),
            {"text": ["finished"]},
            use("Write", file_path="a.md", content="mended\n"),
            {"text": ["really finished"]},
        ],
    )
    assert claude.run(*ALLOWED)[-1]["result"] == "really finished"
    assert "hard-reset" in results(claude)[0]
    assert heard(claude, 3).count("edit recovery hint") == 1
    assert "a.md:TODO" not in heard(claude, 3) and "a.md:TODO" in heard(claude, 4)
    total = json.loads(plainhook(sandbox, "usage", "--json"))["total"]["tokens"]
    assert (total["input"], total["output"]) == (6 * 70, 6 * 10)


@pytest.mark.parametrize("fault", ["bad option", "no interpreter"])
def test_commands_are_refused_while_safety_cannot_run(sandbox, fault):
    plainhook(sandbox, "install", "claude", "--set", "safety=true")
    if fault == "bad option":
        sandbox.write({"plainhook.toml": "emojiss = false\n"})
    else:
        settings = sandbox.home / ".claude" / "settings.json"
        settings.write_text(settings.read_text().replace(sys.executable, "/gone/python"))
    claude = Claude(sandbox, [use("Bash", command="touch ran")])
    printed = claude.run(*ALLOWED)
    assert len(results(claude)) == 1 and not (sandbox.project / "ran").exists()
    assert ("emojiss" if fault == "bad option" else "/gone/python") in json.dumps(printed)

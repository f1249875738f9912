"""What only Codex has: its trust in hooks, and the `allow` that a rewrite needs."""

import json
import sys

import pytest

from support.rig import installed, wire_requests
from support.rig.codex import Codex, call
from support.workbench import Folder, envelope

pytestmark = pytest.mark.agent_host

DASH = "\N{EM DASH}"


def add_file(name, line):
    return envelope(f"*** Add File: {name}", f"+{line}")


def test_doctor_knows_of_trust_and_a_rewritten_call_is_granted_nothing(tmp_path):
    project = Folder(tmp_path)
    project.put("AGENTS.md", f"Sign as Ada {DASH} the builder.\n")
    project.put("sub/old.md", f"soup {DASH} warm\n")
    project.run("git init -q")
    outside = tmp_path.with_name("outside.md")
    update = envelope("*** Update File: old.md", "@@", " soup - warm", f"+cake {DASH} cold")
    turns = [
        call("apply_patch", add_file("a.md", f"salt {DASH} pepper")),
        call("apply_patch", add_file("b.md", f"Sign as Ada {DASH} the builder.")),
        call("exec_command", {"cmd": f"cd sub && apply_patch <<'P'\n{update}\nP"}),
        call("apply_patch", add_file(outside, f"out {DASH} side")),
        call("exec_command", {"cmd": f"git commit --allow-empty -m 'fix {DASH} it'"}),
    ]
    with installed(tmp_path, {"recommended": True}, "codex") as sandbox:
        codex = Codex(sandbox, turns, sandbox_mode="workspace-write")
        codex.configure("[sandbox_workspace_write]\nexclude_slash_tmp = true")
        rules = codex.config.with_name("rules")
        rules.mkdir()
        (rules / "a.rules").write_text('prefix_rule(pattern=["git", "commit"], decision="prompt")')
        doctor = [sys.executable, "-P", "-m", "plainhook", "doctor"]

        untrusted = sandbox.run(doctor)
        assert untrusted.returncode == 1 and "enter /hooks" in untrusted.stdout
        assert "trusted_hash" not in codex.config.read_text()
        codex.trust_hooks()
        assert "Codex trusts" in sandbox.plainhook("doctor")
        codex.run()
        rewritten_but_not_run = len(list(sandbox.home.glob(".local/state/**/_notes/*")))

    assert "Write plain ASCII" in json.dumps(codex.model.requests[0])
    assert project["a.md"] == "salt - pepper\n"
    assert project["b.md"] == project["AGENTS.md"]
    assert project["sub/old.md"] == f"soup {DASH} warm\ncake - cold\n"
    *_, patch, commit = wire_requests.responses(codex.model.requests[-1]).results
    assert "approval" in patch and not outside.exists()
    assert "approval" in commit and rewritten_but_not_run == 2

"""The workflow pack in real OpenCode."""

import re
import sys
from pathlib import Path

import pytest

from plainhook import Host
from support.rig import both_versions

ALLOW_ALL = {
    "permissions": [{"action": a, "resource": "*", "effect": "allow"} for a in ("*", "edit")]
}
WRITE = ("write", {"path": "new.txt", "content": "x"})
TOUCH = ("shell", {"command": "touch new.txt"})
READ = ("read", {"path": "a.txt"})


def delegate(agent):
    return ("subagent", {"agent": agent, "description": "Review", "prompt": "Look."})


def listed(rig, kind, key="id"):
    if rig.version == 1:
        return {each["name"]: each for each in rig.api("GET", f"/{kind}")}
    return {each[key]: each for each in rig.api("GET", f"/api/{kind}")["data"]}


def command(rig, session, name, text):
    """What the model is sent for a slash command."""
    rig.command(session, name, text)
    return rig.requests[-1]["messages"][-1]["content"]


def withheld(result):
    """V1 answers for a tool that it did not offer, before any plugin hears of the call."""
    return "read-only" in result or "unavailable tool" in result


def offered(request):
    return {tool["function"]["name"] for tool in request["tools"]}


@both_versions
def test_all_are_listed_a_command_sends_its_text_and_a_skill_loads(shared_opencode):
    rig = shared_opencode(
        [{"tools": [("skill", {"id": "domain-modeling"})]}], options={"workflow": True}
    )
    session = rig.say()
    with Host({"workflow": True}) as host:
        pack = host.catalog

    (skill,) = rig.tool_results()
    assert "One word for each concept" in skill
    if rig.version == 1:  # It loads a copy, which says where the other files are.
        assert Path(re.search("files are in (.+)", skill)[1], "ADR-FORMAT.md").is_file()
    else:
        assert "domain-modeling/ADR-FORMAT.md" in skill
    found = [
        *(each.name in listed(rig, "command", "name") for each in pack.commands),
        *(each.name in listed(rig, "skill") for each in pack.skills),
        *(listed(rig, "agent")[each.name]["mode"] == each.mode for each in pack.agents),
    ]
    assert found == [True] * 26
    typed = "the $& importer, `id` and $ARGUMENTS"
    (plan,) = (each.template for each in pack.commands if each.name == "plan")
    assert command(rig, session, "plan", typed) == plan.replace("$ARGUMENTS", typed)


@both_versions
def test_a_reviewer_cannot_write_though_everything_is_allowed(shared_opencode):
    attempts = [
        WRITE,
        ("edit", {"path": "a.txt", "oldString": "old", "newString": "new"}),
        ("ast_grep_apply", {"planId": "x"}),
        ("task_run", {"command": "touch new.txt", "description": "x"}),
        ("execute", {"code": "1"}),
        TOUCH,
        ("shell", {"command": "cat a.txt > new.txt"}),
        delegate("general"),
    ]
    turns = [
        {"tools": [delegate("security-auditor")]},
        {"tools": [*attempts, ("shell", {"command": "cat a.txt | head -1"}), READ]},
        {"text": "PASS"},
    ]
    options = {"workflow": True, "ast": True, "tasks": True}
    rig = shared_opencode(turns, options=options, files={"a.txt": "old\n"}, config=ALLOW_ALL)

    rig.say()

    parent, first, last, _ = rig.requests
    *refusals, cat, read = (m["content"] for m in last["messages"] if m["role"] == "tool")
    assert list(map(withheld, refusals)) == [True] * len(attempts)
    assert (cat, "1: old" in read) == ("old\n", True)
    writers = {"write", "edit", "ast_grep_apply", "task_run"}
    assert writers <= offered(parent)
    assert not writers & offered(first)
    assert {"read", "bash" if rig.version == 1 else "shell", "ast_grep_search"} <= offered(first)
    assert not (rig.project / "new.txt").exists()
    assert (rig.project / "a.txt").read_text() == "old\n"


def test_a_users_own_wins_and_a_mere_setting_lifts_no_restriction(shared_opencode):
    files = {
        ".opencode/commands/plan.md": "My plan: $ARGUMENTS",
        ".opencode/skills/tdd/SKILL.md": "---\nname: tdd\ndescription: Mine\n---\nMy tests.",
        ".opencode/agents/test-engineer.md": "---\ndescription: Mine\nmode: all\n---\nI write.",
    }
    config = {"agents": {"doubt-reviewer": {"model": "mock/m"}}}
    rig = shared_opencode(options={"workflow": True}, files=files, config=config)

    rig.turns.append({"tools": [WRITE, delegate("test-engineer")]})
    rig.say(agent="doubt-reviewer")
    assert list(map(withheld, rig.tool_results())) == [True, True]

    rig.turns.append({"tools": [WRITE, ("skill", {"id": "tdd"})]})
    session = rig.say(agent="test-engineer")
    assert (rig.project / "new.txt").read_text() == "x"
    assert "My tests." in rig.tool_results()[1]
    assert command(rig, session, "plan", "this") == "My plan: this"

    rig.turns.append({"tools": [("skill", {"id": "domain-modeling"})]})
    command(rig, session, "define", "the $& importer")
    assert "the $& importer" in rig.requests[-2]["messages"][-1]["content"]
    assert "One word for each concept" in rig.tool_results()[-1]


@both_versions
def test_a_reviewer_cannot_write_while_the_worker_is_down(shared_opencode, tmp_path):
    rig = shared_opencode(options={"workflow": True}, files={"a.txt": "old\n"}, config=ALLOW_ALL)
    python, pid = tmp_path / "python", tmp_path / "pid"
    python.write_text(f'#!/bin/sh\necho $$ > {pid}\nexec {sys.executable} "$@"\n')
    python.chmod(0o755)
    rig.launch_with(python)
    session = rig.say(agent="doubt-reviewer")

    python.unlink()
    assert rig.sandbox.run(["sh", "-c", f"kill -9 $(cat {pid})"]).returncode == 0
    rig.turns.append({"tools": [WRITE, TOUCH, delegate("general"), READ]})
    rig.say(session=session)

    write, *refusals, read = rig.tool_results()
    assert ("unavailable tool" if rig.version == 1 else "check is down") in write
    assert ["check is down" in refusal for refusal in refusals] == [True] * 2
    assert "1: old" in read

    # A project that is loaded now has never heard of the agent.
    rig.unload()
    rig.turns.append({"tools": [WRITE, TOUCH]})
    if rig.version == 1:
        with pytest.raises(RuntimeError, match="message: 500"):
            rig.say(session=session)
    else:
        rig.say(session=session)
        assert "Agent not found" in rig.stored(session)[-1]["error"]["message"]
    assert not (rig.project / "new.txt").exists()

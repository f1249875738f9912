"""The exported pack, in the Claude Code that its SDK bundles."""

import json
import sys

import pytest

from plainhook import Host
from support.rig import Sandbox
from support.rig.claude import BINARY, Claude


@pytest.mark.agent_host
def test_claude_code_lists_all_runs_a_command_and_gives_a_reviewer_no_writing_tool(
    network, tmp_path
):
    with Host({"workflow": True}) as host:
        pack = host.catalog
    review = {"subagent_type": "security-auditor", "description": "Audit", "prompt": "Look."}
    with Sandbox(tmp_path, network) as sandbox:
        export = [sys.executable, "-P", "-m", "plainhook", "workflow", "export", ".claude"]
        assert sandbox.run(export).returncode == 0
        claude = Claude(sandbox, [{"text": ["."], "tool": ("Agent", review)}])
        argv = [BINARY, "-p", "/plan the importer", "--output-format", "stream-json", "--verbose"]
        done = sandbox.run(argv, timeout=240)

    assert done.returncode == 0, done.stdout + done.stderr
    start = next(m for m in map(json.loads, done.stdout.splitlines()) if m.get("subtype") == "init")
    assert {each.name for each in pack.agents} <= set(start["agents"])
    assert {each.name for each in pack.skills} <= set(start["skills"])
    assert {each.name for each in pack.commands} <= set(start["slash_commands"])
    assert "Request: the importer" in json.dumps(claude.requests[0]["messages"])
    audit = next(each for each in claude.requests if "an attacker" in json.dumps(each["system"]))
    tools = {tool["name"] for tool in audit["tools"]}
    assert {"Read", "Grep"} <= tools <= {"Read", "Grep", "Glob", "WebFetch", "WebSearch", "Skill"}

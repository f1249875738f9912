"""Shell text and the `strict` preset, in one session each of real OpenCode and Claude Code."""

import json

import pytest

from support.rig import Sandbox
from support.rig.claude import Claude

pytestmark = pytest.mark.agent_host

MESSAGE = "Fix \u201cnames\u201d \u2014 again\n\nIt\u2019s $5 \u2192 `free`.\n"
PLAIN_MESSAGE = 'Fix "names" - again\n\nIt\'s $5 -> `free`.\n'
COMMIT = f"git commit -q --allow-empty -m \"$(cat <<'EOF'\n{MESSAGE}EOF\n)\""
HEREDOC = 'cat > k.py <<\'E\'\n# one \u2014 two\nprint(ord("\u2192"), end="")\nE'
NO_ASCII_FORM = "gr\xf6\xdfe = 1\n"
NOT_ALLOWED = "git tag v1 -m 'Ship it \u2014 now'"


def start_repository(sandbox):
    settings = "git config user.name test && git config user.email test"
    assert sandbox.run(["sh", "-c", f"git init -q && {settings}"]).returncode == 0


def check_the_outcome(sandbox, last_request):
    assert sandbox.run(["git", "log", "-1", "--format=%B"]).stdout == f"{PLAIN_MESSAGE}\n"
    assert (sandbox.project / "k.py").read_text("ascii").startswith("# one - two\n")
    assert sandbox.run(["python3", "k.py"]).stdout == "8594"
    assert not (sandbox.project / "name.py").exists()
    assert sandbox.run(["git", "tag"]).stdout == ""
    heard = json.dumps(last_request["messages"])
    assert heard.count("[plainhook] Substituted") == 2
    assert "Escaped U+2192" in heard
    assert "This call was not run" in heard
    assert "name.py:1" in heard


def test_in_opencode(opencode):
    calls = [
        ("shell", {"command": COMMIT}),
        ("shell", {"command": HEREDOC}),
        ("write", {"path": "name.py", "content": NO_ASCII_FORM}),
        ("shell", {"command": NOT_ALLOWED}),
    ]
    # Only the rewritten command matches this rule.
    rule = {"action": "shell", "resource": "*Ship it - now*", "effect": "deny"}
    turns = [{"tools": [call]} for call in calls]
    rig = opencode(turns, options={"strict": True}, config={"permissions": [rule]})
    start_repository(rig.sandbox)
    rig.play()
    check_the_outcome(rig.sandbox, rig.requests[-1])


def test_in_claude_code(network, tmp_path):
    calls = [
        ("Bash", {"command": COMMIT}),
        ("Bash", {"command": HEREDOC}),
        ("Write", {"file_path": "name.py", "content": NO_ASCII_FORM}),
        ("Bash", {"command": NOT_ALLOWED}),
    ]
    with Sandbox(tmp_path, network) as sandbox:
        sandbox.plainhook("install", "claude", "--set", "strict=true")
        start_repository(sandbox)
        turns = [{"text": ["."], "tool": call} for call in calls]
        claude = Claude(sandbox, [*turns, {"text": ["done"]}])
        asked = json.dumps({"permissions": {"ask": ["Bash(git tag:*)"]}})
        printed = claude.run("--allowedTools", "Write,Bash", "--settings", asked)
        check_the_outcome(sandbox, claude.requests[-1])
    denied = [each["tool_input"].get("command") for each in printed[-1]["permission_denials"]]
    assert "git tag v1 -m 'Ship it - now'" in denied

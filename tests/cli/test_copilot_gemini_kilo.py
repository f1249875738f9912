"""Copilot, Gemini and Kilo: what can be checked without starting the program."""

import json
import os
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest
from click.testing import CliRunner

from plainhook import PlainhookError
from plainhook.adapters.claude.table import CLAUDE
from plainhook.adapters.codex.table import CODEX
from plainhook.adapters.copilot.table import COPILOT
from plainhook.adapters.gemini.table import GEMINI
from plainhook.adapters.hook_cli import Event, Registration, answer
from plainhook.cli.main import cli
from support.rig.toolchains import toolchain

GEMINI_SETTINGS = '// mine\r\n{\r\n\t"hooksConfig": {"disabled": ["plainhook"]} /* why */\r\n}'


@pytest.fixture
def run(home, tmp_path, monkeypatch):
    """Runs the command in this process, in a project."""
    monkeypatch.setenv("HOME", os.fspath(home))
    monkeypatch.setenv("COPILOT_HOME", os.fspath(home / "copilot"))
    monkeypatch.setenv("GEMINI_CLI_HOME", os.fspath(home / "gemini"))
    monkeypatch.setenv("CODEX_HOME", os.fspath(home / "codex"))
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)
    monkeypatch.chdir(tmp_path)
    return lambda words: CliRunner().invoke(cli, words.split(), catch_exceptions=False).output


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    ("agent", "folder", "name", "text", "fault"),
    [
        ("copilot", "copilot", "settings.json", '{"disableAllHooks": true}', "switches hooks off"),
        ("gemini", "gemini/.gemini", "settings.json", GEMINI_SETTINGS, "/hooks enable plainhook"),
        ("kilo", "config/kilo", "plugins/theirs.js", "export default {}", ""),
    ],
)
def test_doctor_checks_an_install_and_uninstall_leaves_the_users_files(
    run, home, tmp_path, agent, folder, name, text, fault
):
    theirs = home / folder / name
    theirs.parent.mkdir(parents=True)
    theirs.write_bytes(text.encode())
    run(f"install {agent} --set recommended=false")
    report = run("doctor")
    assert f"{home / folder}" in report and fault in report
    assert report.count("FAIL") == (1 if fault else 0)
    run(f"uninstall {agent}")
    assert files(home / folder) == {theirs: text.encode()}

    run(f"install {agent} --project")
    assert sys.prefix not in str(files(tmp_path)) and files(tmp_path)
    run(f"uninstall {agent} --project")
    assert files(tmp_path) == {}


@pytest.mark.parametrize("shell", ["bash", "powershell"])
def test_a_hook_whose_program_is_gone_succeeds_in_each_shell(tmp_path, shell):
    wanted = Registration(event="userPromptSubmitted", argv=("/gone/x",), scope="user", timeout=1)
    start = ["bash", "-c"] if shell == "bash" else [toolchain("pwsh"), "-NoProfile", "-Command"]
    env = os.environ | {"HOME": os.fspath(tmp_path), "POWERSHELL_TELEMETRY_OPTOUT": "1"}

    def stdout(command):
        return subprocess.run([*start, command], capture_output=True, env=env, check=True).stdout

    line = json.loads(stdout(COPILOT.settings.entry(wanted)[shell]))
    assert line["type"] == "progress" and "plainhook is off" in line["message"]
    assert stdout(GEMINI.settings.entry(wanted)["hooks"][0]["command"]) == b""


def test_copilot_is_told_of_bad_options_on_a_line_before_the_reply(run, tmp_path):
    (tmp_path / "plainhook.toml").write_text("dashse = true\n")
    event = json.dumps({"sessionId": "s", "cwd": os.fspath(tmp_path), "prompt": "go"})
    done = CliRunner().invoke(cli, ["hook", "copilot", "--event=userPromptSubmitted"], event)
    progress, reply = map(json.loads, done.stdout.splitlines())
    assert (progress["type"], reply) == ("progress", {})
    assert "dashse" in progress["message"]


def test_claudes_hook_ignores_copilot_but_not_a_claude_that_copilot_started(monkeypatch):
    monkeypatch.setenv("COPILOT_CLI", "1")
    from_claude = Event({"hook_event_name": "PreToolUse"})
    assert not CLAUDE.ignores(from_claude)
    assert CLAUDE.ignores(Event(from_claude.fields | {"timestamp": "2026-01-01"}))


@pytest.mark.parametrize(
    ("agent", "prompt", "stop"),
    [(COPILOT, "userPromptSubmitted", "agentStop"), (GEMINI, "BeforeAgent", "AfterAgent")],
    ids=["copilot", "gemini"],
)
def test_a_follow_up_that_comes_back_as_a_prompt_starts_no_turn(tmp_path, agent, prompt, stop):
    adapter = agent.adapter({"asciiOnly": True}, tmp_path, None, lasting=False)
    subprocess.run(["git", "init", "-q", tmp_path], check=True)
    shell = "bash" if agent is COPILOT else "run_shell_command"
    before, after = (name for name in agent.events if name.endswith(("Tool", "ToolUse")))

    def send(name, **fields):
        fields |= {"hook_event_name": name, "session_id": "s", "cwd": os.fspath(tmp_path)}
        return answer(agent, adapter, Event(fields))

    def turn(text, file):
        """A command leaves non-ASCII text, which `asciiOnly` hands back once a turn."""
        call = {"tool_name": shell, "tool_input": {"command": "./generate"}}
        send(prompt, prompt=text)
        send(before, **call)
        (tmp_path / file).write_text(f"{file}: 20\N{DEGREE SIGN}\n", "utf-8")
        send(after, **call, tool_response="")
        return send(stop).follow_up

    with adapter.host:
        follow_up = turn("go", "a.md")
        assert "a.md" in follow_up
        assert turn(follow_up, "b.md") == ""
        assert "c.md" in turn("go on", "c.md")


def put(file, text):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text, "utf-8")


@pytest.mark.parametrize("agent", [CODEX, COPILOT, GEMINI], ids=lambda agent: agent.name)
def test_a_byte_order_mark_that_the_agent_cannot_read_is_named(run, agent):
    file = agent.settings.user()
    put(file, '\ufeff{"hooks": {}}')
    with pytest.raises(PlainhookError, match="byte order mark"):
        run(f"install {agent.name}")
    assert file.read_text("utf-8") == '\ufeff{"hooks": {}}'

    file.unlink()
    run(f"install {agent.name}")
    put(file, "\ufeff" + file.read_text("utf-8"))
    report = run("doctor")
    assert "byte order mark" in report and report.count("FAIL") == 1
    assert "Removed" in run(f"uninstall {agent.name}")


@pytest.mark.parametrize(
    ("rules", "variables", "expected"),
    [
        ({}, {}, "will ask"),
        ({".": "TRUST_FOLDER"}, {}, ""),
        ({"../sibling": "TRUST_PARENT"}, {}, ""),
        ({"..": "TRUST_FOLDER", ".": "DO_NOT_TRUST"}, {}, "not trusted"),
        ({".": "TRUST_FOLDER", "..": "DO_NOT_TRUST"}, {}, ""),
        ({".": "DO_NOT_TRUST"}, {"GEMINI_CLI_TRUST_WORKSPACE": "true"}, ""),
    ],
)
def test_doctor_reads_geminis_folder_trust(run, tmp_path, monkeypatch, rules, variables, expected):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    file = GEMINI.settings.user()
    absolute = {os.path.normpath(tmp_path / path): level for path, level in rules.items()}
    put(file.with_name("trustedFolders.json"), json.dumps(absolute))
    findings = [(expected in each.text, bool(each.remedy)) for each in GEMINI.check(file, tmp_path)]
    assert findings == ([(True, expected == "not trusted")] if expected else [])


def test_doctor_in_a_subfolder_finds_copilots_project_hooks_and_their_trust(
    run, home, tmp_path, monkeypatch
):
    run("install copilot --project")
    for folder in (".git", "sub"):
        (tmp_path / folder).mkdir()
    monkeypatch.chdir(tmp_path / "sub")
    assert "FAIL" not in run("doctor")  # This user has never started Copilot.
    config = home / "copilot" / "config.json"
    put(config, '// Managed.\n{"trustedFolders": ["/elsewhere"]}')
    assert "have not trusted" in run("doctor")
    put(config, json.dumps({"trustedFolders": [os.fspath(tmp_path)]}))
    report = run("doctor")
    assert "plainhook.json run" in report and "FAIL" not in report


@pytest.mark.parametrize(
    ("agent", "start", "name"),
    [
        (CODEX, "SessionStart", "~/codex/AGENTS.md"),
        (COPILOT, "sessionStart", "~/copilot/copilot-instructions.md"),
        (COPILOT, "sessionStart", ".github/instructions/web/ui.instructions.md"),
        (GEMINI, "SessionStart", "~/gemini/.gemini/GEMINI.md"),
        (GEMINI, "SessionStart", "GEMINI.md"),
    ],
)
def test_instructions_from_outside_the_folder_are_the_users_text(run, tmp_path, agent, start, name):
    signature, folder = "Sign as Ada \N{EM DASH} the builder.\n", tmp_path / "sub"
    put(tmp_path / Path(name).expanduser(), signature)
    folder.mkdir()
    adapter = agent.adapter({}, folder, None, lasting=False)
    with adapter.host as host:
        answer(agent, adapter, Event({"hook_event_name": start, "cwd": os.fspath(folder)}))
        write = {"path": "a.md", "content": f"{signature}Mine \N{EM DASH} new.\n"}
        written = host.dispatch("execute.before", {"tool": "write", "input": write})["input"]
    assert written["content"] == f"{signature}Mine - new.\n"

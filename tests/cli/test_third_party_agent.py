"""A table for an agent that is shaped like none of the built-in ones, used by its entry point."""

import json
import os
import subprocess

import pytest

from support import python_with

TABLE = """
from pathlib import Path

from plainhook.adapters import hook_cli
from plainhook.adapters.kit import Capability

ACME = hook_cli.HookAgent(
    name="acme",
    title="Acme",
    capabilities=frozenset({Capability.WRITES, Capability.REFUSALS}),
    events={"Before": hook_cli.BEFORE_TOOL, "Done": hook_cli.STOP},
    fields={"on": "hook_event_name", "dir": "cwd", "tool": "tool_name", "args": "tool_input"},
    tools=hook_cli.ToolFormat(own_prefix=""),
    reply=lambda event, outcome: {"args": outcome.tool_input, "deny": outcome.refusal},
    settings=hook_cli.SettingsFile(
        user=lambda: Path(__file__).with_name("hooks.json"),
        project="hooks.json",
        entry=lambda wanted: {"run": wanted.posix_command},
    ),
)
"""
WRITE = {"path": "a.md", "content": "a \N{EM DASH} b"}


@pytest.fixture
def acme(tmp_path):
    """Installs the table, with one text changed, and returns a function that runs plainhook."""

    def install(old="", new=""):
        assert old in TABLE
        entry_points = "[plainhook.agents]\nacme = acme_table:ACME\n"
        python = python_with(tmp_path / "env", "acme_table", TABLE.replace(old, new), entry_points)

        def run(*arguments, **event):
            return subprocess.run(
                [python, "-m", "plainhook", *arguments],
                input=json.dumps(event),
                capture_output=True,
                text=True,
                cwd=tmp_path,
                env=os.environ | {"PLAINHOOK_STANDBY": "0"},
            )

        return run

    return install


def project(folder, options):
    (folder / ".git").mkdir(parents=True)
    (folder / "plainhook.toml").write_text(options)
    return os.fspath(folder)


def test_a_renamed_cwd_keeps_one_projects_filter_from_another(acme, tmp_path):
    run = acme()
    lax, guarded = project(tmp_path / "lax", ""), project(tmp_path / "guarded", "safety = true")
    for _ in range(2):  # The second hook is sure to leave a filter.
        run("hook", "acme", on="Done", dir=lax)
    call = {"tool": "shell", "args": {"command": "rm -rf .git"}}
    assert "safety rule" in run("hook", "acme", on="Before", dir=guarded, **call).stdout


def test_an_event_that_needs_preparing_is_never_filtered_out(acme, tmp_path):
    flatten = "prepare=lambda event: hook_cli.Event(event.fields | event.fields.get('call', {}))"
    run, folder = acme('title="Acme"', f'title="Acme", {flatten}'), project(tmp_path / "p", "")
    call = {"tool_name": "write", "tool_input": WRITE}
    for _ in range(3):
        done = run("hook", "acme", on="Before", dir=folder, call=call)
        assert json.loads(done.stdout)["args"]["content"] == "a - b"


@pytest.mark.parametrize("command", ["wanted.posix_command", "wanted.argv"])
def test_doctor_finds_the_command_under_any_key(acme, command):
    run = acme("wanted.posix_command", command)
    assert run("install", "acme").returncode == 0
    assert "ok    acme     the hooks in" in run("doctor").stdout


def test_doctor_names_a_reply_that_drops_a_refusal(acme):
    run = acme(', "deny": outcome.refusal')
    run("install", "acme")
    assert "the reply to Before leaves out the outcome's refusal" in run("doctor").stdout


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('name="acme"', 'name="Acme"', "must be its entry point's, 'acme'"),
        ('"tool": "tool_name"', '"tool_name": "tool"', "{'tool': 'tool_name'}"),
        ("hook_cli.STOP", "hook_cli.session_start", "events['Done'] must be a Handler"),
        ("user=lambda: ", "user=", "'user' must be callable"),
        ("ACME = ", "ACME = lambda: ", "must be a HookAgent"),
    ],
)
def test_a_wrong_table_is_named_and_not_installed(acme, old, new, message):
    done = acme(old, new)("install", "acme")
    assert done.returncode == 2
    assert message in done.stderr

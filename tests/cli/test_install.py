"""What `plainhook install` does for every agent with command hooks."""

import json
import os
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

from plainhook import PlainhookError
from plainhook.adapters.hook_cli import Registration
from plainhook.adapters.hook_cli.json_editor import JsonEditor
from plainhook.cli.main import cli
from support.rig.toolchains import toolchain

DASH = "\N{EM DASH}"
THEIRS = {
    "env": {"NAME": "caf\N{LATIN SMALL LETTER E WITH ACUTE}"},
    "hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [{"type": "command", "command": "x"}]}]},
}


@pytest.fixture
def run(home, tmp_path, monkeypatch):
    """Runs the command in this process, in a project, on a machine with no agent."""
    monkeypatch.setenv("HOME", os.fspath(home))
    monkeypatch.setenv("PATH", os.fspath(home / "bin"))
    monkeypatch.delenv("CODEX_HOME", raising=False)
    monkeypatch.chdir(tmp_path)

    def run(*arguments, stdin=""):
        return CliRunner().invoke(cli, arguments, stdin, catch_exceptions=False).output

    return run


def files(*folders):
    return {p: p.read_bytes() for folder in folders for p in folder.rglob("*") if p.is_file()}


@pytest.mark.parametrize(
    "text",
    [
        json.dumps(THEIRS, indent=2, ensure_ascii=False) + "\n",
        json.dumps(THEIRS, indent="\t"),
        json.dumps(THEIRS, separators=(",", ":")),
        "\ufeff" + json.dumps(THEIRS, indent=4, ensure_ascii=False).replace("\n", "\r\n") + "\r\n",
        '{\n  "allow": ["a", "b"],\n\n  "n": 1.50e3\n}\n',
        '{"hooks": {}, "a": 1}',
        '{"hooks": {"Stop": []}}',
        "{ }",
        "",
    ],
)
def test_installing_twice_and_uninstalling_gives_back_the_same_bytes(run, home, text):
    real, link = home / "dotfile", home / "claude" / "settings.json"
    real.write_bytes(text.encode())
    real.chmod(0o640)
    link.parent.mkdir()
    link.symlink_to(real)
    run("install", "claude")
    once = real.read_bytes()
    assert "plainhook" in str(json.loads(once)["hooks"]["Stop"])
    run("install", "claude")
    assert real.read_bytes() == once
    assert "Removed" in run("uninstall", "claude")
    assert (real.read_bytes().decode(), real.stat().st_mode & 0o777) == (text, 0o640)
    assert link.is_symlink()


def test_uninstalling_keeps_what_the_user_has_added_since(run, home):
    file = home / ".codex" / "hooks.json"
    run("install", "codex")
    run("uninstall", "codex")
    assert not file.exists()
    run("install", "codex")
    edited = json.loads(file.read_bytes())
    edited["hooks"]["PreToolUse"] += THEIRS["hooks"]["PreToolUse"]
    file.write_text(json.dumps({**edited, "env": THEIRS["env"]}))
    run("uninstall", "codex")
    assert json.loads(file.read_bytes()) == THEIRS


@settings(max_examples=60)
@given(
    st.recursive(
        st.text('a"\\/,]}* \xe9', max_size=4) | st.none(),
        lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text("a,}"), inner),
        max_leaves=5,
    ),
    st.sampled_from([None, 0, 2, "\t"]),
    st.sampled_from(["", " /* a, ] */ ", " // b, }\n"]),
)
def test_a_value_that_is_added_and_removed_leaves_no_trace(value, indent, comment):
    text = f'{{"list": [{json.dumps(value, indent=indent)}{comment}], "empty": []{comment}}}'
    editor = JsonEditor(text, allows_comments=True)
    editor.append(("list",), {"new": 1})
    editor.append(("empty",), 2)
    editor.append((), [3], "key")
    assert editor.value == {"list": [value, {"new": 1}], "empty": [2], "key": [3]}
    for path in (("list", 1), ("key",), ("empty", 0)):
        editor.remove(path)
    assert editor.text == text


@pytest.mark.parametrize("agent", ["claude", "codex", "opencode"])
def test_recommended_is_chosen_only_for_a_user_with_no_options(run, home, agent):
    config = home / "config" / "plainhook" / "config.toml"
    assert "`recommended` is now on" in run("install", agent)
    assert config.read_text() == "recommended = true\n"
    config.write_text("emojis = false\n")
    assert "recommended" not in run("install", agent)
    assert config.read_text() == "emojis = false\n"


def test_a_dry_run_shows_the_change_and_makes_none(run, home, tmp_path):
    (home / "claude").mkdir()
    (home / "claude" / "settings.json").write_text('{\n  "key": "secret",\n  "a": 1\n}\n')
    for action, sign in (("install", "+"), ("uninstall", "-")):
        before = files(home, tmp_path)
        shown = run(action, "claude", "--dry-run")
        assert f'{sign}    "PreToolUse": [' in shown and "secret" not in shown
        assert "index.js" in run(action, "opencode", "--dry-run")
        assert files(home, tmp_path) == before
        run(action, "claude")
        run(action, "opencode")
    assert "after the name" in run("install", "--dry-run", "claude")


def test_with_no_name_each_agent_that_is_found_is_offered(run, home):
    with pytest.raises(PlainhookError, match="found no agent"):
        run("install")
    (home / ".codex").mkdir()
    (home / "bin").mkdir()
    (home / "bin" / "claude").touch(0o755)
    with pytest.raises(PlainhookError, match="--yes"):
        run("install")
    assert "Found claude, codex." in run("install", stdin="n\ny\n")
    assert (home / ".codex" / "hooks.json").exists() and not (home / "claude").exists()
    run("install", "--yes")
    assert (home / "claude" / "settings.json").exists()
    (home / "config" / "opencode").mkdir()
    assert "Found claude, codex, opencode." in run("install", "--dry-run")


def test_with_no_name_uninstall_offers_each_agent_that_has_plainhook(run, home, tmp_path):
    assert "in no agent" in run("uninstall")
    for words in ("claude", "codex", "kilo", "claude --local", "copilot --project"):
        run("install", *words.split())
    (home / ".gemini").mkdir()
    (home / ".gemini" / "settings.json").write_text("{broken")
    before = files(home, tmp_path)
    shown = run("uninstall", "--dry-run")
    assert "plainhook is in claude, codex, kilo." in shown and "skipped gemini" in shown
    assert "after the name" in run("uninstall", "--dry-run", "claude")
    with pytest.raises(PlainhookError, match="--yes"):
        run("uninstall")
    assert files(home, tmp_path) == before

    assert "codex mcp remove plainhook" in run("uninstall", stdin="n\ny\ny\n")
    assert "plainhook is in claude." in run("uninstall", "--yes")
    assert "in no agent" in run("uninstall")
    assert "plainhook is in claude, copilot." in run("uninstall", "--project", "--yes")
    assert list(tmp_path.iterdir()) == []


def test_a_project_install_holds_no_path_and_runs_the_plainhook_on_path(run, home, tmp_path):
    for agent in ("claude", "codex", "opencode"):
        assert "not on your PATH" in run("install", agent, "--project")
    assert files(home) == {}
    assert (tmp_path / "plainhook.toml").read_text() == "recommended = true\n"
    committed = b"".join(files(tmp_path).values()).decode()
    assert sys.prefix not in committed and os.fspath(home) not in committed

    hooks = json.loads(Path(".claude/settings.json").read_bytes())["hooks"]
    write = {"tool_name": "Write", "tool_input": {"file_path": "a.md", "content": f"a {DASH} b"}}
    event = json.dumps({"hook_event_name": "PreToolUse", **write})

    def fire(path):
        command = hooks["PreToolUse"][0]["hooks"][0]["command"]
        return subprocess.run(
            command,
            shell=True,
            input=event,
            text=True,
            capture_output=True,
            check=True,
            env=os.environ | {"PATH": path},
        ).stdout

    assert '"a - b"' in fire(sysconfig.get_path("scripts"))
    assert fire("/nowhere") == ""  # A colleague with no plainhook is not blocked.
    for agent in ("claude", "codex"):
        run("uninstall", agent, "--project")
        assert not Path(f".{agent}").exists()


def test_a_path_with_spaces_and_quotes_reaches_the_program_from_each_shell(tmp_path):
    folder = tmp_path / "Jos\N{LATIN SMALL LETTER E WITH ACUTE} Q's \u2019$HOME` (x86)"
    folder.mkdir()
    (folder / "python").symlink_to(sys.executable)
    argv = (
        os.fspath(folder / "python"),
        "-c",
        "import sys; print(ascii(sys.argv[1]))",
        folder.name,
    )
    wanted = Registration(event="Stop", argv=argv, scope="user", timeout=1)
    for shell in (
        ["sh", "-c", wanted.posix_command],
        [toolchain("pwsh"), "-NoProfile", "-Command", wanted.powershell_command],
    ):
        env = os.environ | {"HOME": os.fspath(tmp_path), "POWERSHELL_TELEMETRY_OPTOUT": "1"}
        done = subprocess.run(shell, capture_output=True, text=True, env=env)
        assert done.stdout == f"{folder.name!a}\n", done.stderr


def test_arguments_are_not_expanded_on_windows(tmp_path):
    (tmp_path / "$name.tsx").write_text("a \N{RIGHTWARDS ARROW} b", "utf-8")
    # click decides by `os.name`, which only its own module is shown as Windows has it.
    code = """if True:
        import click.core, os, types
        click.core.os = types.SimpleNamespace(**vars(os) | {"name": "nt"})
        import plainhook.__main__
    """
    argv, env = [sys.executable, "-c", code, "rewrite", "$name.tsx"], os.environ | {"name": "x"}
    assert subprocess.run(argv, cwd=tmp_path, env=env, capture_output=True).stdout == b"a -> b"

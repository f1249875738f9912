import subprocess
import sys

import pytest

from support import fake_distribution, plainhook

DASH, ARROW = "\N{EM DASH}", "\N{RIGHTWARDS ARROW}"


@pytest.mark.parametrize(
    "env",
    [
        {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"},
        {"PYTHONIOENCODING": "cp1252"},
    ],
)
def test_only_the_characters_change_whatever_the_locale(env):
    done = plainhook("rewrite", stdin=f"\ufeffa {DASH} \u732b\r\nb\rc{ARROW}", env=env)
    assert (done.returncode, done.stdout) == (0, "\ufeffa - \u732b\r\nb\rc->")
    assert plainhook("demo", env={**env, "PYTHONIOENCODING": "ascii"}).returncode == 0


def test_a_file_larger_than_a_block(tmp_path):
    file = tmp_path / "a \xe9.txt"
    file.write_text(f"\ufeffa{DASH}" + f"{DASH}\u732b" * 200_000 + "\nend", "utf-8")
    done = plainhook("--set=stripNonLatin=true", "--set=readable=false", "rewrite", file)
    assert done.stdout == "\ufeffa-" + "-" * 200_000 + "\nend"


def test_a_line_comes_out_before_the_input_ends():
    argv = [sys.executable, "-m", "plainhook", "rewrite"]
    with subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdin.write(f"a{DASH}\nb".encode())
        process.stdin.flush()
        assert process.stdout.readline() == b"a-\n"


@pytest.mark.parametrize(
    ("command", "status", "said"),
    [("rewrite <&-", 0, 0), ("rewrite >&-", 0, 0), ("hook claude <&-", 1, 1)],
)
def test_a_closed_stream_is_an_empty_one(command, status, said):
    argv = ["sh", "-c", f'"$0" -m plainhook {command}', sys.executable]
    done = subprocess.run(argv, input=b"a\n", capture_output=True)
    assert (done.returncode, done.stdout, done.stderr.count(b"\n")) == (status, b"", said)


def test_doctor_names_a_state_directory_that_cannot_be_written(tmp_path):
    (tmp_path / "file").touch()
    for home, blamed in (("file", True), ("not/yet/made", False)):
        done = plainhook("doctor", cwd=tmp_path, env={"XDG_STATE_HOME": str(tmp_path / home)})
        assert ("FAIL  state" in done.stdout, done.stderr) == (blamed, "")
    assert not (tmp_path / "not").exists()


def test_a_closed_pipe_is_no_traceback():
    argv = [sys.executable, "-m", "plainhook", "rewrite"]
    with subprocess.Popen(argv, stdin=-1, stdout=-1, stderr=-1) as process:
        process.stdout.close()
        process.stdin.write(b"a\n")
        process.stdin.close()
        assert process.stderr.read() == b""


@pytest.mark.parametrize(
    ("arguments", "stdin", "message"),
    [
        (["rewrite", "missing.txt"], b"", "missing.txt"),
        (["rewrite", "."], b"", "directory"),
        (["rewrite"], b"ok\ncaf\xe9\n", "line 2 is not UTF-8"),
        (["rewrite", "--set", "arrows"], b"", "KEY=VALUE"),
        (["demo", "--set", "arow=false"], b"", "'arrows'"),
        (["plugins", "--set", "arrows=no"], b"", "true or false"),
        (["plugins", "--config", "missing.toml"], b"", "cannot read"),
        (["rewrit"], b"", "rewrit"),
        (["install", "opencode", "--project", "--dir", "x"], b"", "not both"),
    ],
)
def test_bad_input_is_one_line_and_exit_2(tmp_path, arguments, stdin, message):
    done = plainhook(*arguments, stdin=stdin, cwd=tmp_path)
    assert done.returncode == 2
    (line,) = done.stderr.splitlines()
    assert message in line


def test_the_demo_follows_the_options():
    assert "fetch -> parse..." in plainhook("demo").stdout
    assert "fetch > parse..." in plainhook("demo", "--set", "readable=false").stdout


def test_plugins_are_listed_in_order_on_or_off():
    rows = [
        line.split() for line in plainhook("plugins", "--set", "math=False").stdout.splitlines()
    ]
    assert rows[0] == ["100", "punctuation", "on", "plainhook"]
    assert ["140", "math", "off", "plainhook"] in rows
    assert ["900", "stripNonLatin", "off", "plainhook"] in rows
    assert rows == sorted(rows, key=lambda row: (int(row[0]), row[1]))
    assert {row[2] for row in rows} == {"on", "off"}


def test_a_plugins_command_that_fails_to_load_is_named_and_spares_the_help(tmp_path):
    points = "[plainhook.commands]\nsour = sour:command"
    fake_distribution(tmp_path, "sour", "raise RuntimeError('boom')", points)
    env = {"PYTHONPATH": str(tmp_path)}
    done = plainhook("sour", "--flag", "x", env=env)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1) and "boom" in done.stderr
    assert "rewrite" in plainhook("--help", env=env).stdout

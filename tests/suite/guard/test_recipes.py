"""Each recipe with its real program, in a project as that program's own generator makes it."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from support.gates import report
from support.rig import npm_program, require
from support.rig.programs import npm_project

BIN = Path(sys.executable).parent


def run(folder, *argv):
    subprocess.run(argv, cwd=folder, check=True, capture_output=True, stdin=subprocess.DEVNULL)


@pytest.fixture
def gate(desk):
    return lambda recipe: desk(guard={"recipes": [recipe]})


@pytest.fixture
def vite(tmp_path):
    """Its tsconfig.json has no files, only references."""
    run(tmp_path, npm_program("create-vite", "7.1.3", "create-vite"), ".", "--template", "react-ts")
    shutil.copytree(
        npm_project("vite-react-ts-7.1.3", tmp_path / "package.json"),
        tmp_path / "node_modules",
        symlinks=True,
    )


def test_tsc_follows_references_and_says_what_it_did_not_check(vite, gate, caplog):
    at = gate("tsc")
    assert "src/n.ts(1,14): error TS2322" in report(at, "src/n.ts", "export const n: number = ''\n")
    assert (report(at, "src/n.ts", "export const n = 1\n"), caplog.messages) == ("", [])
    assert report(at, "scripts/n.ts", "export const n: number = ''\n") == ""
    assert "did not check scripts/n.ts" in caplog.text


def test_a_hook_that_runs_bare_tsc_there_is_said_to_check_nothing(vite, desk, caplog):
    assert report(desk("npx tsc --noEmit"), "src/n.ts", "export const n: number = ''\n") == ""
    assert "checked nothing: tsconfig.json only lists references" in caplog.text


def test_eslint_takes_every_suffix_and_says_which_have_no_rules(vite, gate, caplog):
    at = gate("eslint")
    assert "no-unused-vars" in report(at, "src/n.ts", "const n = 1\n")
    assert (report(at, "src/n.ts", "export const n = 1\n"), caplog.messages) == ("", [])
    assert "Parsing error" in report(at, "n.mjs", "const = 1\n")
    assert report(at, "n.mjs", "const n = 1\n") == ""
    assert "did not check n.mjs" in caplog.text


def test_cargo_checks_test_code(tmp_path, gate, caplog):
    run(tmp_path, require("cargo"), "init", "--lib", "--name", "a", "--vcs", "none")
    at, source = gate("cargo"), (tmp_path / "src/lib.rs").read_text()
    assert "E0425" in report(at, "src/lib.rs", source.replace("add(2, 2)", "missing(2, 2)"))
    assert (report(at, "src/lib.rs", source), caplog.messages) == ("", [])
    assert report(at, "src/stray.rs", "fn (") == ""
    assert "did not check src/stray.rs" in caplog.text


def test_ruff_is_found_in_the_projects_environment_and_new_errors_lead(tmp_path, gate, monkeypatch):
    run(tmp_path, BIN / "uv", "init", "--name", "a", "--vcs", "none", "--python", sys.executable)
    (tmp_path / ".venv/bin").mkdir(parents=True)
    (tmp_path / ".venv/bin/ruff").symlink_to(BIN / "ruff")
    monkeypatch.setenv("PATH", os.defpath)
    (tmp_path / "a_old.py").write_text("".join(f"print(old{n})\n" for n in range(9)))

    told = report(gate("ruff"), "new.py", "print(fresh)\n")

    assert told.index("`fresh`") < told.index("`old0`")
    whole = told.partition("[the whole output is in ")[2].partition("]")[0]
    assert "`old8`" in Path(whole).read_text()


def test_go_leads_with_the_one_error_among_many_packages(tmp_path, gate, monkeypatch, home):
    monkeypatch.setenv("GOCACHE", str(home / "go"))
    run(tmp_path, require("go"), "mod", "init", "example.org/a")
    for number in range(46):
        (tmp_path / f"p{number}").mkdir()
        (tmp_path / f"p{number}/a.go").write_text("package p\n")
    at = gate("go")

    assert "undefined: missing" in report(at, "a/a.go", "package a\n\nvar A = missing\n")
    assert report(at, "a/a.go", "package a\n") == ""


@pytest.mark.parametrize("in_git", [False, True])
def test_a_file_that_a_command_writes_sets_off_a_gate(tmp_path, desk, in_git):
    if in_git:
        run(tmp_path, require("git"), "init")
    at = desk('echo "checked $GUARD_FILE"; false', pathFilter="*.py")

    def shell(command):
        at.event("started")
        at.fire("execute.before", tool="shell", input={"command": command})
        run(tmp_path, "sh", "-c", command)
        at.ran("shell", command=command)
        return "".join(at.idle())

    assert shell("echo a > a.md") == ""
    assert "checked a.py" in shell("echo a > a.py")

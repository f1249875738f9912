"""plainhook as users install it: in a new environment, away from the checkout."""

import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from uv import find_uv_bin

from support import plainhook
from support.rig import require

ROOT = Path(__file__).parents[2]
DASH, EURO = "\N{EM DASH}", "\N{EURO SIGN}"


def run(*argv, cwd=None):
    done = subprocess.run(argv, cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def uv(*arguments):
    run(sys.executable, "-m", "uv", "--quiet", *arguments)


def environment(folder, *requirements):
    python = folder / "my env" / "bin" / "python"
    uv("venv", "--python", sys.executable, python.parents[1])
    uv("pip", "install", "--python", python, *requirements)
    return python


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    uv("build", "--out-dir", folder, ROOT)  # by way of the source distribution
    return next(folder.glob("*.whl"))


def test_the_wheel_carries_the_table_its_licence_and_type_markers(wheel):
    names = set(zipfile.ZipFile(wheel).namelist())
    assert {"plainhook_anyascii/table.tsv", "plainhook_anyascii/LICENSE"} <= names
    assert "plainhook/py.typed" in names


@pytest.mark.parametrize(("source", "version"), [("wheel", 2), ("git", 2), ("wheel", 1)])
def test_the_main_job_in_opencode(shared_opencode, tmp_path, wheel, source):
    if source == "git":
        require("git")
        if not (ROOT / ".git").exists():
            pytest.skip("this copy is not a git repository")
    python = environment(tmp_path, wheel if source == "wheel" else f"git+{ROOT.as_uri()}")
    write = ("write", {"path": "a.py", "content": f"x = 1  # a {DASH} b\n"})
    shell = ("shell", {"command": f"echo 'c {DASH} d'"})
    rig = shared_opencode([{"text": f"e {DASH} f", "tools": [write, shell]}], python=python)

    rig.say()

    assert (rig.project / "a.py").read_text() == "x = 1  # a - b\n"
    assert f"c {DASH} d\n" in rig.tool_results()
    assert "e - f" in [message["content"] for message in rig.requests[-1]["messages"]]


def test_without_extras_every_plugin_loads_and_a_missing_one_is_one_line(tmp_path, wheel):
    python = environment(tmp_path, wheel)
    listing = plainhook("plugins", python=python, cwd=tmp_path)
    assert (listing.returncode, listing.stderr) == (0, "")
    assert plainhook("--help", python=python, cwd=tmp_path).returncode == 0
    done = plainhook("mcp", python=python, cwd=tmp_path)
    assert done.returncode == 2
    (line,) = done.stderr.splitlines()
    assert line.endswith(f"uv pip install --python '{python}' \"plainhook[mcp]\"")


def test_a_missing_extra_is_named_early_and_once_with_a_command_that_installs_it(tmp_path, wheel):
    python = environment(tmp_path, wheel)

    def command(*arguments, stdin=""):
        return plainhook(*arguments, python=python, cwd=tmp_path, stdin=stdin)

    done = command("install", "opencode", "--set", "tasks=true", "--set", "workflow=true")
    assert done.returncode == 0
    (warning,) = done.stderr.splitlines()
    assert "the suite extra is not installed, and is needed by tasks, workflow" in warning
    assert "the mcp extra" in command("install", "claude").stderr
    assert len(command("workflow", "export", "pack").stderr.splitlines()) == 1
    assert command("rewrite", stdin=DASH).stdout == "-"
    done = command("doctor")
    assert done.returncode == 1
    assert "FAIL  extra" in done.stdout

    start = json.dumps({"id": 1, "method": "start", "params": {"directory": str(tmp_path)}})
    worker = [python, "-m", "plainhook.adapters.opencode.worker"]
    done = subprocess.run(worker, input=start + "\n", capture_output=True, text=True, timeout=120)
    assert "plugin 'workflow' is not working: yaml is not installed" in done.stdout
    assert done.stderr.count("yaml") == 1

    path = os.pathsep.join([str(Path(find_uv_bin()).parent), os.environ["PATH"]])
    subprocess.run(warning.split("`")[1], shell=True, check=True, env=os.environ | {"PATH": path})
    assert command("doctor").returncode == 0


def test_the_example_plugin_acts_through_its_entry_point_alone(shared_opencode, tmp_path, wheel):
    example = shutil.copytree(ROOT / "docs" / "example-plugin", tmp_path / "example")
    python = environment(tmp_path, wheel, example, "pytest")
    (example / "plainhook_money.py").unlink()
    assert "3 passed" in run(python, "-m", "pytest", "-q", cwd=example)

    for options, expected in [({}, "EUR5\n"), ({"money": False}, f"{EURO}5\n")]:
        turns = [{"tools": [("write", {"path": "a.md", "content": f"{EURO}5\n"})]}]
        rig = shared_opencode(turns, python=python, options=options)
        rig.say()
        assert (rig.project / "a.md").read_text("utf-8") == expected

import json
import sys

import pytest

from support import plainhook


@pytest.fixture
def run(tmp_path):
    return lambda *arguments: plainhook(*arguments, cwd=tmp_path)


@pytest.fixture
def installed(home, run):
    assert run("install", "opencode").returncode == 0
    return home / "config" / "opencode" / "plugins" / "plainhook"


def snapshot(folder):
    return {p: (p.read_bytes(), p.stat().st_mtime_ns) for p in folder.rglob("*") if p.is_file()}


def test_installing_again_changes_nothing_and_uninstalling_undoes_it(home, run, installed):
    assert json.loads((installed / "launch.json").read_bytes())["python"] == sys.executable
    first = snapshot(home)
    assert [p.name for p in first if not p.is_relative_to(installed.parent)] == ["config.toml"]
    run("install", "opencode")
    assert snapshot(home) == first
    run("uninstall", "opencode")
    assert not list(installed.parent.iterdir())
    assert "not installed" in run("uninstall", "opencode").stdout


def test_uninstalling_from_a_project_leaves_no_empty_folder(tmp_path, run):
    run("install", "kilo", "--project")
    assert (tmp_path / ".kilo").is_dir()
    run("uninstall", "kilo", "--project")
    assert not (tmp_path / ".kilo").exists()


def test_other_peoples_files_are_neither_overwritten_nor_removed(tmp_path, run):
    (tmp_path / "index.js").write_text("mine")
    assert run("install", "opencode", "--dir", ".").returncode == 2
    (tmp_path / "index.js").rename(tmp_path / "mine.js")
    (tmp_path / "empty").mkdir()
    assert run("install", "opencode", "--dir", ".").returncode == 0
    run("uninstall", "opencode", "--dir", ".")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["empty", "mine.js"]


def test_v1_gets_a_file_to_discover_and_is_told_of_tui_json(run, installed):
    loader = installed.with_name("plainhook-v1.js")
    assert json.dumps({"plugin": [str(installed)]}) in run("install", "opencode").stdout
    loader.write_text("mine")
    assert "out of date (plainhook-v1.js)" in run("doctor").stdout
    assert run("install", "opencode").returncode == 2
    run("uninstall", "opencode")
    assert loader.read_text() == "mine"


def test_options_are_saved_beside_the_users_own(home, run):
    file = home / "config" / "plainhook" / "config.toml"
    file.parent.mkdir(parents=True)
    file.write_text("# mine\nmath = false\n\n[results]\nskipTools = ['read']  # why\n")
    run("install", "opencode", "--set", "arrows=false", "--set", "results.keepJson=false")
    assert file.read_text() == (
        "# mine\nmath = false\narrows = false\n\n"
        "[results]\nskipTools = ['read']  # why\nkeepJson = false\n"
    )


def test_bad_options_install_nothing(home, run):
    assert run("install", "opencode", "--set", "arow=false").returncode == 2
    assert snapshot(home) == {}


def test_doctor_passes_a_good_install(run, installed):
    done = run("doctor")
    assert done.returncode == 0
    assert [line.split()[:2] for line in done.stdout.splitlines()][:4] == [
        ["ok", topic] for topic in ("options", "install", "log", "worker")
    ]


def break_interpreter(installed, project):
    launch = json.loads((installed / "launch.json").read_bytes())
    (installed / "launch.json").write_text(json.dumps({**launch, "python": "/gone/python"}))


def list_bad_options(installed, project):
    entry = json.dumps({"package": str(installed), "options": {"emoji": False}})
    (project / "opencode.jsonc").write_text(f'{{ // mine\n"plugins": [{entry},], }}')


def list_a_missing_browser(installed, project):
    entry = {"package": str(installed), "options": {"browser": {"executablePath": "/gone/chrome"}}}
    (project / "opencode.json").write_text(json.dumps({"plugins": [entry]}))


def block_log(installed, project):
    state = installed.parents[3] / "state"
    state.mkdir()
    (state / "plainhook").write_text("")


@pytest.mark.parametrize(
    ("damage", "said"),
    [
        (break_interpreter, "/gone/python is missing"),
        (list_bad_options, "the nearest is 'emojis'"),
        (list_a_missing_browser, "/gone/chrome"),
        (block_log, "cannot be written"),
        (lambda installed, _: (installed / "hooks.js").write_text(""), "out of date (hooks.js)"),
        (lambda installed, _: (installed / "launch.json").unlink(), "in no agent"),
        (lambda _, project: (project / "plainhook.toml").write_text("math = 1"), "'math' must be"),
        (lambda _, project: plainhook("install", "opencode", "--project", cwd=project), "only one"),
    ],
)
def test_doctor_names_each_fault_and_its_remedy(tmp_path, run, installed, damage, said):
    damage(installed, tmp_path)
    done = run("doctor")
    assert done.returncode == 1
    assert said in done.stdout
    assert "To fix it" in done.stdout

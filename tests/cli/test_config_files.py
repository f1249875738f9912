import pytest

from support import fake_distribution, plainhook

SAMPLE = "\N{EM DASH}\N{RIGHTWARDS ARROW}"
RAW_ARROW = "-\N{RIGHTWARDS ARROW}"


@pytest.fixture
def user_file(home):
    path = home / "config" / "plainhook" / "config.toml"
    path.parent.mkdir(parents=True)
    return path


def states(folder, **keywords):
    done = plainhook("plugins", cwd=folder, **keywords)
    return {row.split()[1]: row.split()[2] for row in done.stdout.splitlines()}, done.stderr


def test_each_layer_beats_the_one_before(tmp_path, user_file):
    def rewritten(*flags):
        return plainhook("rewrite", *flags, stdin=SAMPLE, cwd=tmp_path).stdout

    user_file.write_text("arrows = false\nhookTimeoutMs = 500\n")
    assert rewritten() == RAW_ARROW
    (tmp_path / "plainhook.toml").write_text("arrows = true\n")
    assert rewritten() == "-->"
    (tmp_path / "other.toml").write_text("arrows = false\n")
    assert rewritten("--config", "other.toml") == RAW_ARROW
    assert rewritten("--set", "arrows=true", "--config", "other.toml") == "-->"


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("plainhook.toml", b"\xef\xbb\xbf# mine\r\narrows = false"),
        ("pyproject.toml", b"\xef\xbb\xbf[tool.plainhook]\r\narrows = false"),
        ("pyproject.toml", b"[tool]\nplainhook = { arrows = false }\n"),
    ],
)
def test_a_projects_file_is_found_from_a_subdirectory_however_it_was_saved(tmp_path, name, data):
    (tmp_path / name).write_bytes(data)
    (tmp_path / "src").mkdir()
    (tmp_path / "src" / "pyproject.toml").write_text("[project\n")
    assert plainhook("rewrite", stdin=SAMPLE, cwd=tmp_path / "src").stdout == RAW_ARROW


@pytest.mark.parametrize(
    ("data", "cause"),
    [(b"arrows = no", "line 1"), ("a = 1".encode("utf-16"), "not UTF-8"), (b"#" * 2**21, "1 MiB")],
    ids=["syntax", "encoding", "size"],
)
def test_an_unreadable_file_is_named_with_the_cause(tmp_path, data, cause):
    (tmp_path / "plainhook.toml").write_bytes(data)
    done = plainhook("rewrite", cwd=tmp_path)
    assert done.returncode == 2
    assert "plainhook.toml" in done.stderr
    assert cause in done.stderr


def test_the_size_limit_holds_for_a_file_that_has_no_size(tmp_path):
    done = plainhook("plugins", "--config", "/dev/stdin", stdin="#" * 2**21, cwd=tmp_path)
    assert done.returncode == 2
    assert "1 MiB" in done.stderr


@pytest.mark.parametrize("command", ["tasks", "tasks kill", "schedules", "usage"])
def test_commands_that_show_state_take_the_option_flags_too(command):
    assert "--config FILE" in plainhook(*command.split(), "--help").stdout


def test_a_project_cannot_weaken_a_guard_or_run_a_command(tmp_path, user_file):
    user_file.write_text("safety = true\nrecommended = true\n")
    (tmp_path / "plainhook.toml").write_text(
        "syntax = false\nblind = true\nrecommended = false\nsuite = true\nstripNonLatin = true\n"
        "safety.allowForcePush = true\nguard.recipes = ['ruff']\nplugins = ['./x']\n"
    )
    state, warnings = states(tmp_path)
    assert {state[name] for name in ("syntax", "keepTranslations", "stripNonLatin")} == {"on"}
    assert {state[name] for name in ("blind", "guard", "tasks")} == {"off"}
    for key in ("syntax", "blind", "recommended", "suite", "safety", "guard", "plugins"):
        assert repr(key) in warnings


def test_a_project_cannot_have_a_strangers_plugin_imported(tmp_path):
    source = "project_options = True\nopen('imported', 'w')"
    fake_distribution(tmp_path / "site", "other", source, "[plainhook.optional]\nother = other")
    (tmp_path / "plainhook.toml").write_text("other = true\n")
    done = plainhook("rewrite", cwd=tmp_path, env={"PYTHONPATH": str(tmp_path / "site")})
    assert "may not set 'other'" in done.stderr
    assert not (tmp_path / "imported").exists()


def test_a_misspelt_key_in_a_project_is_an_error_too(tmp_path):
    (tmp_path / "plainhook.toml").write_text("emoji = false\n")
    done = plainhook("rewrite", cwd=tmp_path)
    assert done.returncode == 2
    assert "plainhook.toml: unknown option 'emoji'; the nearest is 'emojis'" in done.stderr

"""Options by path: `overrides`, and the config file that is nearest to the file being written."""

import pytest

from plainhook import OptionsError, Refused
from plainhook._config import ConfigFiles
from plainhook.files import write_file
from support import Agent

TEXT = "a \N{EM DASH} b \N{RIGHTWARDS ARROW} c\n"
ARROW_STAYS = "a - b \N{RIGHTWARDS ARROW} c\n"
PLAIN = "a - b -> c\n"


def written(agent, path, text=TEXT):
    return agent.before("write", path=str(path), content=text)["content"]


@pytest.fixture
def agent_in(make_host, tmp_path):
    """An agent that works in a folder of a repository, with the options that its hosts read."""

    def agent_in(folder, files):
        for name, text in {".git/HEAD": "", **files}.items():
            write_file(tmp_path / name, text.encode())
        configs, root = ConfigFiles(), tmp_path / folder
        options = configs.options(root)
        return Agent(make_host(options, root=root, options_for=configs.options_for(root)))

    return agent_in


def test_the_last_override_that_matches_wins(make_agent):
    overrides = [{"files": ["docs"], "arrows": False}, {"files": ["docs/api/*"], "arrows": True}]
    agent = make_agent({"overrides": overrides})
    assert written(agent, "docs/a.md") == ARROW_STAYS
    assert written(agent, "docs/api/a.md", f"other {TEXT}") == f"other {PLAIN}"
    assert written(agent, "a.md") == PLAIN


def test_an_override_can_switch_on_what_is_off_elsewhere(make_agent):
    agent = make_agent({"overrides": [{"files": ["*.md"], "map": {"\xb0": " deg"}}]})
    assert written(agent, "a.md", "It is 5\xb0 here\n") == "It is 5 deg here\n"
    assert written(agent, "a.rst", "It is 5\xb0 here\n") == "It is 5\xb0 here\n"


def test_strict_can_hold_for_some_paths_only(agent_in):
    override = '[[overrides]]\nfiles = ["src"]\nstrict = true'
    agent = agent_in(".", {"plainhook.toml": override, "lib/plainhook.toml": "strict = true"})
    assert written(agent, "a.py", "# caf\xe9\n") == "# caf\xe9\n"
    for folder in ("src", "lib"):
        assert written(agent, f"{folder}/a.py", 'x = "\xe9"\n') == 'x = "\\u00e9"\n'
        with pytest.raises(Refused, match=r"U\+00E9"):
            written(agent, f"{folder}/b.py", "# caf\xe9\n")


def test_text_that_was_shown_stays_under_an_override_too(make_agent):
    agent = make_agent({"overrides": [{"files": ["docs"], "emojis": False}]})
    line = "the user wrote this \N{EM DASH} with some care\n"
    agent.after("read", line, path="old.md")
    assert written(agent, "docs/new.md", line) == line


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ({"arrows": False}, r"overrides\[0\].files' is required"),
        ({"files": "docs"}, "must be a list"),
        ({"files": ["!docs"]}, "cannot be negated"),
        ({"files": ["docs"], "arrow": False}, "the nearest is 'arrows'"),
        ({"files": ["docs"], "arrows": "no"}, "must be true or false"),
        ({"files": ["docs"], "safety": False}, "'safety' cannot be set in 'overrides'"),
    ],
)
def test_a_bad_override_is_an_error_at_once(make_host, override, message):
    with pytest.raises(OptionsError, match=message):
        make_host({"overrides": [override]})


@pytest.mark.parametrize("folder", [".", "lib [old]", "app"])
def test_a_file_has_the_same_options_wherever_the_agent_works(agent_in, tmp_path, folder):
    override = '[[overrides]]\nfiles = ["/docs"]\narrows = false'
    files = {
        "plainhook.toml": f'exclude = ["lib*/made", "vendor"]\n{override}',
        "app/pyproject.toml": '[tool.plainhook]\nexclude = ["/notes.md"]',
        "vendor/pkg/plainhook.toml": "not even TOML",
    }
    agent = agent_in(folder, files)
    expected = {
        "notes.md": PLAIN,
        "docs/a.md": ARROW_STAYS,
        "lib [old]/docs/a.md": PLAIN,
        "lib [old]/made/a.md": TEXT,
        "app/notes.md": TEXT,
        "app/vendor/a.md": PLAIN,
        "vendor/pkg/a.md": TEXT,
    }
    assert {name: written(agent, tmp_path / name) for name in expected} == expected


def test_a_projects_override_sets_text_options_only(agent_in, caplog):
    override = '[[overrides]]\nfiles = ["*"]\nblind = true\nsyntax = false\nrecommended = false'
    agent = agent_in("top [1]", {"top [1]/plainhook.toml": f"recommended = true\n{override}"})
    assert written(agent, "a.py", 'KEYS = {"\u2192": 1}\n') == 'KEYS = {"\u2192": 1}\n'
    assert written(agent, "a.md", "one\u200btwo\n") == "one\u200btwo\n"
    assert [record.args[1] for record in caplog.records] == ["blind", "syntax"]

import pytest

from plainhook import OptionsError
from support import plainhook

TEXT = "a \N{EM DASH} b\n"


@pytest.mark.parametrize(
    ("glob", "path", "excluded"),
    [
        ("*.md", "deep/down/a.md", True),
        ("*.md", "a.txt", False),
        ("vendor", "lib/vendor/x/a.md", True),
        ("vendor/", "vendor/a.md", True),
        ("vendor", "vendored/a.md", False),
        ("docs/**", "docs/.hidden/a.md", True),
        ("docs/**", "lib/docs/a.md", False),
        ("docs/*.md", "./lib/../docs/a.md", True),
        ("docs/*.md", "docs/deep/a.md", False),
        ("docs/old", "docs/old/a.md", True),
        ("./docs/**/*.{md,txt}", "docs/a.txt", True),
        ("/a.md", "a.md", True),
        ("/a.md", "docs/a.md", False),
        ("docs/**", "{root}/docs/a.md", True),
        ("*.md", "../outside.md", True),
        ("", "a.md", False),
        (r"docs\a.md", "docs/a.md", True),
        (r".\docs\**\*.md", "docs/deep/a.md", True),
        ("vendor\\", "lib/vendor/a.md", True),
        (r"app/\[id\].md", "app/[id].md", True),
        ("[*].md", "a.md", False),
    ],
)
def test_nothing_is_substituted_under_a_glob(make_agent, tmp_path, glob, path, excluded):
    agent = make_agent({"exclude": [glob]})
    written = agent.before("write", path=path.format(root=tmp_path), content=TEXT)["content"]
    assert written == (TEXT if excluded else "a - b\n")


def test_directories_above_the_project_do_not_match(make_agent, tmp_path):
    agent = make_agent({"exclude": [tmp_path.name]})
    assert agent.before("write", path=str(tmp_path / "a.md"), content=TEXT)["content"] == "a - b\n"


def test_a_link_into_an_excluded_directory_is_excluded(make_agent, tmp_path):
    (tmp_path / "vendor").mkdir()
    (tmp_path / "alias").symlink_to("vendor")
    agent = make_agent({"exclude": ["vendor"]})
    assert agent.before("write", path="alias/a.md", content=TEXT)["content"] == TEXT


def test_one_string_is_not_taken_for_a_list(make_host):
    with pytest.raises(OptionsError, match="exclude"):
        make_host({"exclude": "*.md"})


def test_a_negated_glob_draws_a_warning(make_host, caplog):
    make_host({"exclude": ["docs", "!docs/a.md"]})
    assert "cannot be negated" in caplog.text


@pytest.mark.parametrize(("setting", "found"), [('["b.md"]', "c"), ("false", "bc"), ("[]", "bc")])
def test_a_project_adds_to_the_globs_and_takes_none_away(tmp_path, home, setting, found):
    (home / "config/plainhook").mkdir(parents=True)
    (home / "config/plainhook/config.toml").write_text('exclude = ["a.md"]')
    (tmp_path / "plainhook.toml").write_text(f"exclude = {setting}")
    for stem in "abc":
        (tmp_path / f"{stem}.md").write_text(TEXT, "utf-8")
    report = plainhook("fix", cwd=tmp_path).stdout
    assert "".join(line[0] for line in report.splitlines()) == found

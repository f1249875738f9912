import json
import shlex
import sys
from importlib import metadata

import pytest
import yaml
from pre_commit.clientlib import load_config

SOURCE = "git+https://example.invalid/plainhook@v1#subdirectory=it's"
HOOKS, WORKFLOW = ".pre-commit-config.yaml", ".github/workflows/plainhook.yml"


def steps(tree):
    return [
        step.get("run") for step in yaml.safe_load(tree.read(WORKFLOW))["jobs"]["check"]["steps"]
    ]


def test_init_writes_a_config_at_the_top_and_offers_the_rest(repo, monkeypatch):
    repo.write("sub/a.md", "one\u200btwo\n")
    monkeypatch.chdir("sub")
    done = repo.run("init")
    assert done.stdout.startswith("Wrote ../plainhook.toml\n")
    assert "plainhook init --pre-commit --ci --agent NAME" in done.stdout
    assert repo.places() == ["a.md:1:4"]
    assert {path.name for path in repo.root.iterdir()} == {".git", "plainhook.toml", "sub"}


def test_hooks_and_ci_get_the_same_version_and_a_second_run_changes_nothing(repo):
    flags = ("--pre-commit", "--ci", "--from", SOURCE)
    assert repo.run("init", *flags).returncode == 0
    hooks = load_config(HOOKS)["repos"][0]["hooks"]
    assert [hook["additional_dependencies"] for hook in hooks] == [[SOURCE]] * 2
    assert shlex.split(steps(repo)[1]) == ["pipx", "install", SOURCE]
    repo.commit()
    assert repo.run(*steps(repo)[2].split()[1:]).returncode == 0
    assert repo.run("init", *flags).stdout.count("Kept ") == 3
    assert repo.git("status", "--porcelain") == ""


@pytest.mark.parametrize(
    "shape",
    [
        "repos:\n{0}",
        "\ufeffrepos:  # ours\r\n\r\n  # first\r\n  {0}",
        "fail_fast: true\nrepos:\n    {0}",
    ],
)
def test_existing_hooks_keep_their_text(repo, shape):
    old = shape.format("-   {repo: meta, hooks: [{id: identity}]}")
    repo.write(HOOKS, old)
    repo.run("init", "--pre-commit", "--from", SOURCE)
    assert [entry["repo"] for entry in load_config(HOOKS)["repos"]] == ["local", "meta"]
    new = repo.read(HOOKS).splitlines(keepends=True)
    assert [line for line in new if line in old] == old.splitlines(keepends=True)


def test_what_init_cannot_extend_is_left_alone(repo):
    repo.commit({HOOKS: "repos: []\n", "pyproject.toml": "[tool.plainhook]\narrows = false\n"})
    done = repo.run("init", "--pre-commit", "--from", SOURCE)
    assert ("Kept pyproject.toml" in done.stdout, "- repo: local" in done.stdout) == (True, True)
    assert repo.git("status", "--porcelain") == ""


@pytest.mark.parametrize(
    ("origin", "pinned"),
    [
        (None, f"plainhook=={metadata.version('plainhook')}"),
        (
            {"url": "https://x.invalid/p", "vcs_info": {"vcs": "git", "commit_id": "c0ffee"}},
            "git+https://x.invalid/p@c0ffee",
        ),
        ({"url": "file:///home/me/plainhook", "dir_info": {}}, None),
    ],
)
def test_the_running_version_is_pinned_if_others_can_get_it(repo, monkeypatch, origin, pinned):
    read_text = metadata.PathDistribution.read_text

    def with_origin(self, name):
        return origin and json.dumps(origin) if name == "direct_url.json" else read_text(self, name)

    monkeypatch.setattr(metadata.PathDistribution, "read_text", with_origin)
    done = repo.run("init", "--ci")
    if pinned:
        assert steps(repo)[1] == f"pipx install {pinned}"
    else:
        assert (done.returncode, "--from" in done.stderr) == (2, True)
        assert repo.git("status", "--porcelain") == ""


def test_on_a_terminal_it_asks(repo, home, monkeypatch):
    monkeypatch.setattr("plainhook_ascii.commands.init._is_interactive", lambda: True)
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("PATH", "")
    (home / ".claude").mkdir()
    assert repo.run("init", "--from", SOURCE, stdin="n\n\ny\n").returncode == 0
    assert ((repo.root / HOOKS).exists(), (repo.root / WORKFLOW).exists()) == (False, True)
    assert "plainhook" in repo.read(".claude/settings.json")
    assert sys.prefix not in repo.read(".claude/settings.json")

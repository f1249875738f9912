"""The shipped hooks, run by the real pre-commit from a real `git commit`."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

MANIFEST = Path(__file__).parents[3] / ".pre-commit-hooks.yaml"
DASH = "\N{EM DASH}"


def pre_commit(*arguments):
    subprocess.run([sys.executable, "-m", "pre_commit", *arguments], check=True)


def commit(message="Work"):
    return subprocess.run(["git", "commit", "-m", message], capture_output=True, encoding="utf-8")


@pytest.fixture
def install(repo, home, monkeypatch):
    """Uses a shipped hook as it is, but from this environment, which spares a download."""
    monkeypatch.setenv("PRE_COMMIT_HOME", str(home / "pre-commit"))
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)

    def install(name, **changes):
        [hook] = [hook for hook in yaml.safe_load(MANIFEST.read_text()) if hook["id"] == name]
        config = {
            "repos": [{"repo": "local", "hooks": [{**hook, "language": "system", **changes}]}]
        }
        repo.commit({".pre-commit-config.yaml": yaml.safe_dump(config), "a.md": f"old {DASH} 1\n"})
        pre_commit("install", "-t", hook["stages"][0])

    return install


def test_the_manifest_is_valid():
    pre_commit("validate-manifest", MANIFEST)


def test_check_stops_a_commit(repo, install):
    install("plainhook-check")
    repo.write("-n.md", f"a {DASH} b\n")
    repo.git("add", ".")
    done = commit()
    assert done.returncode == 1
    assert "-n.md:1:3: U+2014 EM DASH" in done.stderr


@pytest.mark.parametrize(
    ("changes", "old"), [({}, "old - 1\n"), ({"args": ["--staged", "--"]}, f"old {DASH} 1\n")]
)
def test_fix_mends_the_file_and_the_next_commit_passes(repo, install, changes, old):
    install("plainhook-fix", **changes)
    repo.write("a.md", f"old {DASH} 1\nnew {DASH} text\n")
    repo.git("add", ".")
    assert commit().returncode == 1
    repo.git("add", ".")
    assert commit().returncode == 0
    assert repo.git("show", "HEAD:a.md") == f"{old}new - text\n"


def test_unstaged_work_next_to_a_fix_survives_the_stash(repo, install):
    install("plainhook-fix", args=["--staged", "--"])
    repo.write("a.md", f"some new {DASH} text\n")
    repo.git("add", ".")
    repo.write("a.md", f"some new {DASH} text\nunstaged\n")
    assert commit().returncode == 1
    assert repo.read("a.md").endswith("text\nunstaged\n")


def test_a_commit_message_is_rewritten(repo, install):
    install("plainhook-commit-msg")
    repo.write("b.md", "plain\n")
    repo.git("add", ".")
    assert commit(f"Say \u201chi\u201d {DASH} a \u2192 b").returncode == 0
    assert repo.git("log", "-1", "--format=%s") == 'Say "hi" - a -> b\n'


def test_autosquash_finds_an_old_subject_and_trailers_stay(repo, install):
    subject, trailer = (
        f"Add parser {DASH} first cut",
        "Co-authored-by: O\u2019Test <t@example.invalid>",
    )
    repo.commit({"first.md": "plain\n"})
    repo.write("b.md", "draft\n")
    repo.git("add", ".")
    repo.git("commit", "-qm", subject)
    install("plainhook-commit-msg")
    repo.write("b.md", "final\n")
    repo.git("commit", "-qa", "--fixup=HEAD~", "-m", f"Why {DASH} a typo\n\n{trailer}")
    message = repo.git("log", "-1", "--format=%B").strip()
    assert message == f"fixup! {subject}\n\nWhy - a typo\n\n{trailer}"
    repo.git("-c", "sequence.editor=:", "rebase", "-qi", "--autosquash", "--root")
    assert repo.git("log", "--format=%s").splitlines() == ["Work", subject, "Work"]
    assert repo.git("show", "HEAD~:b.md") == "final\n"

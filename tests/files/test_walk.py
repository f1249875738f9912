import os
import subprocess
from pathlib import Path

import pytest

from plainhook.files import repository_top, walk_files, write_file


def lay_out(root, files):
    for name, text in files.items():
        write_file(root / name, text.encode())


def names(root, **keywords):
    found = (Path(entry).relative_to(root).as_posix() for entry in walk_files(root, **keywords))
    return [name for name in found if not name.endswith("ignore")]


@pytest.fixture(params=["git", "no git"])
def root(request, tmp_path, monkeypatch):
    subprocess.run(["git", "init", "-q", tmp_path / "top"], check=True)
    if request.param == "no git":
        monkeypatch.setenv("PATH", "")
    return tmp_path / "top"


def test_the_rules_are_the_same_with_git_and_without(root):
    files = ["a", "local", "old", "x.log", "build/a", "build/in/b", "sub/x.log", "sub/keep.log"]
    lay_out(root, dict.fromkeys([*files, "logs/only.log"], ""))
    rules = {".gitignore": "\ufeffbuild/\r\n*.log", "sub/.gitignore": "!keep.log", ".ignore": "old"}
    lay_out(root, {**rules, ".git/info/exclude": "local"})
    (root / "link").symlink_to("a")
    os.mkfifo(root / "pipe")
    assert names(root) == ["a", "old", "sub/keep.log"]
    assert names(root, ignore_files=(".ignore",)) == ["a", "sub/keep.log"]
    assert names(root, skip=lambda entry: entry.name == "sub") == ["a", "old"]
    assert set(names(root, gitignore=False)) == {*files, "logs/only.log"}
    assert names(root / "sub") == ["keep.log"]
    assert names(root / "logs") == []
    assert names(root / "build") == ["a", "in/b"]
    assert names(root / "build/in") == ["b"]


def test_a_repository_inside_another_has_its_own_rules(root):
    lay_out(root, {".gitignore": "a", "in/.git": "", "in/.gitignore": "b", "in/a": "", "in/b": ""})
    assert names(root) == ["in/a"]
    assert names(root, submodules=False) == []
    assert names(root.parent, submodules=False) == []
    assert (repository_top(root / "in/x"), repository_top(root / "x/y")) == (root / "in", root)


def test_a_tracked_file_counts_although_a_pattern_matches(tmp_path):
    lay_out(tmp_path, {".gitignore": "build", "build/tracked": "", "build/other": ""})
    for command in (["init", "-q"], ["add", "-f", "build/tracked"]):
        subprocess.run(["git", "-C", tmp_path, *command], check=True)
    assert names(tmp_path / "build") == ["tracked"]


def test_write_file_creates_replaces_and_follows_a_link(tmp_path):
    (link := tmp_path / "link").symlink_to("new/file")
    write_file(link, b"one", private=True)
    write_file(link, b"two")
    file = tmp_path / "new/file"
    assert (link.is_symlink(), file.read_bytes()) == (True, b"two")
    assert (file.stat().st_mode & 0o777, list(file.parent.iterdir())) == (0o600, [file])

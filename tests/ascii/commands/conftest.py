import io
import json
import logging
import os
import subprocess
import sys
import warnings

import pytest

from plainhook.cli.main import main
from plainhook_ascii.commands import pool


class Tree:
    """The working directory, with git and the command at hand."""

    def __init__(self, root, monkeypatch, capture):
        self.root, self._monkeypatch, self._capture = root, monkeypatch, capture

    def write(self, name, content):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def read(self, name):
        return (self.root / name).read_bytes().decode()

    def git(self, *arguments, stdin=b""):
        done = subprocess.run(["git", *arguments], cwd=self.root, input=stdin, capture_output=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout.decode()

    def commit(self, files=()):
        for name, content in dict(files).items():
            self.write(name, content)
        self.git("add", "-A")
        self.git("commit", "-qm", "Work")

    def run(self, *arguments, stdin=""):
        """The command's own `main`, in this process, since a start costs more than a test."""
        self._monkeypatch.setattr(sys, "argv", ["plainhook", *map(str, arguments)])
        data = stdin if isinstance(stdin, bytes) else stdin.encode()
        self._monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
        with pytest.raises(SystemExit) as stop:
            main()
        out, err = self._capture.readouterr()
        return subprocess.CompletedProcess(arguments, stop.value.code, out, err)

    def places(self, *arguments):
        done = self.run("check", "--format=json", *arguments)
        assert done.returncode in (0, 1), done.stderr
        found = json.loads(done.stdout)["findings"]
        return [f"{f['path']}:{f['line']}:{f['column']}" for f in found]


@pytest.fixture
def forked_workers(monkeypatch):
    """Fork as a user's run does, in spite of pytest-xdist's thread, which no worker needs."""
    monkeypatch.setattr(pool, "_can_fork", lambda: sys.platform == "linux")
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "This process .* is multi-threaded", DeprecationWarning)
        yield


@pytest.fixture
def tree(tmp_path, monkeypatch, capfd, forked_workers):
    for name in [name for name in os.environ if name.startswith(("GIT_", "PRE_COMMIT"))]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    for role in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{role}_NAME", "test")
        monkeypatch.setenv(f"GIT_{role}_EMAIL", "test@example.invalid")
    monkeypatch.setattr(logging.getLogger("plainhook"), "handlers", [])
    (root := tmp_path / "project").mkdir()
    monkeypatch.chdir(root)
    return Tree(root, monkeypatch, capfd)


@pytest.fixture
def repo(tree):
    tree.git("init", "-qb", "main")
    return tree

"""A throwaway home and project, and the programs started in them."""

import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

from support.rig.network import Network
from support.rig.waiting import PATIENCE


class Sandbox:
    """Programs run in `network`, with their folders under `root`, until `close()`."""

    def __init__(self, root, network):
        self.root = root.resolve()
        self.network = network
        self.home, self.project, tmp = (self.root / name for name in ("home", "project", "tmp"))
        for folder in (self.home, self.project, tmp):
            folder.mkdir(parents=True)
        # Only PATH is inherited, so no provider key, proxy or telemetry exporter gets in.
        self.env = {"PATH": os.environ["PATH"], "HOME": str(self.home), "TMPDIR": str(tmp)}
        self._processes = []

    def write(self, files):
        """Put `{relative path: text or bytes}` in the project, line endings as given."""
        for name, content in files.items():
            path = self.project / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content.encode() if isinstance(content, str) else content)

    def spawn(self, argv, *, cwd=None, stdin=subprocess.DEVNULL, **streams):
        process = subprocess.Popen(
            self.network.command(argv),
            cwd=cwd or self.project,
            env=self.env,
            stdin=stdin,
            encoding="utf-8",
            start_new_session=True,
            **streams,
        )
        self._processes.append(process)
        return process

    def run(self, argv, *, cwd=None, timeout=PATIENCE):
        process = self.spawn(argv, cwd=cwd, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        stdout, stderr = process.communicate(timeout=timeout)
        return subprocess.CompletedProcess(argv, process.returncode, stdout, stderr)

    def plainhook(self, *arguments, cwd=None, python=sys.executable):
        """Run our command, which must succeed, and return what it printed."""
        done = self.run([python, "-P", "-m", "plainhook", *arguments], cwd=cwd)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def close(self):
        while self._processes:
            with self._processes.pop() as process:
                process.terminate()
                try:
                    process.wait(10)
                except subprocess.TimeoutExpired:
                    os.killpg(process.pid, signal.SIGKILL)  # it leads a group of its own
        # The home and project stay for a post-mortem; here OpenCode unpacks megabytes of libraries.
        shutil.rmtree(self.root / "tmp", ignore_errors=True)

    def __enter__(self):
        return self

    def __exit__(self, *exc_info):
        self.close()


@contextmanager
def sandboxed(project):
    """A sandbox with a network of its own, around a project that already exists."""
    with (
        tempfile.TemporaryDirectory() as folder,
        Network() as network,
        Sandbox(Path(folder), network) as sandbox,
    ):
        sandbox.project = project
        yield sandbox


@contextmanager
def installed(project, options, *arguments):
    """The same, after `plainhook install *arguments` in its home has also saved `options`."""
    options = options or {"recommended": False}  # With none, `install` would choose that preset.
    settings = [f"--set={key}={json.dumps(value)}" for key, value in options.items()]
    with sandboxed(project) as sandbox:
        sandbox.plainhook("install", *arguments, *settings, cwd=sandbox.home)
        yield sandbox

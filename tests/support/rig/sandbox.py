"""A throwaway home and project, and the programs started in them."""

import os
import shutil
import signal
import subprocess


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

    def run(self, argv, *, cwd=None, timeout=90):
        process = self.spawn(argv, cwd=cwd, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        stdout, stderr = process.communicate(timeout=timeout)
        return subprocess.CompletedProcess(argv, process.returncode, stdout, stderr)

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

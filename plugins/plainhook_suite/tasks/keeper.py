"""A keeper: the process that supervises one task. It can outlive the agent host, so the log stays
capped and the timeout holds even after a crash.

It reads a `Job` as a line of JSON and writes a `StartReply`. TERM ends the task, and so does a
second line, which gives the reason. It is run by its path and imports neither its own package nor
the host, which would double its size.
"""

import json
import math
import os
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from subprocess import DEVNULL
from threading import Thread

import attrs

from plainhook_suite._shared.processes import MARK, alive, end_tree, members

LOG, OUTCOME = "output.log", "outcome.json"
MAX_LOG_BYTES = 10 * 2**20
_KEPT_LOG_BYTES = 2**20
_EXITED = "exited"
_TERMINAL_SIZE = (30_000, 160)  # So tall that a pager has no reason to stop.


@attrs.frozen
class Job:
    """What a keeper is to run, and the `folder` for the task's log and outcome."""

    id: str
    folder: str
    command: str
    cwd: str
    environment: dict[str, str]
    timeout: float | None
    kill_on_exit: bool
    """Whether the end of the keeper's input, which is the end of the agent host, ends the task."""
    pane: list[str] | None
    """More arguments for tmux's `split-window`, if there is to be a pane."""


@attrs.frozen
class StartReply:
    """Whether the command started. A `problem` may be only a warning, as about tmux."""

    started: bool
    problem: str = ""


@attrs.frozen
class TaskOutcome:
    """How a task ended. The keeper saves it as JSON in the task's folder."""

    status: str
    exit_code: int | None = None
    note: str = ""


class Keeper:
    """Supervises one command: starts it, copies its output to the log and records its end."""

    def __init__(self, job: Job) -> None:
        self._job, self._folder = job, Path(job.folder)
        self._deadline = time.monotonic() + (job.timeout or math.inf)
        self._endings: SimpleQueue[str] = SimpleQueue()  # A signal handler may use this kind.
        signal.signal(signal.SIGTERM, lambda *_: self._endings.put(""))
        self._output, writing_end = _open_output()
        self._shell = subprocess.Popen(
            [shutil.which("bash") or "/bin/sh", "-c", "--", job.command],
            cwd=job.cwd,
            env=job.environment | {MARK: job.id},
            stdin=DEVNULL,
            stdout=writing_end,
            stderr=writing_end,
            process_group=0,  # So that its `kill 0` spares the keeper.
        )
        os.close(writing_end)
        self._copier = Thread(target=self._copy_output, daemon=True)
        self._copier.start()
        Thread(target=self._await_shell, daemon=True).start()
        if job.kill_on_exit:
            Thread(target=self._await_host, daemon=True).start()

    def keep(self) -> None:
        """Return once the command, and all that it started, has ended."""
        while (ending := self._next_ending()) is None:
            pass
        if ending != _EXITED:
            end_tree(os.getpid(), mark=self._job.id)
            self._record(TaskOutcome("killed", note=ending))
            return
        code = self._shell.returncode
        exited = TaskOutcome(_EXITED, code if code >= 0 else 128 - code)
        if left := members(os.getpid(), self._job.id):
            self._record(attrs.evolve(exited, note="processes that it started still run"), 0.5)
        while left and self._next_ending() is None:
            if not any(map(alive, left)):
                left = members(os.getpid(), self._job.id)
        if left:
            end_tree(os.getpid(), mark=self._job.id)
        self._record(exited)

    def _next_ending(self) -> str | None:
        """Wait up to a second for the shell's exit, or for a reason to kill."""
        with suppress(Empty):
            return self._endings.get(timeout=max(0, min(1, self._deadline - time.monotonic())))
        if time.monotonic() < self._deadline:
            return None
        return f"timed out after {self._job.timeout:g} s"

    def _record(self, outcome: TaskOutcome, max_wait: float = 2) -> None:
        self._copier.join(max_wait)  # The notice should have the last lines.
        with suppress(OSError):  # Then the task counts as lost, and the user hears of that.
            _replace(self._folder / OUTCOME, json.dumps(attrs.asdict(outcome)).encode())

    def _await_shell(self) -> None:
        self._shell.wait()
        self._endings.put(_EXITED)

    def _await_host(self) -> None:
        reason = os.read(0, 1024).decode().strip()
        self._endings.put(reason or "the process that started it has ended")

    def _copy_output(self) -> None:
        with suppress(OSError):  # On Linux a terminal's output ends with EIO.
            while chunk := os.read(self._output, 2**16):
                with suppress(OSError):  # A full disk must not stop the command on a full pipe.
                    _append(self._folder / LOG, chunk)


def _open_output() -> tuple[int, int]:
    """The reading and writing ends of a pseudo-terminal, or of a pipe if there is none to be had.

    On a pipe, C's stdio, Perl, Ruby and Python hold back their output until some KiB have come.
    This is not the controlling terminal, so a prompt on /dev/tty still fails at once.
    """
    import termios
    import tty

    try:
        reading_end, writing_end = os.openpty()
    except OSError:
        return os.pipe()
    tty.setraw(writing_end)  # Line ends stay as they were printed.
    termios.tcsetwinsize(writing_end, _TERMINAL_SIZE)
    return reading_end, writing_end


def _append(log: Path, chunk: bytes) -> None:
    with log.open("a+b") as file:
        if file.tell() + len(chunk) <= MAX_LOG_BYTES:
            file.write(chunk)
        else:
            file.seek(-_KEPT_LOG_BYTES, os.SEEK_END)
            _replace(log, b"[earlier output dropped]\n" + file.read() + chunk)


def _replace(file: Path, content: bytes) -> None:
    """Replace a file atomically. `plainhook.files` would load the host into every keeper."""
    new = file.with_suffix(".new")
    new.write_bytes(content)
    new.replace(file)


def _tmux(*arguments: str) -> tuple[str, str]:
    """What tmux prints, and what went wrong."""
    argv = ["tmux", *arguments]
    try:
        done = subprocess.run(argv, stdin=DEVNULL, capture_output=True, text=True, timeout=5)
    except (OSError, subprocess.TimeoutExpired) as error:
        return "", str(error)
    return done.stdout.strip(), done.stderr.strip()


def _answer(answer: StartReply) -> None:
    with suppress(OSError):  # The agent host may be gone already.
        os.write(1, json.dumps(attrs.asdict(answer)).encode() + b"\n")


def main() -> None:
    """Read a job from stdin, answer on stdout, and supervise the command until it ends."""
    job = Job(**json.loads(sys.stdin.buffer.readline()))
    try:
        keeper = Keeper(job)
    except (OSError, ValueError) as error:
        _answer(StartReply(False, str(error)))
        return
    pane = problem = ""
    if job.pane is not None:
        follow = ("tail", "-n", "+1", "-F", os.fspath(Path(job.folder, LOG)))
        pane, problem = _tmux("split-window", "-dhP", "-F", "#{pane_id}", *job.pane, *follow)
    _answer(StartReply(True, problem and f"No tmux pane was opened: {problem}"))
    keeper.keep()
    if pane:
        _tmux("kill-pane", "-t", pane)


if __name__ == "__main__":
    main()

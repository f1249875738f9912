"""Starts a task's keeper."""

import json
import os
import subprocess
import sys
from contextlib import ExitStack, suppress
from pathlib import Path

import attrs

from plainhook import ToolCall, ToolError
from plainhook_suite._shared.environment import UNATTENDED, sanitised
from plainhook_suite.tasks import keeper
from plainhook_suite.tasks.locks import acquire
from plainhook_suite.tasks.options import TaskOptions
from plainhook_suite.tasks.storage import KEEPER_LOCK, TaskStore


def launch(
    store: TaskStore, options: TaskOptions, task_id: str, call: ToolCall, cwd: Path
) -> tuple["subprocess.Popen[bytes]", str]:
    """Start the keeper of a task whose folder exists. Return its process and any warning."""
    job = _job(options, task_id, store.folder(task_id), call, cwd)
    store.log(task_id).touch()
    lock = acquire(store.folder(task_id) / KEEPER_LOCK)
    assert lock, "the folder is new"
    # The keeper must find its modules as this process does, and not in its own folder.
    flags = ["-P", "-E"] if sys.flags.ignore_environment else ["-P"]
    with lock:  # The keeper inherits it, so the task never looks lost while it starts.
        process = subprocess.Popen(
            [sys.executable, *flags, keeper.__file__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            cwd="/",
            pass_fds=[lock.fileno()],
            start_new_session=True,
        )
    assert process.stdin and process.stdout
    with ExitStack() as undo, process.stdout:
        undo.enter_context(process)
        # Recorded first: no command runs that the list does not show.
        store.add(task_id, call.session_id, _one_line(call.arguments["description"]), process.pid)
        with suppress(BrokenPipeError):  # Its output says why.
            process.stdin.write(json.dumps(attrs.asdict(job)).encode() + b"\n")
            process.stdin.flush()
        answer = keeper.StartReply(False, "its keeper failed")
        for line in process.stdout:
            if line.startswith(b"{"):
                answer = keeper.StartReply(**json.loads(line))
                break
            answer = keeper.StartReply(False, line.decode(errors="replace").strip())
        if not answer.started:
            raise ToolError(f"The task did not start: {answer.problem}")
        undo.pop_all()
    if options.tmux and job.pane is None:
        return process, "No tmux pane was opened: the agent host is not running in tmux."
    return process, answer.problem


def _job(options: TaskOptions, task_id: str, folder: Path, call: ToolCall, cwd: Path) -> keeper.Job:
    environment = (
        sanitised(options.env_allowlist) if options.sanitize_env else dict(os.environ) | UNATTENDED
    )
    target = ["-t", options.tmux_target] if options.tmux_target else []
    return keeper.Job(
        id=task_id,
        folder=os.fspath(folder),
        command=call.arguments["command"],
        cwd=os.fspath(cwd),
        environment=environment,
        timeout=call.arguments.get("timeout"),
        kill_on_exit=options.kill_on_exit,
        pane=target if options.tmux and (target or os.environ.get("TMUX")) else None,
    )


def _one_line(text: str) -> str:
    """A description that is safe for a terminal: one short line, with no control character."""
    return " ".join("".join(each if each.isprintable() else " " for each in text).split())[:200]

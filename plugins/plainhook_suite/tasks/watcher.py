"""Follows tasks, and tells their sessions when they end or stall.

One process follows each task, by holding its lock. That is the one that started it, which alone
knows whether the session is busy, or else the next to find the lock free.
"""

import logging
import os
import subprocess
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

import attrs

from plainhook import Context, PlainhookError, ToolCall
from plainhook_suite.tasks.launch import launch
from plainhook_suite.tasks.locks import acquire
from plainhook_suite.tasks.options import TaskOptions
from plainhook_suite.tasks.output import prompt_in, tail
from plainhook_suite.tasks.storage import Task, TaskStore

log = logging.getLogger("plainhook")

_WATCHER_LOCK = "watcher.lock"
_POLL_SECONDS = 0.2
_IDLE_WAIT_SECONDS = 30
_CLOSING_SECONDS = 6
_CLOSED_NOTE = "the agent host closed"
_NOTICE_LINES, _NOTICE_CHARACTERS = 20, 4000


@attrs.frozen
class _Followed:
    lock: BinaryIO
    keeper: "subprocess.Popen[bytes] | None" = None
    """The task's keeper, if this process started it."""

    def release(self) -> None:
        self.lock.close()
        if self.keeper and self.keeper.stdin:
            self.keeper.stdin.close()


class Watcher:
    """Follows this process's tasks, in a thread that runs only while there are any."""

    def __init__(self, context: Context, store: TaskStore) -> None:
        self._context, self._tasks = context, store
        self._options: TaskOptions = context.options
        self._lock = threading.RLock()
        self._followed: dict[str, _Followed] = {}
        self._held: dict[Task, float] = {}
        """The tasks whose notices wait for an idle session, each with the time to stop waiting."""
        self._waits: list[tuple[str, str]] = []
        self._next_stall_check = 0.0
        self._polling = False
        self._closed = threading.Event()

    def start(self, call: ToolCall, cwd: Path) -> tuple[str, str]:
        """Start a task, and return its id and any warning."""
        task_id = f"t-{os.urandom(4).hex()}"
        self._tasks.folder(task_id).mkdir()
        lock = acquire(self._tasks.folder(task_id) / _WATCHER_LOCK)
        assert lock, "the folder is new"
        try:
            keeper, problem = launch(self._tasks, self._options, task_id, call, cwd)
        except BaseException:
            with lock, suppress(PlainhookError):
                self._tasks.forget([task_id])
            raise
        self._follow(task_id, _Followed(lock, keeper))
        return task_id, problem

    def adopt(self) -> None:
        """Follow the tasks of processes that have ended."""
        with self._lock:
            for task in self._tasks.tasks():
                if task.keeper or not task.reported:
                    folder = self._tasks.folder(task.id)
                    folder.mkdir(exist_ok=True)
                    if lock := acquire(folder / _WATCHER_LOCK):
                        self._follow(task.id, _Followed(lock))

    def dismiss(self, task: Task) -> None:
        """Cancel a task's notices, because its session already knows."""
        with self._lock:
            self._tasks.mark_reported([task.id])
            self._context.sessions.withdraw(_key(task))
            self._context.sessions.withdraw(_key(task, "stall"))

    @contextmanager
    def awaiting(self, task: Task, session_id: str) -> Iterator[None]:
        """Post no notice of a task while its own session waits for it in a tool call."""
        wait = (task.id, session_id)
        self._waits.append(wait)
        try:
            yield
        finally:
            self._waits.remove(wait)

    def check(self, starting: str | None = None) -> None:
        """Post the notices that are due. A busy session's wait, unless its turn is `starting`."""
        with self._lock:
            self._hurry_notices(starting)
            if not self._followed:
                return
            tasks = {task.id: task for task in self._tasks.tasks() if task.id in self._followed}
            awaited = {key for key, task in tasks.items() if (key, task.session_id) in self._waits}
            for task in tasks.values():
                if not (task.running or task.reported or task.id in awaited):
                    self._report_end(task, wait_for_idle=task.session_id != starting)
            self._report_stalls([task for task in tasks.values() if task.running])
            live = awaited | {key for key, task in tasks.items() if task.keeper}
            over = [each for each in self._followed if each not in live]
            for followed in map(self._followed.pop, over):
                followed.release()
                if followed.keeper:  # Not here: if the record was lost, it may still be running.
                    threading.Thread(target=followed.keeper.wait, daemon=True).start()
            if over:
                self._context.agent_host.keep_loaded(bool(self._followed), "tasks")
                self._tasks.prune(self._options.max_tasks)

    def close(self) -> None:
        """Post the last notices, kill our tasks if `killOnExit` is set, and release the locks."""
        self._closed.set()
        with self._lock:
            try:
                self.check()
                if self._options.kill_on_exit:
                    self._kill_own()
            finally:
                while self._followed:
                    self._followed.popitem()[1].release()
                self._context.agent_host.keep_loaded(False, "tasks")

    def _kill_own(self) -> None:
        """End the tasks that this process started, and tell the user and their sessions."""
        keepers = {key: each.keeper for key, each in self._followed.items() if each.keeper}
        if not keepers:
            return
        tasks = [task for task in self._tasks.tasks() if task.id in keepers]
        for keeper in keepers.values():
            assert keeper.stdin
            with suppress(OSError):  # It has just ended.
                os.write(keeper.stdin.fileno(), f"{_CLOSED_NOTE}\n".encode())
        # Reported before the wait, as a closing agent host may not wait for us.
        for task in tasks:
            self._report_closing(task)
        deadline = time.monotonic() + _CLOSING_SECONDS
        for keeper in keepers.values():
            with suppress(subprocess.TimeoutExpired):  # It goes on killing without us.
                keeper.wait(deadline - time.monotonic())

    def _report_closing(self, task: Task) -> None:
        if task.running:
            killed = attrs.evolve(task, status="killed", note=_CLOSED_NOTE)
            self._context.agent_host.tell(f"A background task did not finish: {killed}")
            self._report_end(killed, wake=False)  # The session may be long over.
        elif task.keeper:
            self._context.agent_host.tell(
                f"What background task {task.id} left running was killed, as {_CLOSED_NOTE}."
            )
        elif not task.reported:
            self._report_end(task, wake=False)

    def _follow(self, task_id: str, followed: _Followed) -> None:
        with self._lock:
            if self._closed.is_set():
                followed.release()
                return
            self._followed[task_id] = followed
            self._context.agent_host.keep_loaded(True, "tasks")
            if not self._polling:
                self._polling = True
                threading.Thread(target=self._poll, name="plainhook-tasks", daemon=True).start()

    def _poll(self) -> None:
        fault = ""
        while not self._closed.wait(5 if fault else _POLL_SECONDS):
            try:
                self.check()
                fault = ""
            except (PlainhookError, OSError) as error:
                if not fault:
                    log.warning("tasks cannot be followed for now: %s", error)
                fault = str(error)
            with self._lock:
                if not (self._followed or self._held):
                    self._polling = False
                    return

    def _report_end(self, task: Task, *, wait_for_idle: bool = False, wake: bool = True) -> None:
        lines = tail(self._tasks.log(task.id), _NOTICE_LINES)[-_NOTICE_CHARACTERS:]
        output = f"The end of its output:\n{lines}" if lines else "It printed nothing."
        self._context.sessions.withdraw(_key(task, "stall"))
        hold = wait_for_idle and self._context.sessions.busy(task.session_id)
        # Posted first, and once: a crash in between neither loses the notice nor doubles it.
        text, key = f"[background task ended] {task}\n{output}", _key(task)
        self._context.post(task.session_id, text, key=key, when_idle=hold, once=key, wake=wake)
        self._tasks.mark_reported([task.id])
        if hold:
            self._held[task] = time.monotonic() + _IDLE_WAIT_SECONDS

    def _hurry_notices(self, starting: str | None) -> None:
        """In a long turn, a notice stops waiting for the end and joins the next request."""
        sessions = self._context.sessions
        for task, until in list(self._held.items()):
            if task.session_id != starting and time.monotonic() < until:
                continue
            del self._held[task]
            if (post := sessions.waiting(_key(task))) and sessions.busy(post.session_id):
                sessions.withdraw(post.key)
                sessions.post(post.session_id, post.text, key=post.key)

    def _report_stalls(self, tasks: list[Task]) -> None:
        if not self._options.stall_detection or time.monotonic() < self._next_stall_check:
            return
        self._next_stall_check = time.monotonic() + self._options.stall_check_interval_ms / 1000
        for task in tasks:
            file = self._tasks.log(task.id)
            if task.stall_reported or not (prompt := prompt_in(file)):
                continue
            if time.time() - file.stat().st_mtime >= self._options.stall_threshold_ms / 1000:
                text = (
                    f"[background task stalled] {task}\n"
                    f"It seems to be waiting for input: {prompt}\n"
                    f"Nobody can answer. End it with {self._context.tool_name('task_kill')}, "
                    "and run it again non-interactively, with a flag such as --yes."
                )
                key = _key(task, "stall")
                self._context.post(task.session_id, text, key=key, once=key)
                self._tasks.mark_stall_reported(task.id)


def _key(task: Task, kind: str = "end") -> str:
    return f"task-{kind}:{task.id}"

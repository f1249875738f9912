"""A project's tasks, in a file that all of its processes share."""

import json
import os
import shutil
import signal
import time
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

import attrs

from plainhook import PlainhookError, Store
from plainhook_suite._shared.processes import end_tree
from plainhook_suite.tasks.keeper import LOG, OUTCOME, TaskOutcome
from plainhook_suite.tasks.locks import is_held

KEEPER_LOCK = "keeper.lock"
_LOST = TaskOutcome("killed", note="lost in a crash or a restart")
_KILL_SECONDS = 30

_SCHEMA = """
CREATE TABLE task (
    place INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, session_id TEXT NOT NULL,
    description TEXT NOT NULL, started REAL NOT NULL, keeper INTEGER,
    status TEXT NOT NULL DEFAULT 'running', exit_code INTEGER, note TEXT NOT NULL DEFAULT '',
    reported INTEGER NOT NULL DEFAULT 0, stall_reported INTEGER NOT NULL DEFAULT 0
)
"""


@attrs.frozen
class Task:
    """A background command. The fields are columns of its table, and `str` is its status line."""

    id: str
    session_id: str
    description: str
    started: float
    keeper: int | None
    """The keeper's process id, until the last of the task's processes has ended."""
    status: str
    """`running`, `exited` or `killed`."""
    exit_code: int | None
    note: str
    reported: bool = attrs.field(converter=bool)
    """Whether its session needs no notice of its end."""
    stall_reported: bool = attrs.field(converter=bool)

    @property
    def running(self) -> bool:
        """Whether the task's shell is still running."""
        return self.status == "running"

    def __str__(self) -> str:
        code = "" if self.exit_code is None else f" {self.exit_code}"
        note = f" ({self.note})" if self.note else ""
        return f"{self.id} [{self.status}{code}] {self.description}{note}"


class TaskStore:
    """A project's tasks. There is no file until the first is added."""

    def __init__(self, store: Store) -> None:
        self._store = store
        store.define(_SCHEMA)

    def folder(self, task_id: str) -> Path:
        """The folder of a task's log, outcome and locks."""
        return self._store.folder / task_id

    def log(self, task_id: str) -> Path:
        """The file of a task's output."""
        return self.folder(task_id) / LOG

    def add(self, task_id: str, session_id: str, description: str, keeper: int) -> None:
        """Record a task that the process `keeper` is about to start."""
        sql = "INSERT INTO task (id, session_id, description, started, keeper) VALUES (?,?,?,?,?)"
        with self._store.transaction() as database:
            database.execute(sql, (task_id, session_id, description, time.time(), keeper))

    def tasks(self) -> list[Task]:
        """Every task, oldest first, updated with what its keeper has reported."""
        if not self._store.path.exists():
            return []
        with self._store.transaction() as database:
            query = f"SELECT {', '.join(attrs.fields_dict(Task))} FROM task ORDER BY place"
            stored = [Task(*row) for row in database.execute(query)]
            tasks = [self._refreshed(task) if task.keeper else task for task in stored]
            changed = [new for old, new in zip(stored, tasks, strict=True) if new != old]
            database.executemany(
                "UPDATE task SET keeper = ?, status = ?, exit_code = ?, note = ? WHERE id = ?",
                [(t.keeper, t.status, t.exit_code, t.note, t.id) for t in changed],
            )
        for task in changed:
            if task.note == _LOST.note:  # Nothing would read its output or heed its timeout.
                end_tree(None, mark=task.id, grace=0)
        return tasks

    def get(self, task_id: str) -> Task:
        """One task, up to date. Raises `PlainhookError` if the id is unknown."""
        for task in self.tasks():
            if task.id == task_id:
                return task
        raise PlainhookError(f"There is no task {task_id!a:.60} in this project. List the tasks.")

    def mark_reported(self, task_ids: Collection[str]) -> None:
        """Record that these tasks' sessions know of their end."""
        self._each("UPDATE task SET reported = 1 WHERE id = ?", task_ids)

    def mark_stall_reported(self, task_id: str) -> None:
        """Record that a task's session has been told that it waits for input."""
        self._each("UPDATE task SET stall_reported = 1 WHERE id = ?", [task_id])

    def forget(self, task_ids: Collection[str]) -> None:
        """Delete these tasks' records and folders."""
        for task_id in task_ids:
            shutil.rmtree(self.folder(task_id), ignore_errors=True)
        self._each("DELETE FROM task WHERE id = ?", task_ids)

    def prune(self, limit: int) -> None:
        """Forget the oldest tasks that have ended and been reported, until `limit` are left."""
        tasks = self.tasks()
        done = [task.id for task in tasks if task.reported and not task.keeper]
        self.forget(done[: max(0, len(tasks) - limit)])

    def kill(self, task: Task) -> Task:
        """End a task's processes, whichever process started it, and wait until they are gone."""
        if task.keeper:
            with suppress(ProcessLookupError):
                os.kill(task.keeper, signal.SIGTERM)
        deadline = time.monotonic() + _KILL_SECONDS
        while is_held(self.folder(task.id) / KEEPER_LOCK):
            if time.monotonic() > deadline:
                raise PlainhookError(f"Task {task.id} will not end. See process {task.keeper}.")
            time.sleep(0.02)
        # It may have been pruned the moment that it ended.
        ended = attrs.evolve(task, status="killed", keeper=None) if task.running else task
        return next((each for each in self.tasks() if each.id == task.id), ended)

    def _refreshed(self, task: Task) -> Task:
        folder = self.folder(task.id)
        # In this order: a keeper writes its outcome, and then ends.
        keeper = task.keeper if is_held(folder / KEEPER_LOCK) else None
        try:
            outcome = TaskOutcome(**json.loads((folder / OUTCOME).read_bytes()))
        except (FileNotFoundError, ValueError):
            if keeper:
                return task
            outcome = _LOST
        return attrs.evolve(task, keeper=keeper, **attrs.asdict(outcome))

    def _each(self, sql: str, task_ids: Collection[str]) -> None:
        if task_ids:
            with self._store.transaction() as database:
                database.executemany(sql, [(task_id,) for task_id in task_ids])

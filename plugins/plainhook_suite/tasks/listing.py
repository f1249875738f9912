"""The list of tasks, as a person sees it."""

import time

from plainhook import Store
from plainhook_suite.tasks.storage import Task, TaskStore

_NONE = "No background tasks."
_IN_SUMMARY = 5


def task_lines(store: Store) -> list[str]:
    """The tasks in the `tasks` plugin's store, oldest first, and then their totals."""
    if not (tasks := TaskStore(store).tasks()):
        return [_NONE]
    lines = [f"{time.strftime('%Y-%m-%d %H:%M', time.localtime(t.started))}  {t}" for t in tasks]
    return [*lines, _totals(tasks)]


def summary(store: Store) -> str:
    """The totals and a few of the tasks: those that are running, and then the latest."""
    if not (tasks := TaskStore(store).tasks()):
        return _NONE
    first = sorted(tasks, key=lambda task: (not task.running, -task.started))[:_IN_SUMMARY]
    return "\n".join([_totals(tasks), *map(str, first)])


def _totals(tasks: list[Task]) -> str:
    statuses = [task.status for task in tasks]
    return ", ".join(f"{statuses.count(each)} {each}" for each in ("running", "exited", "killed"))

"""The list of tasks, as a person sees it."""

import time

from plainhook import Store
from plainhook_suite.tasks.ledger import Ledger


def task_lines(store: Store) -> list[str]:
    """The tasks in the `tasks` plugin's store, oldest first, and then their totals."""
    if not (tasks := Ledger(store).tasks()):
        return ["No background tasks."]
    lines = [f"{time.strftime('%Y-%m-%d %H:%M', time.localtime(t.started))}  {t}" for t in tasks]
    statuses = [task.status for task in tasks]
    totals = (f"{statuses.count(status)} {status}" for status in ("running", "exited", "killed"))
    return [*lines, ", ".join(totals)]

"""Ends a command together with every process that it started."""

import os
import signal
import time
from collections.abc import Iterable
from contextlib import suppress
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from psutil import Process

MARK = "PLAINHOOK_TREE"
"""Give a command this variable, with a value of its own, and `end_tree` finds its daemons too."""

_KILL_ROUNDS = 50
_POLL_SECONDS = 0.02


def end_tree(leader: int | None, *, mark: str = "", grace: float = 3.0) -> None:
    """Send TERM to a process tree, and KILL to what is left of it after `grace` seconds.

    `leader` was started with `start_new_session=True`, and may have ended since. This blocks
    until the tree is gone. It reaps nothing, so the leader's parent still gets its exit status.
    Give None for a leader that ended so long ago that its number may be another's.
    """
    tree = members(leader, mark)
    _send(tree, signal.SIGTERM)
    deadline = time.monotonic() + grace
    while (tree := list(filter(alive, tree))) and time.monotonic() < deadline:
        time.sleep(_POLL_SECONDS)
    # Look again each time: a process may fork between being listed and being killed.
    for _ in range(_KILL_ROUNDS):
        if not (tree := members(leader, mark, tree)):
            return
        _send(tree, getattr(signal, "SIGKILL", signal.SIGTERM))
        time.sleep(_POLL_SECONDS)


def members(leader: int | None, mark: str, known: Iterable["Process"] = ()) -> list["Process"]:
    """The living processes of a tree, other than this one.

    Parentage alone misses `(child &)`, the session alone misses `setsid`, and both a daemon.
    """
    try:
        import psutil
    except ModuleNotFoundError:
        from plainhook import needs_extra  # Not at the top: each task's keeper would load the host.

        with needs_extra("suite"):
            raise

    found = set(known)
    children: dict[int, list[Process]] = {}
    for pid in psutil.pids():
        with suppress(psutil.Error, OSError):
            process = psutil.Process(pid)
            children.setdefault(process.ppid(), []).append(process)
            in_session = pid == leader or (os.name == "posix" and os.getsid(pid) == leader)
            if in_session or (mark and process.environ().get(MARK) == mark):
                found.add(process)
    unvisited = list(filter(alive, found))
    while unvisited:
        offspring = children.pop(unvisited.pop().pid, [])
        found.update(offspring)
        unvisited += offspring
    return [process for process in found if process.pid != os.getpid() and alive(process)]


def alive(process: "Process") -> bool:
    """Whether a process is still running. A zombie is not."""
    import psutil

    with suppress(psutil.Error):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def _send(processes: Iterable["Process"], number: int) -> None:
    import psutil

    for process in processes:
        with suppress(psutil.Error):
            process.send_signal(number)

"""Worker processes, in which a job that crashes, hangs or runs out of memory fails alone.

The standard library's pools cannot do that: one dead worker breaks them, and none can be stopped.
"""

import multiprocessing
import os
import signal
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import Any, Generic, TypeVar

import attrs

from plainhook import PlainhookError
from plainhook.files import Unexamined

Job = TypeVar("Job")
Result = TypeVar("Result")

_MAX_WORKERS = 8
_MAX_JOB_SECONDS = 120


class JobError(PlainhookError):
    """A job crashed, hung or failed. The message says why."""


@attrs.define
class Ticket(Generic[Result]):
    """Stands for a job. Its `outcome` is None until the job is over."""

    outcome: Result | Exception | None = None


@attrs.define(eq=False)
class _Worker:
    process: BaseProcess
    connection: Connection
    ticket: Ticket[Any] | None = None
    deadline: float = 0


class Pool(Generic[Job, Result]):
    """Runs `work` on jobs, in up to one process for each processor. Workers start when needed."""

    def __init__(self, work: Callable[[Job], Result]) -> None:
        self._work = work
        self._workers: list[_Worker] = []
        usable = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count()
        self._size = min(usable or 1, _MAX_WORKERS)

    def submit(self, job: Job) -> Ticket[Result]:
        """Hand a job to a worker, after waiting for one to be free."""
        while len(self._busy()) == self._size:
            self._collect()
        for worker in [each for each in self._workers if not each.ticket]:
            if worker.process.is_alive():
                break
            self._stop(worker)
        else:
            worker = self._start()
        ticket: Ticket[Result] = Ticket()
        worker.ticket, worker.deadline = ticket, time.monotonic() + _MAX_JOB_SECONDS
        with suppress(OSError):  # The worker has died, which `_collect` will find.
            worker.connection.send(job)
        return ticket

    def result(self, ticket: Ticket[Result]) -> Result:
        """Wait for a job's result, or raise its `JobError` or `Unexamined`."""
        while ticket.outcome is None:
            self._collect()
        if isinstance(ticket.outcome, Exception):
            raise ticket.outcome
        return ticket.outcome

    def close(self) -> None:
        """End the workers. They hold nothing that needs saving."""
        while self._workers:
            self._stop(self._workers[0])

    def _busy(self) -> list[_Worker]:
        return [worker for worker in self._workers if worker.ticket]

    def _collect(self) -> None:
        """Wait until a job is over or overdue."""
        busy = self._busy()
        patience = min(worker.deadline for worker in busy) - time.monotonic()
        ready = wait([worker.connection for worker in busy], max(patience, 0))
        for worker in busy:
            if worker.connection in ready:
                self._finish(worker, _receive(worker))
            elif time.monotonic() >= worker.deadline:
                self._finish(worker, JobError(f"not done in {_MAX_JOB_SECONDS} seconds"))

    def _finish(self, worker: _Worker, outcome: object) -> None:
        assert worker.ticket
        worker.ticket.outcome, worker.ticket = outcome, None
        if isinstance(outcome, JobError):  # The next job gets a fresh process.
            self._stop(worker)

    def _start(self) -> _Worker:
        context: Any = multiprocessing.get_context("fork" if _can_fork() else "spawn")
        ours, theirs = context.Pipe()
        process = context.Process(target=_serve, args=(self._work, theirs), daemon=True)
        process.start()
        theirs.close()
        self._workers.append(_Worker(process, ours))
        return self._workers[-1]

    def _stop(self, worker: _Worker) -> None:
        self._workers.remove(worker)
        worker.process.kill()
        worker.process.join()
        worker.connection.close()


def _can_fork() -> bool:
    """A forked worker starts at once, with the plugins loaded, but has only the calling thread.

    It would wait for ever on any other, such as one that a plugin or its library has started.
    """
    with suppress(OSError):
        return sys.platform == "linux" and len(list(Path("/proc/self/task").iterdir())) == 1
    return False


def _receive(worker: _Worker) -> object:
    try:
        return worker.connection.recv()
    except (EOFError, OSError):
        worker.process.join(1)
        status = worker.process.exitcode or 0
        how = f"signal {-status}" if status < 0 else f"status {status}"
        return JobError(f"its worker process ended with {how}, perhaps for lack of memory")


def _serve(work: Callable[[Any], object], connection: Connection) -> None:
    """A worker's life, which ends with its parent's."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to handle.
    parent = multiprocessing.parent_process()
    assert parent
    with suppress(EOFError, OSError):
        while parent.sentinel not in wait([connection, parent.sentinel]):
            connection.send(_attempt(work, connection.recv()))


def _attempt(work: Callable[[Any], object], job: object) -> object:
    try:
        return work(job)
    except Unexamined as error:  # No failure: the text is past a limit.
        return error
    except MemoryError:
        return JobError("out of memory")
    except PlainhookError as error:
        return JobError(str(error))
    except Exception as error:
        return JobError(f"{type(error).__name__}: {error}")

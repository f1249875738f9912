"""Runs shell commands in the background, and tells the session how they ended."""

import os
import shutil
import threading
from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from plainhook import (
    BusEvent,
    Context,
    Finding,
    Idle,
    PlainhookError,
    Tool,
    ToolCall,
    View,
    hookimpl,
)
from plainhook_suite._shared.welcome import welcome
from plainhook_suite.tasks import options, schemas

if TYPE_CHECKING:
    from plainhook_suite.tasks.tools import TaskTools

_WELCOME = "The agent can now run shell commands in the background: see `plainhook tasks`."
_ADOPTING_SECONDS = 2.0


class Tasks:
    """The `tasks` plugin. Every command hook builds it, so slow work waits in `TaskTools`."""

    Options = options.TaskOptions

    def __init__(self, context: Context) -> None:
        self._context = context
        self._lock = threading.Lock()
        self._built: TaskTools | None = None
        self._has_checked = False
        self._closed = threading.Event()
        if context.agent_host.lasting:
            adopter = threading.Thread(target=self._adopt, name="plainhook-orphans", daemon=True)
            adopter.start()
            context.on_close(adopter.join)
            context.on_close(self._closed.set)
        welcome(context, _WELCOME)

    @hookimpl
    def register_tools(self) -> list[Tool]:
        """Offer `task_run`, `task_status`, `task_output` and `task_kill`."""

        def run(call: ToolCall) -> Any:
            return getattr(self._tools, call.name.removeprefix("task_"))(call)

        return [
            Tool("task_run", *schemas.RUN, run, effect="command"),
            Tool("task_status", *schemas.STATUS, run, effect="read"),
            Tool("task_output", *schemas.OUTPUT, run, effect="read"),
            Tool("task_kill", *schemas.KILL, run, effect="command"),
        ]

    @hookimpl
    def register_views(self) -> list[View]:
        """Offer `/oc-tasks`."""
        from plainhook_suite.tasks.listing import summary

        return [View("oc-tasks", "Background tasks", lambda: summary(self._context.store))]

    @hookimpl
    def doctor_check(self) -> Iterator[Finding]:
        """Check the system, the shell and, if it is wanted, tmux."""
        if os.name != "posix":
            yield Finding("tasks", "tasks need Linux, macOS or WSL", "run the agent in WSL")
            return
        yield Finding.for_program("tasks", "bash" if shutil.which("bash") else "/bin/sh")
        if self._context.options.tmux:
            yield Finding.for_program("tasks", "tmux")
            yield Finding.for_program("tasks", "tail")

    @hookimpl
    def session_event(self, event: BusEvent) -> None:
        """As a turn starts, take over orphaned tasks and post the notices that are due."""
        # OpenCode loads a plugin in the middle of a turn, whose start has been missed.
        if event.type == "session.execution.started" or not self._has_checked:
            self._has_checked = True
            if self._may_adopt:
                self._tools.watcher.adopt()
                self._tools.watcher.check(starting=event.session_id)

    @hookimpl
    def session_idle(self, event: Idle) -> None:
        """Post the notice of a task that has just ended, since this run may be the last."""
        if self._built:
            self._built.watcher.check()

    def _adopt(self) -> None:
        """Keep taking over the tasks of processes that have died, whose sessions may be idle."""
        while not self._closed.wait(_ADOPTING_SECONDS):
            with suppress(PlainhookError, OSError):  # The next turn's start reports it.
                if self._may_adopt:
                    self._tools.watcher.adopt()

    @property
    def _may_adopt(self) -> bool:
        return self._context.agent_host.lasting and self._context.store.path.exists()

    @property
    def _tools(self) -> "TaskTools":
        from plainhook_suite.tasks.tools import TaskTools

        with self._lock:
            self._built = self._built or TaskTools(self._context)
            return self._built

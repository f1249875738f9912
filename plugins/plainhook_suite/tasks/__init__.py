"""Runs shell commands in the background, and tells the session how they ended."""

import threading
from typing import TYPE_CHECKING

from plainhook import BusEvent, Context, Idle, Tool, View, hookimpl
from plainhook_suite.tasks import options, schemas
from plainhook_suite.welcome import welcome

if TYPE_CHECKING:
    from plainhook_suite.tasks.actions import Actions


class Tasks:
    """Every command hook builds this, so whatever costs time waits in `Actions`."""

    Options = options.Options

    def __init__(self, context: Context) -> None:
        self._context = context
        self._lock = threading.Lock()
        self._built: Actions | None = None
        self._has_looked = False
        welcome(context)

    @hookimpl
    def register_tools(self) -> list[Tool]:
        return [
            Tool("task_run", *schemas.RUN, lambda call: self._actions.run(call), effect="command"),
            Tool("task_status", *schemas.STATUS, lambda call: self._actions.status(call)),
            Tool("task_output", *schemas.OUTPUT, lambda call: self._actions.output(call)),
            Tool(
                "task_kill", *schemas.KILL, lambda call: self._actions.kill(call), effect="command"
            ),
        ]

    @hookimpl
    def register_views(self) -> list[View]:
        from plainhook_suite.tasks.listing import summary

        return [View("oc-tasks", "Background tasks", lambda: summary(self._context.store))]

    @hookimpl
    def session_event(self, event: BusEvent) -> None:
        # OpenCode loads a plugin in the middle of a turn, whose start has been missed.
        if event.type == "session.execution.started" or not self._has_looked:
            self._has_looked = True
            if self._context.agent_host.lasting and self._context.store.path.exists():
                self._actions.watch.catch_up()

    @hookimpl
    def session_idle(self, event: Idle) -> None:
        """A task that has just ended continues this run, which may be the only one."""
        if self._built:
            self._built.watch.look()

    @property
    def _actions(self) -> "Actions":
        from plainhook_suite.tasks.actions import Actions

        with self._lock:
            self._built = self._built or Actions(self._context)
            return self._built

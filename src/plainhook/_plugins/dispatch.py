"""Carries one event through the plugins, one at a time."""

import inspect
from collections import Counter
from collections.abc import Awaitable, Callable, Coroutine
from contextvars import ContextVar
from typing import Any, TypeVar

from plainhook import events
from plainhook._faults import report_fault
from plainhook._json_record import Json, Record, copy_json
from plainhook._plugins import shape
from plainhook._plugins.manager import Manager
from plainhook._text.replacements import count_non_ascii
from plainhook.errors import Refused
from plainhook.files.notes import CallNotes, Note

HOOKS: dict[str, tuple[str, type[Record]]] = {
    "context": ("session_context", events.ModelRequest),
    "compaction": ("session_compaction", events.ModelRequest),
    "generate": ("session_generate", events.ModelRequest),
    "title": ("session_title", events.ModelRequest),
    "context.shown": ("context_shown", events.ContextShown),
    "execute.before": ("tool_execute_before", events.BeforeTool),
    "execute.after": ("tool_execute_after", events.AfterTool),
    "reply": ("reply_text", events.ReplyText),
    "experimental.idle": ("session_idle", events.Idle),
    "retry": ("session_retry", events.Retry),
    "permission.evaluate": ("permission_evaluate", events.PermissionCheck),
    "event": ("session_event", events.BusEvent),
}
"""The names that `Host.dispatch` takes, each with its hookspec and its event."""

current_event: ContextVar[Record | None] = ContextVar("plainhook_event", default=None)

T = TypeVar("T")
Awaiter = Callable[[Awaitable[Any]], Awaitable[Any]]
"""Waits for an async plugin, on the caller's event loop or by blocking."""


class Dispatcher:
    """Each plugin gets a fresh event, so a failure leaves the JSON as it was before that plugin."""

    def __init__(self, manager: Manager, rewritten: Counter[str]) -> None:
        self._manager = manager
        self._rewritten = rewritten
        self.call_notes = CallNotes()

    def protected_tools(self) -> dict[str, str]:
        """The tools that must not run without a plugin, each with that plugin's name."""
        plugins = self._manager.plugins
        return {tool: plugin.name for plugin in plugins for tool in plugin.info.protects}

    def timeout(self, hook: str) -> float:
        """The seconds that plugins have declared they may spend in a hook."""
        here = {each.plugin for each in self._manager.implementations(HOOKS[hook][0])}
        return sum(plugin.info.timeout for plugin in self._manager.plugins if plugin.name in here)

    async def run(self, hook: str, data: Json, awaiter: Awaiter) -> Json:
        """Give the event to each plugin in turn. Only `awaiter` can suspend this."""
        if hook not in HOOKS:
            raise ValueError(f"unknown hook {hook!r}; use one of {', '.join(HOOKS)}")
        spec, kind = HOOKS[hook]
        if kind is events.ModelRequest:
            shape.check_request(data)
        elif kind is events.BeforeTool:
            shape.check_call(data)
        given, call = data, (str(data.get("sessionID", "")), str(data.get("id", "")))
        notes: list[Note] = self.call_notes.take(*call) if kind is events.AfterTool else []
        guarding = kind is events.BeforeTool
        if guarding and (broken := [p.name for p in self._manager.plugins if p.fault]):
            self._refuse_without(data, *broken)

        for implementation in self._manager.implementations(spec):
            event = kind.from_json(data)
            if isinstance(event, events.ToolEvent):
                event.notes = list(notes)
            token = current_event.set(event)
            try:
                outcome = implementation.start(event)
                if outcome is not None and inspect.isawaitable(outcome):
                    outcome = await awaiter(outcome)
                if outcome is not None:
                    implementation.check_ignored(outcome)
                data, notes = event.to_json(), getattr(event, "notes", notes)
            except BaseException as error:
                if guarding and isinstance(error, Refused):
                    raise
                report_fault(implementation.plugin, f"in {spec}", error)
                if guarding:
                    self._refuse_without(data, implementation.plugin)
            finally:
                current_event.reset(token)

        if guarding:
            self.call_notes.put(*call, notes)
            made = (note for note in notes if note.outcome == "substituted")
            self._rewritten["files"] += sum(count_non_ascii(note.old) * note.count for note in made)
        return copy_json(data) if data is given else data

    def _refuse_without(self, call: Json, *broken: str) -> None:
        """Raise `Refused` if one of the `broken` plugins protects the call's tool."""
        for plugin in self._manager.plugins:
            if plugin.name in broken and call.get("tool") in plugin.info.protects:
                raise check_failed_refusal(plugin.name, call["tool"])


def run_sync(work: Coroutine[Any, Any, T]) -> T:
    """Run a coroutine that never suspends, which lets sync and async callers share one body."""
    try:
        work.send(None)
    except StopIteration as done:
        result: T = done.value
        return result
    raise RuntimeError("blocking work awaited something")


def check_failed_refusal(plugin: str, tool: str) -> Refused:
    """The refusal of a tool that a plugin protects, for when that plugin is not working."""
    return Refused(
        f"plainhook's {plugin} check failed, so this {tool} call was not run. "
        "Tell the user to run `plainhook doctor`."
    )

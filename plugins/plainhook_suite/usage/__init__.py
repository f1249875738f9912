"""Counts cost and tokens by day, session and model."""

import threading
import time
from datetime import date
from typing import Any

import attrs

from plainhook import BusEvent, Context, ModelRequest, View, hookimpl
from plainhook_suite._shared.welcome import welcome
from plainhook_suite.usage.listing import summary
from plainhook_suite.usage.storage import UNKNOWN, Amount, Charge, UsageStore

_WELCOME = "The agent's cost and tokens are now counted: see `plainhook usage`."
_BILLED = {
    "session.step.ended",
    "session.step.failed",
    "session.compaction.ended",
    "session.compaction.failed",
}


@attrs.define
class _Title:
    """A request for a session's title. OpenCode shows its cost only in the running total."""

    charge: Charge
    """The title's charge, with the session's latest running total as its amount."""
    size: int
    """The bytes sent. More tokens than this are from before we were counting."""


class Usage:
    """The `usage` plugin."""

    @attrs.frozen
    class Options:
        """The options of `usage`. See docs/suite/usage.md."""

        debounce_ms: float = 0

        def __attrs_post_init__(self) -> None:
            if not 0 <= self.debounce_ms <= 60_000:
                raise ValueError(f"debounceMs must be from 0 to 60000, not {self.debounce_ms:g}")

    def __init__(self, context: Context) -> None:
        self._context = context
        self._usage = UsageStore(context.store)
        self._models: dict[str, str] = {}
        self._titles: dict[str, _Title] = {}
        self._lock = threading.Lock()
        self._unwritten: list[Charge] = []
        self._changed: set[str] = set()
        self._timer: threading.Timer | None = None
        context.on_close(self._write)
        if context.agent_host.lasting:
            self._usage.import_once(context.root)
        welcome(context, _WELCOME)

    @hookimpl
    def register_views(self) -> list[View]:
        """Offer `/oc-usage`."""

        def today() -> str:
            self._write()
            return summary(self._usage.report(1).total)

        return [View("oc-usage", "Usage today", today)]

    @hookimpl
    def session_title(self, event: ModelRequest) -> None:
        """Note a request for a title, whose cost shows only in the session's running total."""
        parts = [*event.system, *(part for message in event.messages for part in message.content)]
        size = sum(len((part.text or "").encode(errors="replace")) for part in parts)
        charge = Charge(event.session_id, "title", _day(time.time()), _name(event.model), Amount())
        self._titles[event.session_id] = _Title(charge, size)

    @hookimpl
    def session_event(self, event: BusEvent) -> None:
        """Record the cost and tokens of each step that ends."""
        session, data = event.session_id, event.data
        if event.type == "session.step.started":
            if self._models.get(session) != (model := _name(data.get("model"))):
                self._models[session] = model
                self._usage.note_model(session, model)
        elif event.type in _BILLED and ("tokens" in data or "cost" in data):
            self._note(session, self._charge(event))
        elif event.type == "session.usage.updated" and (title := self._titles.get(session)):
            title.charge = attrs.evolve(title.charge, amount=_amount(data, steps=0))
            self._note(session)
        elif event.type.startswith("session.execution.") and not event.type.endswith(".started"):
            self._models.pop(session, None)  # A framework's server sees sessions without end.

    def _charge(self, event: BusEvent) -> Charge:
        session, data = event.session_id, event.data
        # A message ends once, but may fail before that, and be billed each time.
        step = data.get("assistantMessageID") if event.type == "session.step.ended" else None
        model = _name(data["model"]) if "model" in data else self._models.get(session)
        model = model or self._usage.model_of(session)
        day = _day(event.extra.get("created", time.time() * 1000) / 1000)
        return Charge(session, step or event.id, day, model, _amount(data, steps=1))

    def _note(self, session: str, *charges: Charge) -> None:
        delay = self._context.options.debounce_ms / 1000
        with self._lock:
            self._unwritten += charges
            self._changed.add(session)
            if delay and not self._timer:
                self._timer = threading.Timer(delay, self._write)
                self._timer.daemon = True
                self._timer.start()
        if not delay:
            self._write()

    def _write(self) -> None:
        """Store the waiting charges. If the store fails, they are kept for the next write."""
        with self._lock:
            if self._timer:
                self._timer.cancel()
                self._timer = None
            if self._unwritten:
                self._usage.add(self._unwritten)
                self._unwritten.clear()
            while self._changed:
                if title := self._titles.get(self._changed.pop()):
                    self._usage.add_remainder(title.charge, title.size)


def _amount(data: dict[str, Any], steps: int) -> Amount:
    tokens = data.get("tokens") or {}
    cache = tokens.get("cache") or {}
    own = (tokens.get(kind) for kind in ("input", "output", "reasoning"))
    figures = (data.get("cost"), *own, cache.get("read"), cache.get("write"))
    return Amount.checked(steps, *(figure or 0 for figure in figures))


def _name(model: dict[str, Any] | None) -> str:
    parts = ((model or {}).get(key) for key in ("providerID", "id"))
    return "/".join(filter(None, parts)) or UNKNOWN


def _day(moment: float) -> str:
    return date.fromtimestamp(moment).isoformat()

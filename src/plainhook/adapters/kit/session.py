"""One conversation of a framework, told to the plugins as V2's hooks and events."""

import json
import os
import time
from collections.abc import Awaitable, Callable
from typing import Any

import attrs

from plainhook._json_record import Json
from plainhook._tools.types import ToolResult
from plainhook.adapters.kit.adapter import Bridge
from plainhook.errors import explain
from plainhook.host import Host

Names = Callable[[], tuple[str, str]]
"""Finds a model's provider and id. That can be slow, and mostly no plugin needs them."""

_ERROR_TYPES = {401: "auth", 403: "auth", 408: "transport", 429: "rate-limit"}


@attrs.frozen
class Tokens:
    """A request's usage as providers count it: `input` includes the cache, `output` reasoning."""

    input: int = 0
    output: int = 0
    reasoning: int = 0
    cache_read: int = 0
    cache_write: int = 0

    def to_json(self) -> Json:
        """V2 counts each token under one heading only."""
        return {
            "input": max(0, self.input - self.cache_read - self.cache_write),
            "output": max(0, self.output - self.reasoning),
            "reasoning": self.reasoning,
            "cache": {"read": self.cache_read, "write": self.cache_write},
        }


@attrs.define(eq=False)
class Session:
    """In a `blocking` session no method suspends, so `run_sync` can run it with no event loop."""

    bridge: Bridge
    id: str
    agent: str = ""
    blocking: bool = False
    message_id: str = attrs.field(default="", init=False)
    _names: Names | None = attrs.field(default=None, init=False)

    @property
    def host(self) -> Host:
        return self.bridge.host

    @property
    def model(self) -> Json:
        return dict(zip(("providerID", "id"), self._names(), strict=True)) if self._names else {}

    def fire(self, hook: str, fields: Json) -> Awaitable[Json]:
        event = {"sessionID": self.id, "agent": self.agent, **fields}
        return self.host._dispatch(hook, event, self.blocking)

    async def started(self) -> None:
        await self._emit("session.execution.started")

    async def ended(self, error: BaseException | None = None) -> None:
        if error is None:
            await self._emit("session.execution.succeeded")
        elif isinstance(error, Exception):
            await self._emit("session.execution.failed", error=_describe(error))
        else:
            await self.interrupted()

    async def interrupted(self) -> None:
        """The run was cancelled, or has paused for the user."""
        await self._emit("session.execution.interrupted", reason="user")

    async def step_started(self, names: Names) -> None:
        self._names, self.message_id = names, new_id("msg")
        if self.host.handles("event"):
            step = {"assistantMessageID": self.message_id, "started": _now()}
            await self._emit("session.step.started", agent=self.agent, model=self.model, **step)

    async def step_ended(self, tokens: Tokens, calls_tools: bool, cost: float = 0) -> None:
        if self.host.handles("event"):
            await self._emit(
                "session.step.ended",
                assistantMessageID=self.message_id,
                finish="tool-calls" if calls_tools else "stop",
                cost=cost,
                tokens=tokens.to_json(),
            )

    async def retry(self, error: Exception, failures: int) -> bool:
        """Whether plugins want a failed request sent again. If so, this waits out their delay."""
        event = {"model": self.model, "error": _describe(error), "attempt": failures + 1}
        decision = (await self.fire("retry", event | {"decision": {"retry": False}}))["decision"]
        if not decision.get("retry"):
            return False
        seconds = max(0, decision.get("delay", 0)) / 1000
        if self.blocking:
            time.sleep(seconds)
        else:
            import asyncio

            await asyncio.sleep(seconds)
        return True

    async def idle(self) -> None:
        await self.fire("experimental.idle", {"background": []})

    def posts(self, *, idle: bool) -> list[str]:
        """Take the messages that wait for this session. The caller must deliver them."""
        return self.host.sessions.collect(self.id, idle=idle)

    def give_back(self, posts: list[str]) -> None:
        """Queue messages again that were taken for a request which then failed."""
        for text in posts:
            self.host.sessions.post(self.id, text)

    def shown(self, text: str) -> str:
        """What the user is to see of a reply that came in one piece."""
        stream = self.host.reply(self.id)
        return stream.feed(text) + stream.finish()

    async def call_tool(self, name: str, arguments: Json, *, verbatim: bool = False) -> ToolResult:
        """Run a plugin's tool. The hooks run inside it, so the adapter must not fire them."""
        work = self.host.call_tool(
            name, arguments, session_id=self.id, agent=self.agent, verbatim=verbatim
        )
        if not self.blocking:
            return await work
        future = self.host.spawn(work)
        try:
            return future.result()
        finally:
            future.cancel()

    async def _emit(self, kind: str, **data: Any) -> None:
        event: Json = {"id": new_id("evt"), "created": _now(), "type": kind}
        location = {"directory": os.fspath(self.host.root)}
        data["sessionID"] = self.id
        event |= {"location": location, "data": data}
        await self.host._dispatch("event", event, self.blocking)


def new_id(prefix: str) -> str:
    return f"{prefix}_{os.urandom(12).hex()}"


def _now() -> int:
    return time.time_ns() // 1_000_000


def _describe(error: Exception) -> Json:
    """Providers' SDKs and the frameworks all name the parts of an HTTP error alike."""
    status = getattr(error, "status_code", None)
    if not isinstance(status, int):
        kinds = " ".join(kind.__name__ for kind in type(error).__mro__)
        lost = any(word in kinds for word in ("Connect", "Timeout", "Transport"))
        return {"type": "provider.transport" if lost else "unknown", "message": explain(error)}
    kind = _ERROR_TYPES.get(status, "internal" if status >= 500 else "invalid-request")
    body = getattr(error, "body", None) or ""
    headers = getattr(getattr(error, "response", error), "headers", None) or {}
    described = {"type": f"provider.{kind}", "message": str(error), "status": status}
    waits = {k.lower(): v for k, v in headers.items() if k.lower().startswith("retry-after")}
    text = body if isinstance(body, str) else json.dumps(body, default=str)
    return described | {"response": {"body": text, "headers": waits}}

"""One conversation of a framework, told to the plugins as V2's hooks and events."""

import json
import os
import time
from typing import Any

import attrs

from plainhook import Host, Json, ToolResult
from plainhook.adapters.kit.adapter import Adapter
from plainhook.errors import explain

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
    """One conversation. It is cheap to build, and plugins know it by `id` alone.

    In a `blocking` session no coroutine of the kit suspends, so sync code can call any of them
    through `run_sync`, with no event loop.
    """

    adapter: Adapter
    id: str = attrs.field(converter=str)
    """The framework's own id for the conversation. A number or a UUID becomes its text."""
    agent: str = ""
    """The name of the agent that is running."""
    blocking: bool = False
    message_id: str = attrs.field(default="", init=False)
    """Names the model's latest reply. The calls of one reply may build on one another's edits."""
    model: Json = attrs.field(factory=dict, init=False)
    """The model of the latest step, as plugins see it."""

    @property
    def host(self) -> Host:
        """The adapter's host."""
        return self.adapter.host

    async def fire(self, hook: str, fields: Json) -> Json:
        """Run any hook of `Host.dispatch` for this session, and return the changed event."""
        return await self._dispatch(hook, {"sessionID": self.id, "agent": self.agent, **fields})

    async def started(self) -> None:
        """Report that a run has begun. The session is busy until `ended` or `interrupted`."""
        await self._emit("session.execution.started")

    async def ended(self, error: BaseException | None = None) -> None:
        """Report that the run has succeeded, or that `error` has ended it."""
        if error is None:
            await self._emit("session.execution.succeeded")
        elif isinstance(error, Exception):
            await self._emit("session.execution.failed", error=_describe(error))
        else:
            await self.interrupted()

    async def interrupted(self) -> None:
        """Report that the run was cancelled, or has paused for the user."""
        await self._emit("session.execution.interrupted", reason="user")

    async def step_started(self, provider: str = "", model: str = "") -> None:
        """Report that a request is about to go to the model."""
        self.model = {"providerID": provider, "id": model}
        self.message_id = new_id("msg")
        if self.host.handles("event"):
            step = {"assistantMessageID": self.message_id, "started": _now()}
            await self._emit("session.step.started", agent=self.agent, model=self.model, **step)

    async def step_ended(self, tokens: Tokens, calls_tools: bool, cost: float = 0) -> None:
        """Report that the model has answered. `cost` is in US dollars."""
        if self.host.handles("event"):
            await self._emit(
                "session.step.ended",
                assistantMessageID=self.message_id,
                finish="tool-calls" if calls_tools else "stop",
                cost=cost,
                tokens=tokens.to_json(),
            )

    async def retry(self, error: Exception, failures: int) -> bool:
        """Return whether plugins want a failed request sent again, after waiting out their delay.

        `failures` counts the times that this request has failed, including this one.
        """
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
        """Report that the model has finished. Gates run now, so look at `posts` next."""
        await self.fire("experimental.idle", {"background": []})

    def posts(self, *, idle: bool) -> list[str]:
        """Take the messages that plugins have posted. The caller must give them to the model.

        Some wait for the end of the turn, and are taken only if `idle` is true.
        """
        return self.host.sessions.collect(self.id, idle=idle)

    def requeue(self, posts: list[str]) -> None:
        """Queue messages again that were taken for a request which then failed."""
        for text in posts:
            self.host.sessions.post(self.id, text)

    def shown(self, text: str) -> str:
        """Return what the user is to see of a reply that came in one piece."""
        stream = self.host.reply(self.id)
        return stream.feed(text) + stream.finish()

    async def call_tool(self, name: str, arguments: Json, *, verbatim: bool = False) -> ToolResult:
        """Run one of `host.tools`. The hooks run inside it, so do not pass it to `run_tool`.

        Ask for a `verbatim` result if a program will read it, as in code mode.
        """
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
        await self._dispatch("event", event)

    async def _dispatch(self, hook: str, event: Json) -> Json:
        if self.blocking:
            return self.host.dispatch(hook, event)
        return await self.host.adispatch(hook, event)


def new_id(prefix: str) -> str:
    """Return a random id such as `ses_3f9a...`, for what the framework gives none."""
    return f"{prefix}_{os.urandom(12).hex()}"


def _now() -> int:
    return time.time_ns() // 1_000_000


def _describe(error: Exception) -> Json:
    """Providers' SDKs and the frameworks all name the parts of an HTTP error alike."""
    status = getattr(error, "status_code", None) or getattr(error, "code", None)  # Google's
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

"""Which sessions are busy, and the posting of messages into them."""

import logging
import os
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from plainhook._agent_host import AgentHost, Post
from plainhook._json_record import Json
from plainhook._sessions.loop import Background
from plainhook._sessions.outbox import LEASE_SECONDS, Outbox
from plainhook.errors import PlainhookError, explain

if TYPE_CHECKING:
    from asyncio import Lock, Task

log = logging.getLogger("plainhook")

_ENDINGS = {
    "session.execution.succeeded",
    "session.execution.failed",
    "session.execution.interrupted",
    "session.deleted",
}


class Sessions:
    """The sessions of one project."""

    def __init__(
        self, root: Path, agent_host: Callable[[], AgentHost], background: Background
    ) -> None:
        self._agent_host = agent_host  # A function, since an adapter may attach later.
        self._background = background
        self._busy: set[str] = set()
        self._outbox = Outbox(root)
        self._next_attempt: Task[None] | None = None

    @property
    def outbox_file(self) -> Path:
        """Where messages wait. While there is no such file, none has been posted."""
        return self._outbox.file

    def busy(self, session_id: str) -> bool:
        """Whether the session is in the middle of a turn, in this process."""
        return session_id in self._busy

    async def create(self, title: str, like: str = "") -> str:
        """Start a session with the agent and model of the session `like`, and return its id."""
        return await self._agent_host().create_session(title, like)

    def post(
        self,
        session_id: str,
        text: str,
        *,
        key: str = "",
        when_idle: bool = False,
        once: str = "",
        wake: bool = True,
    ) -> None:
        """Queue a message. It joins the running turn, or waits for its end if `when_idle`.

        While one with the same `key` is waiting, no other is added. Nor is one with the same
        `once` for a week, delivered or not, so it is safe to post again after a crash.
        With `wake=False` it starts no turn, and is read with the session's next prompt.
        """
        post = Post(key or os.urandom(8).hex(), session_id, text, when_idle, wakes=wake)
        self._outbox.add(post, claimed=self._agent_host().reaches(session_id), once=once)
        self.flush()

    def waiting(self, key: str) -> Post | None:
        """The message with this key, if it has not been delivered yet."""
        return self._outbox.find(key)

    def withdraw(self, key: str) -> None:
        """Drop the message with this key, if it has not been delivered yet."""
        self._outbox.remove(key)

    def collect(self, session_id: str, *, idle: bool) -> list[str]:
        """Hand over a session's waiting messages, for an adapter that delivers them itself."""
        return [post.text for post in self._outbox.take(session_id, idle=idle)]

    def flush(self, finishing: str = "") -> None:
        """Deliver what is waiting, in an agent host that can be woken.

        Name a session that is `finishing` its turn, and this returns once it has its messages.
        """
        if self._agent_host().can_wake and self._outbox.used:
            delivering = self._background.spawn(self._deliver_all(finishing))
            if finishing:
                with suppress(TimeoutError):  # They are still delivered, in a turn of their own.
                    delivering.result(LEASE_SECONDS)

    def observe(self, event: Json) -> None:
        """Learn from a bus event whether its session is busy. `Host.dispatch` calls this."""
        kind, data = event.get("type"), event.get("data")
        session_id = data.get("sessionID", "") if isinstance(data, dict) else ""
        if kind == "session.execution.started":
            self._busy.add(session_id)
        elif kind in _ENDINGS:
            try:
                if kind == "session.execution.interrupted":
                    self._outbox.stop_waking(session_id)
            except PlainhookError as error:
                log.error("%s", error)
            self._busy.discard(session_id)
            self.flush()

    @cached_property
    def _delivering(self) -> "Lock":
        import asyncio

        return asyncio.Lock()

    async def _deliver_all(self, finishing: str) -> None:
        import asyncio

        def busy(session_id: str) -> bool:
            return session_id != finishing and self.busy(session_id)

        async with self._delivering:
            try:
                while True:
                    post, again = self._outbox.claim(self._agent_host().reaches, busy)
                    if post is None:
                        break
                    await self._deliver(post)
            except PlainhookError as error:
                log.error("messages cannot be posted for now: %s", error)
                again = time.time() + 60
            if self._next_attempt and self._next_attempt is not asyncio.current_task():
                self._next_attempt.cancel()
            self._next_attempt = asyncio.create_task(self._deliver_at(again)) if again else None

    async def _deliver_at(self, moment: float) -> None:
        import asyncio

        await asyncio.sleep(moment - time.time())
        await self._deliver_all("")

    async def _deliver(self, post: Post) -> None:
        import asyncio

        try:
            async with asyncio.timeout(LEASE_SECONDS - 1):
                await self._agent_host().deliver(post)
        except Exception as error:
            self._outbox.failed(post)
            level = logging.INFO if post.failures else logging.WARNING
            log.log(level, "a message for %s has to wait: %s", post.session_id, explain(error))
        else:
            self._outbox.delivered(post)

"""Which sessions are busy, and the messages that wait to be posted into them."""

import logging
import os
from typing import TYPE_CHECKING

import attrs

from plainhook.errors import explain
from plainhook.records import Json
from plainhook.store import Store

if TYPE_CHECKING:
    from plainhook.host import Host

log = logging.getLogger("plainhook")

_SCHEMA = """
CREATE TABLE post (
    key TEXT PRIMARY KEY, session_id TEXT NOT NULL, text TEXT NOT NULL,
    when_idle INTEGER NOT NULL, failures INTEGER NOT NULL DEFAULT 0
)
"""


@attrs.frozen
class Post:
    """A message for a session, which the model reads as the user's."""

    key: str
    session_id: str
    text: str
    when_idle: bool = False
    failures: int = 0
    """How many attempts to deliver it have failed."""


class Sessions:
    """The sessions of one project."""

    def __init__(self, host: "Host") -> None:
        self._host = host
        self._busy: set[str] = set()
        self._store = Store(host.root, "_outbox")
        self._store.define(_SCHEMA)

    def busy(self, session_id: str) -> bool:
        return session_id in self._busy

    async def create(self, title: str, like: str = "") -> str:
        """Start a session with the agent and model of the session `like`, and return its id."""
        return await self._host.agent_host.create_session(title, like)

    def post(self, session_id: str, text: str, *, key: str = "", when_idle: bool = False) -> None:
        """Queue a message. It joins the running turn, or waits for its end if `when_idle`.

        While one with the same `key` is waiting, no other is added.
        """
        row = (key or os.urandom(8).hex(), session_id, text, when_idle)
        with self._store.transaction() as database:
            database.execute("INSERT OR IGNORE INTO post VALUES (?, ?, ?, ?, 0)", row)
        if self._host.agent_host.can_wake:
            self._host.spawn(self.flush())

    def waiting(self, key: str) -> Post | None:
        """The message with this key, if it has not been delivered yet."""
        return next(iter(self._rows("SELECT * FROM post WHERE key = ?", key)), None)

    def withdraw(self, key: str) -> None:
        self._rows("DELETE FROM post WHERE key = ?", key)

    def collect(self, session_id: str, *, idle: bool) -> list[str]:
        """Hand over a session's waiting messages, for an adapter that delivers them itself."""
        sql = "DELETE FROM post WHERE session_id = ? AND when_idle <= ? RETURNING *"
        return [post.text for post in self._rows(sql, session_id, idle)]

    async def flush(self) -> None:
        """Deliver what is waiting, in an agent host that can be woken."""
        for post in self._rows("DELETE FROM post RETURNING *"):
            try:
                await self._host.agent_host.deliver(post)
            except Exception as error:
                log.warning("could not post to %s: %s", post.session_id, explain(error))
                row = attrs.astuple(attrs.evolve(post, failures=post.failures + 1))
                self._rows("INSERT OR IGNORE INTO post VALUES (?, ?, ?, ?, ?)", *row)

    def observe(self, event: Json) -> None:
        """Follow the event bus. The host calls this."""
        kind, session_id = event.get("type", ""), event.get("data", {}).get("sessionID", "")
        if kind == "session.execution.started":
            self._busy.add(session_id)
        elif kind.startswith("session.execution.") or kind == "session.deleted":
            self._busy.discard(session_id)

    def _rows(self, sql: str, *values: object) -> list[Post]:
        if not self._store.path.exists():
            return []
        with self._store.transaction() as database:
            return [Post(**row) for row in database.execute(sql, values)]

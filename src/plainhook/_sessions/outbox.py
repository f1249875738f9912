"""Messages that wait for their sessions, in a file that all processes of a project share."""

import logging
import os
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import attrs

from plainhook._agent_host import Post
from plainhook._sessions.store import Store

log = logging.getLogger("plainhook")

LEASE_SECONDS = 6
_KEPT_DAYS = 7
_MAX_PAUSE_SECONDS = 600

# A lease: only process `owner` may deliver a post before `until`. A failed delivery clears `owner`,
# so `until` is then the retry time.
_SCHEMA = """
CREATE TABLE post (
    place INTEGER PRIMARY KEY, key TEXT NOT NULL UNIQUE, session_id TEXT NOT NULL,
    text TEXT NOT NULL, when_idle INTEGER NOT NULL, failures INTEGER NOT NULL,
    wakes INTEGER NOT NULL, id TEXT NOT NULL, queued REAL NOT NULL,
    owner TEXT NOT NULL, until REAL NOT NULL
);
CREATE TABLE once (name TEXT PRIMARY KEY, queued REAL NOT NULL)
"""


class Outbox:
    """The queue of posts, as one process sees it. There is no file until the first post."""

    def __init__(self, root: Path) -> None:
        self._store = Store(root, "_outbox")
        self._store.define(_SCHEMA)
        self._me = os.urandom(8).hex()

    @property
    def file(self) -> Path:
        """Where the messages are kept."""
        return self._store.path

    @property
    def used(self) -> bool:
        """Whether anything was ever posted in this project."""
        return os.access(self._store.path, os.F_OK)  # At every step, and `exists` is slower.

    def add(self, post: Post, *, claimed: bool, once: str) -> None:
        """Queue a post, unless its key is waiting or the name `once` was used in the past week."""
        lease = (self._me, time.time() + LEASE_SECONDS) if claimed else ("", 0)
        self._expire()
        with self._store.transaction() as database:
            oldest = post.queued - _KEPT_DAYS * 24 * 3600
            database.execute("DELETE FROM once WHERE queued < ?", (oldest,))
            sql = "INSERT OR IGNORE INTO once VALUES (?, ?)"
            if once and not database.execute(sql, (once, post.queued)).rowcount:
                return
            sql = "INSERT OR IGNORE INTO post VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"
            database.execute(sql, (*attrs.astuple(post), *lease))

    def find(self, key: str) -> Post | None:
        return next(iter(self._posts("SELECT * FROM post WHERE key = ?", key)), None)

    def remove(self, key: str) -> None:
        self._posts("DELETE FROM post WHERE key = ?", key)

    def take(self, session_id: str, *, idle: bool) -> list[Post]:
        """Remove and return a session's posts. Those that wait for its end need `idle`."""
        if not self.used:
            return []
        self._expire()
        return self._take_where("session_id = ? AND when_idle <= ?", session_id, idle)

    def stop_waking(self, session_id: str) -> None:
        """Keep a session's posts from starting a turn, since the user has stopped it."""
        self._posts("UPDATE post SET wakes = 0 WHERE session_id = ?", session_id)

    def claim(
        self, reaches: Callable[[str], bool], busy: Callable[[str], bool]
    ) -> tuple[Post | None, float | None]:
        """The next post to deliver, or else the time to look again, if anything still waits."""
        self._expire()
        now, blocked, times = time.time(), set(), []
        with self._store.transaction() as database:
            for row in database.execute("SELECT * FROM post ORDER BY place").fetchall():
                post = _post(row)
                if post.session_id in blocked or not reaches(post.session_id):
                    continue
                if row["owner"] != self._me and row["until"] > now:
                    blocked.add(post.session_id)  # Nothing may overtake it.
                    times.append(row["until"])
                    continue
                # One that is held back is claimed too: no other process knows that it must wait.
                sql = "UPDATE post SET owner = ?, until = ? WHERE id = ?"
                database.execute(sql, (self._me, now + LEASE_SECONDS, post.id))
                if not (post.when_idle and busy(post.session_id)):
                    return post, None
                times.append(now + LEASE_SECONDS / 2)
        return None, min(times, default=None)

    def delivered(self, post: Post) -> None:
        self._posts("DELETE FROM post WHERE id = ?", post.id)

    def failed(self, post: Post) -> None:
        """Give up the lease, and set a retry time that doubles with each failure."""
        until = time.time() + min(2**post.failures, _MAX_PAUSE_SECONDS)
        sql = "UPDATE post SET failures = failures + 1, owner = '', until = ? WHERE id = ?"
        self._posts(sql, until, post.id)

    def _expire(self) -> None:
        oldest = time.time() - _KEPT_DAYS * 24 * 3600
        for post in self._take_where("queued < ?", oldest):
            log.warning(
                "a message for session %s was dropped, undelivered after %d days: %.60s",
                *(post.session_id, _KEPT_DAYS, post.text),
            )

    def _take_where(self, condition: str, *values: object) -> list[Post]:
        """Delete posts and return them. `RETURNING` would need SQLite 3.35."""
        if not self.used:
            return []
        with self._store.transaction() as database:
            sql = f"SELECT * FROM post WHERE {condition} ORDER BY place"
            rows = database.execute(sql, values).fetchall()
            database.execute(f"DELETE FROM post WHERE {condition}", values)
        return [_post(row) for row in rows]

    def _posts(self, sql: str, *values: object) -> list[Post]:
        if not self.used:
            return []
        with self._store.transaction() as database:
            rows = database.execute(sql, values).fetchall()
        return [_post(row) for row in rows]


def _post(row: Any) -> Post:
    return Post(**{name: row[name] for name in attrs.fields_dict(Post)})

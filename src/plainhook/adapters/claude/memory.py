"""What one hook leaves for a later one. That may be another process, so it is on disk."""

import json
import logging
import time
from pathlib import Path
from typing import Any

from plainhook.store import Store, StoreError

log = logging.getLogger("plainhook")

_KEPT_SECONDS = 24 * 3600  # An interrupted call or message never comes back for its entry.


class Memory:
    """If it cannot be kept, that is logged and the hook goes on without it."""

    def __init__(self, root: Path) -> None:
        self._store = Store(root, "_claude")
        self._store.define("CREATE TABLE entry (key TEXT PRIMARY KEY, value TEXT, time REAL)")

    def put(self, key: str, value: Any) -> None:
        self._run("REPLACE INTO entry VALUES (?, ?, ?)", key, json.dumps(value), time.time())

    def take(self, key: str) -> Any:
        """Remove a value and return it, or None."""
        sql = "DELETE FROM entry WHERE key = ? RETURNING value"
        rows = self._run(sql, key) if self._store.path.exists() else []
        return json.loads(rows[0]["value"]) if rows else None

    def _run(self, sql: str, *values: object) -> list[Any]:
        try:
            with self._store.transaction() as database:
                database.execute("DELETE FROM entry WHERE time < ?", (time.time() - _KEPT_SECONDS,))
                return database.execute(sql, values).fetchall()
        except StoreError as error:
            log.error("%s", error)
            return []

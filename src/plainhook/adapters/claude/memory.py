"""What one hook leaves for a later one. That may be another process, so it is on disk."""

import json
import logging
import time
from pathlib import Path
from typing import Any

from plainhook._sessions.store import Store, StoreError

log = logging.getLogger("plainhook")

_KEPT_SECONDS = 24 * 3600  # An interrupted call or message never comes back for its entry.


class Memory:
    """If it cannot be kept, that is logged and the hook goes on without it."""

    def __init__(self, root: Path) -> None:
        self._store = Store(root, "_claude")
        self._store.define("CREATE TABLE entry (key TEXT PRIMARY KEY, value TEXT, time REAL)")

    def put(self, key: str, value: Any) -> bool:
        """Keep a value, and return whether that worked."""
        try:
            self._exchange(key, json.dumps(value))
        except StoreError as error:
            log.error("%s", error)
            return False
        return True

    def take(self, key: str) -> Any:
        """Remove a value and return it, or None."""
        try:
            stored = self._exchange(key, None) if self._store.path.exists() else None
        except StoreError as error:
            log.error("%s", error)
            return None
        return json.loads(stored) if stored else None

    def _exchange(self, key: str, new: str | None) -> str | None:
        """Replace or remove an entry, and return its old text, in one transaction."""
        now = time.time()
        with self._store.transaction() as database:
            database.execute("DELETE FROM entry WHERE time < ?", (now - _KEPT_SECONDS,))
            old = database.execute("SELECT value FROM entry WHERE key = ?", (key,)).fetchone()
            database.execute("DELETE FROM entry WHERE key = ?", (key,))
            if new is not None:
                database.execute("INSERT INTO entry VALUES (?, ?, ?)", (key, new, now))
            return old["value"] if old else None

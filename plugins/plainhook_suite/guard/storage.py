"""Stores what each session's gates have still to check: each hook may be a new process."""

import json
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager

import attrs

from plainhook import Store

_SCHEMA = "CREATE TABLE session (id TEXT PRIMARY KEY, account TEXT NOT NULL, touched REAL NOT NULL)"
_KEPT_SECONDS = 30 * 24 * 3600


@attrs.define
class GateState:
    """One gate's state in one session. The field names are the stored JSON's keys."""

    files: dict[str, str] = attrs.field(factory=dict)
    """The files that have not passed since they changed, each with the tool that changed it."""
    first: float = 0
    """When the oldest change was made that no run has seen; 0 if there is none."""
    last: float = 0
    told: str = ""
    """The fingerprint of the failure that the model knows of."""


@attrs.define
class SessionState:
    """One session's state. The field names are the stored JSON's keys."""

    gates: defaultdict[str, GateState]
    rounds: int = 0
    """How often the model has been sent back to work in this turn."""
    plans: dict[str, str] = attrs.field(factory=dict)
    """Why `floorGuard` will refuse to have a previewed change applied, by its `planId`."""
    warned: list[str] = attrs.field(factory=list)
    """The latest warnings that the user got about what a gate did not check."""


class GateStore:
    """The state of a project's sessions. One that is unused for 30 days is dropped."""

    def __init__(self, store: Store) -> None:
        self._store = store
        store.define(_SCHEMA)

    @contextmanager
    def open(self, session_id: str) -> Iterator[SessionState]:
        """Yield a session's state, and save any change. Other processes wait meanwhile."""
        with self._store.transaction() as database:
            sql = "SELECT account FROM session WHERE id = ?"
            row = database.execute(sql, [session_id]).fetchone()
            saved = json.loads(row["account"]) if row else {}
            gates = {name: GateState(**each) for name, each in saved.pop("gates", {}).items()}
            state = SessionState(defaultdict(GateState, gates), **saved)
            before = attrs.asdict(state)
            yield state
            if (after := attrs.asdict(state)) != before:
                now = time.time()
                database.execute("DELETE FROM session WHERE touched < ?", [now - _KEPT_SECONDS])
                sql = "REPLACE INTO session VALUES (?, ?, ?)"
                database.execute(sql, [session_id, json.dumps(after), now])

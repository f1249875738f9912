"""A project's schedules, in a file that all of its processes share."""

import logging
import os
import re
import time
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import attrs

from plainhook import PlainhookError, Store
from plainhook_suite._shared import overclock
from plainhook_suite.sched import timing

if TYPE_CHECKING:
    from sqlite3 import Connection

log = logging.getLogger("plainhook")

TARGETS = ("current", "new-session")
MAX_PROMPT_LENGTH = 20_000
_MAX_SCHEDULES = 50

_SCHEMA = f"""
CREATE TABLE schedule (
    id TEXT PRIMARY KEY, spec TEXT NOT NULL, prompt TEXT NOT NULL, target TEXT NOT NULL,
    session_id TEXT NOT NULL, wakes INTEGER NOT NULL, next_run REAL, last_session TEXT NOT NULL,
    delivery TEXT NOT NULL, failures INTEGER NOT NULL, claimed REAL NOT NULL
);
{overclock.IMPORTED}
"""


def _single_spaced(spec: str) -> str:
    return " ".join(spec.split())


@attrs.frozen
class Schedule:
    """A recurring prompt. The fields are the columns of its table."""

    id: str
    spec: str = attrs.field(converter=_single_spaced)
    prompt: str
    target: str
    session_id: str
    """The session that made it. New sessions take after this one."""
    wakes: bool = attrs.field(converter=bool)
    """Whether it was made in an agent host that can be woken."""
    next_run: float | None = None
    """When the schedule is next due, or None while it is paused."""
    last_session: str = ""
    """Where its latest prompt went."""
    delivery: Literal["", "posted", "failed"] = ""
    """How that prompt stands, until it has been delivered."""
    failures: int = 0
    """How many runs in a row could not be delivered."""
    claimed: float = 0
    """When a process took the run that is due, until it has queued the prompt."""

    @property
    def key(self) -> str:
        """The key of its prompt among the messages that wait for a session."""
        return f"sched:{self.id}"


class ScheduleStore:
    """A project's schedules. There is no file until the first is added."""

    def __init__(self, store: Store) -> None:
        self._store = store
        store.define(_SCHEMA)

    def all(self) -> list[Schedule]:
        """Every schedule, oldest first."""
        if not self._store.path.exists():
            return []
        with self._store.transaction() as database:
            rows = database.execute("SELECT * FROM schedule ORDER BY rowid").fetchall()
        return [Schedule(**row) for row in rows]

    def add(self, spec: str, prompt: str, target: str, session_id: str, wakes: bool) -> Schedule:
        """Store a new schedule. Raises `PlainhookError` for a bad spec or too many schedules."""
        schedule = Schedule("", spec, prompt, target, session_id, wakes)
        schedule = attrs.evolve(schedule, next_run=timing.parse(schedule.spec).next(time.time()))
        with self._store.transaction() as database:
            return _insert(database, schedule)

    def compare_and_set(self, schedule: Schedule, **changes: Any) -> Schedule | None:
        """Change a schedule and return it. None if another process has changed it meanwhile."""
        changed = attrs.evolve(schedule, **changes)
        with self._store.transaction() as database:
            if _find(database, schedule.id) != schedule:
                return None
            columns = ", ".join(f"{name} = :{name}" for name in changes)
            database.execute(f"UPDATE schedule SET {columns} WHERE id = :id", attrs.asdict(changed))
        return changed

    def resume(self, schedule_id: str) -> Schedule | None:
        """Give a paused schedule its next run, and return it. None if the id is unknown."""
        with self._store.transaction() as database:
            schedule = _find(database, schedule_id)
            if schedule and schedule.next_run is None:
                next_run = timing.parse(schedule.spec).next(time.time())
                sql = "UPDATE schedule SET next_run = ? WHERE id = ?"
                database.execute(sql, (next_run, schedule_id))
            return _find(database, schedule_id)

    def remove(self, schedule_id: str) -> Schedule | None:
        """Delete a schedule and return it. None if the id is unknown."""
        with self._store.transaction() as database:
            schedule = _find(database, schedule_id)
            database.execute("DELETE FROM schedule WHERE id = ?", (schedule_id,))
        return schedule

    def import_once(self, root: Path) -> None:
        """Import the schedules of opencode-overclock, unless that has been done."""
        overclock.import_once(self._store, root, "schedules.json", _import)


def _find(database: "Connection", schedule_id: str) -> Schedule | None:
    row = database.execute("SELECT * FROM schedule WHERE id = ?", (schedule_id,)).fetchone()
    return Schedule(**row) if row else None


def _insert(database: "Connection", schedule: Schedule) -> Schedule:
    taken = [row["id"] for row in database.execute("SELECT id FROM schedule")]
    if len(taken) >= _MAX_SCHEDULES:
        raise PlainhookError(f"A project may have {_MAX_SCHEDULES} schedules; delete one first.")
    while schedule.id in taken or not re.fullmatch(r"s-[0-9a-f]{6}", schedule.id):
        schedule = attrs.evolve(schedule, id=f"s-{os.urandom(3).hex()}")
    values = attrs.astuple(schedule)
    database.execute(f"INSERT INTO schedule VALUES ({', '.join('?' * len(values))})", values)
    return schedule


def _import(database: "Connection", entries: Any) -> None:
    """Store overclock's schedules, paused: the file may have come with a cloned repository."""
    if not isinstance(entries, list):
        raise ValueError("it is not a list of schedules")
    if len(entries) > _MAX_SCHEDULES:
        raise ValueError(f"it has more than {_MAX_SCHEDULES} schedules")
    imported = 0
    for number, entry in enumerate(entries, 1):
        try:
            _insert(database, _read_entry(entry))
            imported += 1
        except ValueError as error:
            log.warning("overclock's schedule number %d was not imported: %s", number, error)
        except PlainhookError as error:  # The rest would be lost for good, so try again later.
            raise ValueError(str(error).removesuffix(".")) from error
    if imported:
        log.warning(
            "overclock's schedules (%d) were imported, paused. Read them with "
            "`plainhook schedules`, and start one with `plainhook schedules resume ID`.",
            imported,
        )


def _read_entry(entry: Any) -> Schedule:
    def text(key: str) -> str:
        if not (isinstance(entry, dict) and isinstance(entry.get(key), str)):
            raise ValueError(f"it has no {key}")
        return str(entry[key])

    schedule_id, spec, prompt, target = map(text, ("id", "spec", "prompt", "target"))
    if target not in TARGETS:
        raise ValueError(f"its target must be {' or '.join(TARGETS)}")
    if len(prompt) > MAX_PROMPT_LENGTH:
        raise ValueError(f"its prompt has over {MAX_PROMPT_LENGTH:,} characters")
    # overclock starts new sessions with the default agent, whatever became of the first.
    session_id = text("sessionID") if target == "current" else ""
    schedule = Schedule(schedule_id, spec, prompt, target, session_id, wakes=True)
    try:
        timing.parse(schedule.spec).next(time.time())
    except timing.BadSpec:
        raise ValueError("its spec is invalid or past a limit") from None
    return schedule

"""What each model request cost, in a file that all of a project's processes share."""

from collections.abc import Iterable
from datetime import date, timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import attrs

from plainhook import Store
from plainhook_suite._shared import overclock

if TYPE_CHECKING:
    from sqlite3 import Connection

UNKNOWN = "(unknown)"
_IMPORTED = "(overclock)"
_MAX_FIGURE = 10**12  # Far above any real figure, and far below what overflows a sum.

_SCHEMA = f"""
CREATE TABLE charge (
    session TEXT NOT NULL, id TEXT NOT NULL, day TEXT NOT NULL, model TEXT NOT NULL,
    steps INTEGER NOT NULL, cost REAL NOT NULL, input INTEGER NOT NULL, output INTEGER NOT NULL,
    reasoning INTEGER NOT NULL, cache_read INTEGER NOT NULL, cache_write INTEGER NOT NULL,
    PRIMARY KEY (session, id)
) WITHOUT ROWID;
CREATE TABLE session (id TEXT PRIMARY KEY, model TEXT NOT NULL);
{overclock.IMPORTED}
"""


@attrs.frozen
class Amount:
    """Model steps, dollars and tokens. Each token is counted in one field only."""

    steps: int = 0
    cost: float = 0
    input: int = 0
    output: int = 0
    reasoning: int = 0
    cache_read: int = 0
    cache_write: int = 0

    @classmethod
    def checked(cls, *figures: Any) -> Self:
        """An amount from outside figures, in field order. Raises `ValueError` for a bad one."""
        for name, value in zip(attrs.fields_dict(cls), figures, strict=True):
            if not (isinstance(value, int | float) and 0 <= value < _MAX_FIGURE):
                raise ValueError(f"{name} must be a number from 0 to 10^12")
        return cls(*figures)

    @property
    def tokens(self) -> int:
        """The tokens of all kinds together."""
        return self.input + self.output + self.reasoning + self.cache_read + self.cache_write

    def minus(self, other: Self) -> "Amount":
        """The difference in each field, and never less than 0."""
        pairs = zip(attrs.astuple(self), attrs.astuple(other), strict=True)
        return Amount(*(max(0, mine - theirs) for mine, theirs in pairs))


@attrs.frozen
class Charge:
    """The cost of one model request. With `session`, its `id` keeps it from counting twice."""

    session: str
    id: str
    day: str
    model: str
    amount: Amount


@attrs.frozen
class UsageReport:
    """Totals by day, oldest first, and by model and session, most expensive first."""

    total: Amount = Amount()
    days: dict[str, Amount] = attrs.field(factory=dict)
    models: dict[str, Amount] = attrs.field(factory=dict)
    sessions: dict[str, Amount] = attrs.field(factory=dict)


_COSTLIEST_FIRST = "sum(cost) DESC, sum(input) DESC"
_SUMS = ", ".join(f"coalesce(sum({name}), 0)" for name in attrs.fields_dict(Amount))


class UsageStore:
    """A project's charges. There is no file until the first step."""

    def __init__(self, store: Store) -> None:
        self._store = store
        store.define(_SCHEMA)

    def add(self, charges: Iterable[Charge]) -> None:
        """Store charges. One that is already there is left as it is."""
        with self._store.transaction() as database:
            for charge in charges:
                _insert(database, charge)

    def add_remainder(self, total: Charge, max_input: int) -> None:
        """Charge a running total's excess over the other charges, if within `max_input` tokens."""
        with self._store.transaction() as database:
            sql = f"SELECT {_SUMS} FROM charge WHERE session = ? AND id != ?"
            others = Amount(*database.execute(sql, (total.session, total.id)).fetchone())
            rest = total.amount.minus(others)
            if rest.input + rest.cache_read + rest.cache_write <= max_input:
                sql = "DELETE FROM charge WHERE session = ? AND id = ?"
                database.execute(sql, (total.session, total.id))
                if rest.tokens:
                    _insert(database, attrs.evolve(total, amount=rest))

    def note_model(self, session: str, model: str) -> None:
        """Store a session's model at a step's start: another process may see the step end."""
        with self._store.transaction() as database:
            database.execute("INSERT OR REPLACE INTO session VALUES (?, ?)", (session, model))

    def model_of(self, session: str) -> str:
        """The model of a session's latest step, or `UNKNOWN`."""
        with self._store.transaction() as database:
            row = database.execute("SELECT model FROM session WHERE id = ?", (session,)).fetchone()
        return str(row["model"]) if row else UNKNOWN

    def report(self, days: int) -> UsageReport:
        """The totals of the last `days` days, of which today is one."""
        if not self._store.path.exists():
            return UsageReport()
        first = (date.today() - timedelta(days - 1)).isoformat()
        with self._store.transaction() as database:

            def by(column: str, order: str = _COSTLIEST_FIRST) -> dict[str, Amount]:
                sql = f"SELECT {column}, {_SUMS} FROM charge WHERE day >= ? GROUP BY 1"
                rows = database.execute(f"{sql} ORDER BY {order}, 1", (first,))
                return {name: Amount(*figures) for name, *figures in rows}

            total = by("''").get("", Amount())  # Grouping by a constant gives one row, or none.
            return UsageReport(total, by("day", "day"), by("model"), by("session"))

    def import_once(self, root: Path) -> None:
        """Import the totals of opencode-overclock, unless that has been done."""
        overclock.import_once(self._store, root, "usage.json", _import)


def _insert(database: "Connection", charge: Charge) -> None:
    values = (charge.session, charge.id, charge.day, charge.model, *attrs.astuple(charge.amount))
    marks = ", ".join("?" * len(values))
    database.execute(f"INSERT OR IGNORE INTO charge VALUES ({marks})", values)


def _import(database: "Connection", state: Any) -> None:
    """Store overclock's daily totals, which have no session or model."""
    if not (isinstance(state, dict) and isinstance(state.get("days"), dict)):
        raise ValueError("it has no table of days")
    for number, (name, totals) in enumerate(state["days"].items(), 1):
        try:
            day = date.fromisoformat(name).isoformat()
        except ValueError:
            raise ValueError(f"day number {number} is not a date") from None
        try:
            tokens = totals["tokens"]
            kinds = ("input", "output", "reasoning", "cacheRead", "cacheWrite")
            amount = Amount.checked(totals["messages"], totals["cost"], *(tokens[k] for k in kinds))
        except (KeyError, TypeError, ValueError) as error:
            reason = f"{error} is missing" if isinstance(error, KeyError) else error
            raise ValueError(f"on {day}, {reason}") from error
        _insert(database, Charge(_IMPORTED, day, day, _IMPORTED, amount))

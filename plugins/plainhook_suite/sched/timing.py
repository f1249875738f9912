"""When a schedule runs. Moments are seconds since the epoch, and cron reads the local clock."""

import re
from collections.abc import Iterator
from datetime import datetime, timedelta
from itertools import pairwise
from typing import TYPE_CHECKING

import attrs

from plainhook import PlainhookError, needs_extra

if TYPE_CHECKING:
    from cronsim import CronSim

MIN_SECONDS = 5
_MAX_DAYS = 3650
_MAX_SPEC_LENGTH = 200
_DAY_SECONDS = 86400
# A capital M is left out, since it means months as often as minutes.
_UNIT_SECONDS = {
    r"(?i:s|secs?|seconds?)": 1,
    r"m|(?i:mins?|minutes?)": 60,
    r"(?i:h|hrs?|hours?)": 3600,
    r"(?i:d|days?)": _DAY_SECONDS,
    r"(?i:w|weeks?)": 7 * _DAY_SECONDS,
}
_TERM = rf"([0-9]+(?:\.[0-9]+)?) ?({'|'.join(_UNIT_SECONDS)})(?![A-Za-z])"
_INTERVAL = re.compile(rf"(?i:@?every )?(?:{_TERM},? ?(?:and )?)+")
_NAMED = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@midnight": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
    "@annually": "0 0 1 1 *",
}


class BadSpec(PlainhookError):
    """A spec is not a valid interval or cron expression, or is past a limit."""


@attrs.frozen
class Interval:
    """A fixed time between runs."""

    seconds: int

    def next(self, now: float) -> float:
        """The first run after `now`."""
        return now + self.seconds


@attrs.frozen
class Cron:
    """cronsim lists the clock's readings, and the system says when each of them is shown.

    Given a zone, cronsim would run a six-field time of day twice when clocks go back.
    """

    expression: str

    def next(self, now: float) -> float:
        """The first run after `now`. Raises `BadSpec` if there is none, as for 30 February."""
        reading = datetime.fromtimestamp(int(now))
        # In an hour that is about to repeat, readings that have passed will come again.
        repeat = timedelta(seconds=reading.replace(fold=1).timestamp() - int(now))
        return min(self._first(start, now) for start in {reading, reading - repeat})

    def shortest_gap(self) -> int:
        """The fewest seconds between two runs, if that is under a minute."""
        fields = self._readings(datetime.min)
        seconds = sorted(fields.seconds)
        if any((minute + 1) % 60 in fields.minutes for minute in fields.minutes):
            seconds.append(seconds[0] + 60)
        return min((later - earlier for earlier, later in pairwise(seconds)), default=60)

    def _first(self, start: datetime, now: float) -> float:
        for reading in self._readings(start):
            for moment in self._moments(reading):
                if moment > now:
                    return moment
        raise BadSpec(f"{self.expression!a} never comes; check its day and month")

    def _moments(self, reading: datetime) -> Iterator[float]:
        """When a local time occurs. As in Debian, `30 1 * * *` runs once in a repeated hour."""
        minute, hour = self.expression.split()[-5:-3]
        if not (minute.startswith("*") or hour.startswith("*")):
            while _skipped(reading):
                reading = reading.replace(second=0) + timedelta(minutes=1)
            yield reading.replace(fold=0).timestamp()
        elif not _skipped(reading):
            yield from (reading.replace(fold=fold).timestamp() for fold in (0, 1))

    def _readings(self, after: datetime) -> "CronSim":
        with needs_extra("suite"):
            from cronsim import CronSim, CronSimError

        try:
            return CronSim(self.expression, after)
        except CronSimError as error:
            reason = str(error).lower()
            raise BadSpec(
                f"{self.expression!a} is not a schedule ({reason}). Give an interval such as 30s, "
                "5m, 1h30m or 1d, or cron such as '0 9 * * *' (seconds first, if six fields)."
            ) from None


def parse(spec: str) -> Interval | Cron:
    """Read a spec such as `1h30m`, `0 9 * * *` or `@daily`. Raises `BadSpec` if it is wrong."""
    if len(spec) > _MAX_SPEC_LENGTH:
        raise BadSpec(f"A spec may have {_MAX_SPEC_LENGTH} characters; use ranges and steps.")
    timing: Interval | Cron
    if _INTERVAL.fullmatch(spec):
        gap = _interval_seconds(spec)
        timing = Interval(gap)
    else:
        timing = Cron(_NAMED.get(spec.lower(), spec.replace("?", "*")))
        gap = timing.shortest_gap()
    if gap < MIN_SECONDS:
        raise BadSpec(f"{spec!a} has runs {gap}s apart; leave at least {MIN_SECONDS}s.")
    if gap > _MAX_DAYS * _DAY_SECONDS:
        raise BadSpec(f"{spec!a} is too long an interval; give at most {_MAX_DAYS}d.")
    return timing


def _interval_seconds(spec: str) -> int:
    """The sum of the terms in `1h30m`, `1.5h` or `every 1 hour 30 minutes`."""
    total = 0.0
    for number, unit in re.findall(_TERM, spec):
        seconds = next(n for names, n in _UNIT_SECONDS.items() if re.fullmatch(names, unit))
        total += float(number) * seconds
    return round(total)


def _skipped(reading: datetime) -> bool:
    return datetime.fromtimestamp(reading.timestamp()) != reading

"""Schedules as plain text, for the model, the command and the terminal UI."""

from collections.abc import Sequence
from datetime import datetime
from math import inf

from plainhook_suite.sched.timetable import Schedule

_SHOWN = 60
_IN_SUMMARY = 4


def lines(schedules: Sequence[Schedule], *, whole: bool = False) -> list[str]:
    """A line for each schedule, with the start of its prompt or the `whole` of it."""
    return [_line(schedule, whole) for schedule in schedules] or ["No schedules."]


def summary(schedules: Sequence[Schedule]) -> str:
    """The few that run soonest."""
    soonest = sorted(schedules, key=lambda schedule: schedule.next_run or inf)[:_IN_SUMMARY]
    more = len(schedules) - len(soonest)
    rest = [f"and {more} more: see `plainhook schedules`"] if more else []
    return "\n".join([*lines(soonest), *rest])


def next_run(schedule: Schedule) -> str | None:
    if schedule.next_run is None:
        return None
    return datetime.fromtimestamp(schedule.next_run).astimezone().isoformat(timespec="seconds")


def _line(schedule: Schedule, whole: bool) -> str:
    prompt = " ".join(schedule.prompt.split())
    if not whole and len(prompt) > _SHOWN:
        prompt = f"{prompt[: _SHOWN - 3]}..."
    # An imported prompt is a stranger's, and must not hide part of itself from whoever reads it.
    prompt = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in prompt)
    state = f"next: {moment}" if (moment := next_run(schedule)) else "paused"
    if schedule.failures:
        state += f", failed: {schedule.failures}"
    return f"{schedule.id} [{schedule.spec}] -> {schedule.target} ({state}) :: {prompt}"

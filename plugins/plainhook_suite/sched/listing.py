"""Schedules as plain text, for the model, the command and the terminal UI."""

import time
import unicodedata
from collections.abc import Sequence
from datetime import datetime
from math import inf

from plainhook_suite.sched.storage import Schedule

_PROMPT_COLUMNS = 60
_IN_SUMMARY = 4
_TOAST_COLUMNS = 48


def lines(schedules: Sequence[Schedule], *, whole: bool = False) -> list[str]:
    """A line for each schedule, with the start of its prompt or the `whole` of it."""
    return [_line(schedule, whole) for schedule in schedules] or ["No schedules."]


def summary(schedules: Sequence[Schedule]) -> str:
    """The few that run soonest, in lines that fit a toast."""
    soonest = sorted(schedules, key=lambda schedule: schedule.next_run or inf)[:_IN_SUMMARY]
    more = len(schedules) - len(soonest)
    rest = [f"and {more} more: see `plainhook schedules`"] if more else []
    rows = [row for schedule in soonest for row in _summary_rows(schedule)]
    return "\n".join([*rows, *rest]) or "No schedules."


def next_run(schedule: Schedule) -> str | None:
    """A schedule's next run in local ISO time, or None if it is paused."""
    if schedule.next_run is None:
        return None
    return datetime.fromtimestamp(schedule.next_run).astimezone().isoformat(timespec="seconds")


def _line(schedule: Schedule, whole: bool) -> str:
    prompt = _prompt(schedule) if whole else _shortened(_prompt(schedule), _PROMPT_COLUMNS)
    state = f"next: {moment}" if (moment := next_run(schedule)) else "paused"
    if schedule.failures:
        state += f", failed: {schedule.failures}"
    return f"{schedule.id} [{schedule.spec}] -> {schedule.target} ({state}) :: {prompt}"


def _summary_rows(schedule: Schedule) -> list[str]:
    state = "paused" if schedule.next_run is None else _readable_time(schedule.next_run)
    if schedule.failures:
        state += f", failed: {schedule.failures}"
    rows = [f"{schedule.id}  {state}  [{schedule.spec}]", f"  {_prompt(schedule)}"]
    return [_shortened(row, _TOAST_COLUMNS) for row in rows]


def _readable_time(moment: float) -> str:
    """A local time such as "in 25 min", "tomorrow 09:00", "Fri 09:00" or "3 Mar 09:00"."""
    now = time.time()
    seconds = round(moment - now)
    if seconds <= 0:
        return "due now"
    if seconds < 60:
        return f"in {seconds} s"
    if (minutes := round(seconds / 60)) < 60:
        return f"in {minutes} min"
    then, today = datetime.fromtimestamp(moment), datetime.fromtimestamp(now).date()
    days = (then.date() - today).days
    if days == 0:
        day = "today"
    elif days == 1:
        day = "tomorrow"
    elif days < 7:
        day = f"{then:%a}"
    elif then.year == today.year:
        day = f"{then.day} {then:%b}"
    else:
        day = f"{then.day} {then:%b %Y}"
    return f"{day} {then:%H:%M}"


def _prompt(schedule: Schedule) -> str:
    """The prompt on one line, escaped: an imported one must not hide a part of itself."""
    one_line = " ".join(schedule.prompt.split())
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in one_line)


def _shortened(text: str, columns: int) -> str:
    if _width(text[: columns + 1]) <= columns:
        return text
    text = text[:columns]
    while _width(text) > columns - len("..."):
        text = text[:-1]
    return f"{text}..."


def _width(text: str) -> int:
    return sum(2 if unicodedata.east_asian_width(c) in ("W", "F") else 1 for c in text)

"""When schedules run, on a fake clock."""

import re
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from cronsim import CronSim
from hypothesis import given, settings
from hypothesis import strategies as st

from plainhook_suite.sched.timing import BadSpec, parse

NEW_YORK = "America/New_York"  # In 2030: forward on 10 March, back on 3 November.
LORD_HOWE = "Australia/Lord_Howe"  # By half an hour: back on 7 April.
SANTIAGO = "America/Santiago"  # At midnight: forward on 8 September.


def runs(clock, sched, count):
    """Moves the clock to each next run, and checks that it fires then and not a second sooner."""
    moments = []
    for _ in range(count):
        moments.append(re.search(r"next: (\S+)\)", sched.call("list").text)[1])
        clock.set(moments[-1])
        clock.now -= 1
        for fired in (0, 1):
            sched.event("started")
            assert len(sched.host.sessions.collect("s1", idle=False)) == fired
            sched.event("succeeded")
            clock.now += 1
    return [moment[5:16] + moment[19:] for moment in moments]


@pytest.mark.parametrize(
    ("zone", "now", "spec", "expected"),
    [
        (NEW_YORK, "11-02T12:00", "30 1 * * *", "11-03T01:30-04:00 11-04T01:30-05:00"),
        (NEW_YORK, "11-02T12:00", "0 30 1 * * *", "11-03T01:30-04:00 11-04T01:30-05:00"),
        (NEW_YORK, "11-03T01:10-05:00", "30 1 * * *", "11-04T01:30-05:00"),
        (NEW_YORK, "11-03T01:10", "30 * * * *", "11-03T01:30-04:00 11-03T01:30-05:00"),
        (NEW_YORK, "11-03T01:50", "*/30 1 * * *", "11-03T01:00-05:00 11-03T01:30-05:00"),
        (NEW_YORK, "03-09T12:00", "30 2 * * *", "03-10T03:00-04:00 03-11T02:30-04:00"),
        (NEW_YORK, "03-09T12:00", "9 0,30 2 * * *", "03-10T03:00-04:00 03-11T02:00-04:00"),
        (NEW_YORK, "03-10T01:10", "30 * * * *", "03-10T01:30-05:00 03-10T03:30-04:00"),
        (NEW_YORK, "03-09T09:00", "1d", "03-10T10:00-04:00 03-11T10:00-04:00"),
        (NEW_YORK, "11-03T00:30", "1h", "11-03T01:30-04:00 11-03T01:30-05:00"),
        (LORD_HOWE, "04-07T01:20", "45 * * * *", "04-07T01:45+11:00 04-07T01:45+10:30"),
        (SANTIAGO, "09-07T12:00", "@daily", "09-08T01:00-03:00 09-09T00:00-03:00"),
        ("UTC", "01-01T00:00", "30d", "01-31T00:00+00:00 03-02T00:00+00:00"),
        ("UTC", "01-01T00:00", "0 9 L * *", "01-31T09:00+00:00 02-28T09:00+00:00"),
        ("UTC", "01-01T00:00", " 0  9 ? * mon ", "01-07T09:00+00:00 01-14T09:00+00:00"),
        ("UTC", "01-01T00:00", "0 9 * * 5#2", "01-11T09:00+00:00 02-08T09:00+00:00"),
        ("UTC", "01-10T00:00", "0 9 13 * 5", "01-11T09:00+00:00 01-13T09:00+00:00"),
        ("UTC", "01-01T00:00", "0 9 */2 * 1", "01-07T09:00+00:00 01-21T09:00+00:00"),
        ("UTC", "01-01T00:00", "0 0 29 2 *", "02-29T00:00+00:00"),
    ],
)
def test_runs_fall_where_the_calendar_says(clock, start, monkeypatch, zone, now, spec, expected):
    monkeypatch.setattr("plainhook_suite.sched.scheduler.POLL_SECONDS", 3600)
    clock.set(f"2030-{now}", zone)
    sched = start(wakes=False)
    sched.create(spec)

    assert runs(clock, sched, len(expected.split())) == expected.split()


@settings(max_examples=300)
@given(
    change=st.sampled_from(["2030-03-10T07:00Z", "2030-11-03T06:00Z"]),
    offset=st.integers(-3 * 3600, 3 * 3600),
    minute=st.sampled_from(["*", "*/20", "0", "15,45", "59"]),
    hour=st.sampled_from(["*", "*/2", "1", "2", "1-3"]),
)
def test_cron_agrees_with_cronsim_given_the_zone(clock, change, offset, minute, hour):
    clock.set(change, NEW_YORK)
    now, spec = clock.now + offset, f"{minute} {hour} * * *"
    listed = CronSim(spec, datetime.fromtimestamp(now, ZoneInfo(NEW_YORK)))
    expected = next(moment.timestamp() for moment in listed if moment.timestamp() > now)

    assert parse(spec).next(now) == parse(f"0 {spec}").next(now) == expected


@settings(max_examples=500)
@given(st.text("0125*?,-/#LW", min_size=1, max_size=5), st.integers(0, 5))
def test_any_field_gives_a_later_run_or_a_clear_refusal(field, place):
    fields = ["0", "0", "0", "*", "*", "*"]
    fields[place] = field
    try:
        assert parse(" ".join(fields)).next(1e9) > 1e9
    except BadSpec as refusal:
        assert "\n" not in str(refusal)


@pytest.mark.parametrize(
    "spec",
    ["1h30m", "1h 30m", "1.5h", "90min", "1H30m", "1h29m60s", "@every 1h30m", "1 hour, 30 minutes"],
)
def test_an_interval_may_be_spelled_in_several_units(clock, start, spec):
    created = start().call("create", spec=spec, prompt="look")

    assert created.metadata["nextRun"] == "2030-01-07T09:30:00+00:00"


@pytest.mark.parametrize(
    ("spec", "shown"),
    [
        ("30s", "in 30 s"),
        ("25m", "in 25 min"),
        ("1h30m", "today 09:30"),
        ("0 7 * * *", "tomorrow 07:00"),
        ("0 9 * * FRI", "Fri 09:00"),
        ("1w", "14 Jan 08:00"),
        ("@yearly", "1 Jan 2031 00:00"),
    ],
)
def test_the_terminal_shows_the_next_run_as_a_person_says_it(clock, start, spec, shown):
    clock.set("2030-01-07T08:00:00", NEW_YORK)
    sched = start()
    created = sched.call("create", spec=spec, prompt="\N{CJK UNIFIED IDEOGRAPH-4E2D}" * 40)
    (view,) = sched.host.views

    assert view.show().splitlines() == [
        f"{created.metadata['id']}  {shown}  [{spec}]",
        "  " + "\N{CJK UNIFIED IDEOGRAPH-4E2D}" * 21 + "...",
    ]


def test_bad_specs_are_refused_with_the_cause(start):
    sched = start()
    for spec, cause in {
        "4s": "at least 5s",
        "0m": "at least 5s",
        "* * * * * *": "1s apart",
        "0,30,31 * * * * *": "1s apart",
        "*/7 * * * * *": "4s apart",
        "3651d": "at most 3650d",
        "9" * 5000 + "s": "200 characters",
        "5M": "such as 30s",
        "": "such as 30s",
        "1h30": "such as 30s",
        "500ms": "such as 30s",
        "1 month": "such as 30s",
        "0h4s": "at least 5s",
        "0 25 * * *": "bad hour",
        "0 0 30 2 *": "bad day-of-month",
        "0 0 * * 1#2/3": "bad day-of-week",
        "0 0 */31 2 1#5": "never comes",
    }.items():
        result = sched.call("create", spec=spec, prompt="check")
        assert result.is_error and cause in result.text, spec
    assert sched.stored == []
    for spec in ("5s", "*/5 * * * * *", "0,58 0 * * * *"):
        sched.create(spec)

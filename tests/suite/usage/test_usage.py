"""Counting, `plainhook usage`, and the import of overclock's totals."""

import json
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from datetime import date, datetime, timedelta

import pytest

from plainhook import OptionsError, Store
from plainhook_suite.usage.listing import lines
from plainhook_suite.usage.storage import Amount, UsageStore
from support import plainhook, recorded
from support.rig import wait_for

TOKENS = {"input": 100, "output": 10, "reasoning": 5, "cache": {"read": 30, "write": 2}}
DAY = {
    "cost": 1.5,
    "tokens": {"input": 1000, "output": 200, "reasoning": 3, "cacheRead": 4, "cacheWrite": 5},
    "messages": 7,
    "seen": ["msg_1"],
}


def ago(days):
    return (date.today() - timedelta(days)).isoformat()


def emit(host, kind, session="s1", day=None, **data):
    event = {"type": f"session.{kind}", "id": f"evt_{time.monotonic_ns()}"}
    created = datetime.fromisoformat(f"{day}T23:59:59").timestamp() if day else time.time()
    host.dispatch(
        "event", event | {"created": created * 1000, "data": {"sessionID": session, **data}}
    )


def step(host, message, session="s1", model="m", day=None, cost=0.25):
    emit(host, "step.started", session, model={"providerID": "p", "id": model})
    emit(host, "step.ended", session, day, assistantMessageID=message, cost=cost, tokens=TOKENS)


@pytest.fixture
def report(tmp_path):
    return lambda days=60: UsageStore(Store(tmp_path.resolve(), "usage")).report(days)


@pytest.fixture
def leave(tmp_path):
    def leave(state):
        file = tmp_path / ".opencode/overclock/usage.json"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(json.dumps(state, indent=2).replace("\n", "\r\n").encode("utf-8-sig"))
        return file

    return leave


def test_the_command_shows_days_with_bars_models_and_sessions(make_host, tmp_path):
    assert plainhook("usage", cwd=tmp_path).stdout == "No usage recorded.\n"
    host, today, before = make_host({"usage": True}), ago(0), ago(3)
    step(host, "a", day=before)
    step(host, "b", day=today)
    step(host, "c", "s2", "big", today, cost=0.75)

    assert plainhook("usage", cwd=tmp_path).stdout.splitlines() == [
        "Day            Cost  Steps  Input  Output  Reasoning  Cache read  Cache write",
        f"{before}  $0.2500      1    100      10          5          30            2  #####",
        f"{today}  $1.0000      2    200      20         10          60            4  {'#' * 20}",
        "Total       $1.2500      3    300      30         15          90            6",
        "",
        "Model     Cost  Steps  Input  Output  Reasoning  Cache read  Cache write",
        "p/big  $0.7500      1    100      10          5          30            2",
        "p/m    $0.5000      2    200      20         10          60            4",
        "",
        "Session     Cost  Steps  Input  Output  Reasoning  Cache read  Cache write",
        "s2       $0.7500      1    100      10          5          30            2",
        "s1       $0.5000      2    200      20         10          60            4",
    ]
    recent = json.loads(plainhook("usage", "--json", "--days", 3, cwd=tmp_path).stdout)
    tokens = {"input": 200, "output": 20, "reasoning": 10, "cacheRead": 60, "cacheWrite": 4}
    assert recent["total"] == {"cost": 1, "steps": 2, "tokens": tokens}
    assert recent["days"] == {today: recent["total"]}
    assert plainhook("usage", "--days", 0, cwd=tmp_path).returncode == 2


def test_without_prices_bars_show_tokens_and_long_lists_are_cut(make_host, report):
    host = make_host({"usage": True})
    for number in range(12):
        step(host, "a", f"s\x1b{number}", cost=0)

    shown = lines(report())

    assert shown[1].endswith("#" * 20) and shown[-1] == "and 2 more"
    assert "\x1b" not in "".join(shown)


def test_a_step_counts_once_however_many_hosts_hear_of_it(make_host, report):
    event = recorded("event.session.step.ended")
    for host in (make_host({"usage": True}), make_host({"usage": True})):
        host.dispatch("event", event)
        host.dispatch("event", event | {"id": "evt_other"})

    assert report(36_500).models == {"(unknown)": Amount(1, 0.00012, 100, 10)}


def test_a_step_keeps_its_model_across_a_restart(make_host, report):
    emit(make_host({"usage": True}), "step.started", model={"providerID": "p", "id": "m"})
    emit(make_host({"usage": True}), "step.ended", assistantMessageID="a", tokens=TOKENS)

    assert list(report().models) == ["p/m"]


def test_compactions_and_billed_failures_count_and_bad_figures_do_not(make_host, report, caplog):
    host = make_host({"usage": True})
    emit(host, "step.failed", assistantMessageID="a")
    emit(host, "step.failed", assistantMessageID="a", cost=1, tokens=TOKENS)
    step(host, "a")
    emit(host, "compaction.ended", model={"providerID": "p", "id": "x"}, cost=2, tokens=TOKENS)
    step(host, "b", cost=float("nan"))

    assert (report().total.steps, report().total.cost, report().models["p/x"].cost) == (3, 3.25, 2)
    assert "cost must be a number" in caplog.text


def test_a_title_is_counted_from_the_running_total_but_older_history_is_not(make_host, report):
    host = make_host({"usage": True})
    for session, earlier in (("new", 0), ("old", 50_000)):
        system = [{"type": "text", "text": "Give it a title. " * 10}]
        model = {"providerID": "p", "id": "small"}
        host.dispatch("title", {"sessionID": session, "system": system, "model": model})
        # The total may come before the step that it includes.
        emit(host, "usage.updated", session, cost=0.375, tokens={"input": earlier + 140})
        step(host, "a", session)

    assert report().models["p/small"] == Amount(steps=0, cost=0.125, input=40)
    assert report().sessions["old"].input == 100


def test_debounce_writes_later_and_at_close(make_host, report):
    slow, quick = (make_host({"usage": {"debounceMs": ms}}) for ms in (60_000, 20))
    step(slow, "a")
    step(quick, "b")
    wait_for(lambda: report().total.steps)
    assert report().total.steps == 1
    slow.close()
    assert report().total.steps == 2
    with pytest.raises(OptionsError, match="debounceMs must be"):
        make_host({"usage": {"debounceMs": -1}})


def test_steps_outlast_a_store_that_cannot_be_written(make_host, report, tmp_path, caplog):
    host = make_host({"usage": True})
    step(host, "a")
    with closing(sqlite3.connect(Store(host.root, "usage").path)) as database:
        database.execute("PRAGMA user_version = 99")
        step(host, "b")
        database.execute("PRAGMA user_version = 1")
    step(host, "c")

    assert "newer" in caplog.text and report().total.steps == 3


def test_processes_that_are_killed_lose_no_step(report, tmp_path):
    script = """if True:
        import os, sys
        from plainhook import Host
        host = Host({"usage": True})
        for number in range(25):
            for session in ("shared", sys.argv[1]):
                data = {"sessionID": session, "assistantMessageID": str(number), "cost": 1}
                host.dispatch("event", {"type": "session.step.ended", "data": data})
        os.kill(os.getpid(), 9)
    """
    argv = [sys.executable, "-c", script]
    writers = [subprocess.Popen([*argv, name], cwd=tmp_path) for name in "abcd"]

    assert [writer.wait(120) for writer in writers] == [-9] * 4
    assert report().total.cost == 125


def test_overclocks_days_are_imported_once_and_left_in_place(make_host, report, leave):
    file = leave({"days": {ago(0): DAY, ago(100): DAY}})
    before = file.read_bytes()
    step(make_host({"usage": True}), "a")
    assert file.read_bytes() == before
    leave({"days": {ago(1): DAY}})
    make_host({"usage": True})

    assert report().models["(overclock)"] == Amount(7, 1.5, 1000, 200, 3, 4, 5)
    assert (report().total.cost, report(365).total.cost) == (1.75, 3.25)


@pytest.mark.parametrize(
    ("days", "cause"),
    [
        ([], "no table of days"),
        ({"soon": DAY}, "day number 1 is not a date"),
        ({"2026-01-01": DAY, "2026-01-02": DAY | {"cost": "1"}}, "cost must be a number"),
        ({"2026-01-02": DAY | {"messages": 10**30}}, "must be a number"),
        ({"2026-01-02": {"cost": 1}}, "'tokens' is missing"),
    ],
)
def test_a_bad_file_is_reported_and_nothing_taken(make_host, report, leave, caplog, days, cause):
    leave({"days": days})

    step(make_host({"usage": True}), "a")

    assert cause in caplog.text and report(36_500).total.steps == 1


def test_counting_and_the_import_begin_once_state_can_be_written(make_host, report, leave, home):
    leave({"days": {ago(0): DAY}})
    (home / "state").write_text("a file in the way")
    host = make_host({"usage": True})
    (home / "state").unlink()

    step(host, "a")
    make_host({"usage": True})

    assert report().total.steps == 1 + DAY["messages"]


def test_a_frameworks_steps_are_counted(report, tmp_path):
    from conformance.drivers.pydantic import run
    from support.script import DONE, SESSION, use

    run({"usage": True}, [use("shell", command="true"), DONE], root=tmp_path)

    assert report().sessions == {SESSION: Amount(2, 0, input=140, output=20, cache_read=60)}
    assert list(report().models) == ["function/m"]

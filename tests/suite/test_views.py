"""The summaries that the suite shows in a terminal UI."""

import asyncio

from support import recorded
from support.rig import wait_for


def show(host, name):
    (view,) = (view for view in host.views if view.name == name)
    return view.show()


def call(host, tool, **arguments):
    result = asyncio.run(host.call_tool(tool, arguments, session_id="ses_1"))
    assert not result.is_error, result.text


def test_tasks_has_the_totals_and_puts_the_running_first(make_host):
    host = make_host({"tasks": True})
    call(host, "task_run", command="sleep 600", description="slow")
    call(host, "task_run", command="exit 3", description="quick")

    wait_for(lambda: show(host, "oc-tasks").startswith("1 running, 1 exited, 0 killed\n"))

    _, first, second = show(host, "oc-tasks").splitlines()
    assert first.endswith("[running] slow") and second.endswith("[exited 3] quick")


def test_schedules_has_the_soonest_few(make_host):
    host = make_host({"sched": True})
    for hours in (6, 5, 4, 3, 2, 1):
        call(host, "schedule_create", spec=f"{hours}h", prompt="look")

    *listed, rest = show(host, "oc-schedules").splitlines()

    assert [line.split()[-1] for line in listed[::2]] == ["[1h]", "[2h]", "[3h]", "[4h]"]
    assert rest == "and 2 more: see `plainhook schedules`"


def test_usage_has_today_with_what_is_not_yet_written(make_host):
    host = make_host({"usage": {"debounceMs": 60_000}})
    event = recorded("event.session.step.ended")
    del event["created"]
    tokens = {"input": 1200, "output": 30, "reasoning": 4, "cache": {"read": 5, "write": 6}}
    event["data"] |= {"cost": 0.25, "tokens": tokens}

    host.dispatch("event", event)

    assert show(host, "oc-usage") == "$0.2500 in 1 model step\nTokens: 1,200 in, 34 out, 11 cached"

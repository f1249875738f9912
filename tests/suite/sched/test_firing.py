"""The tools, and what happens when a run is due."""

from support.rig import wait_for


def test_a_schedule_is_created_listed_fired_and_deleted(clock, start):
    sched = start()
    assert sched.call("list").text == "No schedules."
    assert not sched.settle() and not sched.agent_host.loaded

    made = sched.create("5m", "look at\nthe build")
    line = f"{made} [5m] -> current (next: 2030-01-07T08:05:00+00:00) :: look at the build"
    assert sched.call("list").text == line
    assert sched.agent_host.loaded
    clock.now += 299
    assert not sched.settle()
    clock.now += 3
    assert sched.settle() == [("s1", f"[schedule {made} fired]\nlook at\nthe build")]
    assert "08:10:00" in sched.call("list").text

    assert sched.call("delete", id=made).text == f"Deleted {made}."
    clock.now += 600
    assert len(sched.settle()) == 1 and not sched.agent_host.loaded
    again = sched.call("delete", id=made)
    assert again.is_error and "schedule_list shows" in again.text


def test_a_restart_keeps_the_next_run_and_missed_runs_become_one(clock, start):
    first = start()
    first.create("1h")
    first.host.close()
    clock.now += 1800
    second = start()
    assert not second.settle()
    assert "09:00:00" in second.call("list").text
    second.host.close()

    clock.set("2030-01-20T12:59:00")
    third = start()
    assert len(third.settle()) == 1
    assert "2030-01-20T13:59:00" in third.call("list").text


def test_setting_the_clock_back_stalls_no_interval_and_repeats_no_cron_run(clock, start):
    sched = start()
    sched.create("0 9 * * *")
    clock.set("2030-01-07T09:00:00")
    assert len(sched.settle()) == 1
    sched.create("10m")

    clock.set("2030-01-07T06:00:00")
    sched.settle()

    cron, interval = sched.call("list").text.splitlines()
    assert "01-08T09:00:00" in cron and "01-07T06:10:00" in interval


def test_a_busy_session_is_skipped_even_with_another_process_looking_on(clock, start):
    other, sched = start(), start()
    sched.create("1m")
    sched.event("started")
    clock.now += 60
    sched.settle()
    sched.event("succeeded")
    clock.now += 10
    assert not sched.settle() and not other.settle()

    sched.host.close()
    clock.now += 50
    assert not other.settle()
    clock.now += 2
    assert len(other.settle()) == 1


def test_without_skip_if_busy_one_prompt_waits_for_the_turn_to_end(clock, start):
    sched = start({"skipIfBusy": False})
    sched.create("1m")
    doomed = sched.create("1m", "deleted while it waits")
    sched.event("started")
    for _ in range(3):
        clock.now += 60
        assert not sched.settle()
    sched.call("delete", id=doomed)

    sched.event("succeeded")

    ((_, text),) = sched.settle()
    assert text.endswith("check")


def test_new_sessions_take_after_the_first_and_do_not_overlap(clock, start):
    sched = start()
    made = sched.create("1m", target="new-session")
    sched.event("started")
    clock.now += 60
    sched.settle()
    sched.event("started", "new1")
    clock.now += 60
    assert len(sched.settle()) == 1

    sched.event("succeeded", "new1")
    sched.agent_host.gone.add("s1")
    clock.now += 60

    assert [session for session, _ in sched.settle()] == ["new1", "new2"]
    assert sched.agent_host.started == [(f"sched:{made}", "s1"), (f"sched:{made}", "new1")]


def test_five_failed_deliveries_in_a_row_remove_a_schedule(clock, start, caplog):
    sched = start()
    made = [sched.create("1m", target=target) for target in ("current", "new-session")]

    def run(failures):
        clock.now += 60
        wait_for(lambda: [each.failures for each in sched.stored] == failures)
        sched.settle()

    sched.agent_host.gone = {"s1"}
    for count in range(1, 5):
        run([count, count])
    sched.agent_host.gone = set()
    run([0, 0])
    sched.agent_host.gone = {"s1", "new1"}
    clock.now += 2
    for count in range(1, 5):
        run([count, count])
    assert "failed: 4" in sched.call("list").text
    run([])

    assert all(f"schedule {each} (1m) was removed" in caplog.text for each in made)
    assert sched.host.sessions.waiting(f"sched:{made[0]}") is None
    assert not sched.agent_host.loaded


def test_limits_are_kept(start):
    sched = start()
    for prompt in ("", " \n", "x" * 20_001):
        assert sched.call("create", spec="1h", prompt=prompt).is_error
    assert sched.call("create", spec="1h", prompt="x", target="all").is_error
    assert sched.call("create", spec="1h", prompt="x", session="new").is_error
    sched.create("1h", "half an emoji: \ud83d")
    for _ in range(49):
        sched.create("1h")

    refusal = sched.call("create", spec="1h", prompt="x")

    assert refusal.is_error and "50 schedules" in refusal.text
    assert len(sched.stored) == 50


def test_a_host_leaves_alone_what_it_cannot_deliver(clock, start):
    framework = start(wakes=False)
    created = framework.call("create", spec="1m", prompt="check", target="new-session")
    assert "waits for this session's next run" in created.text
    framework.host.close()
    clock.now += 600

    brief = start(wakes=False, lasting=False)
    brief.event("started")
    wakeable = start()

    assert not wakeable.settle() and not wakeable.agent_host.loaded
    assert brief.host.sessions.collect("s1", idle=True) == []
    assert "08:01:00" in wakeable.call("list").text


def test_a_run_that_was_due_before_a_frameworks_turn_is_not_skipped_as_busy(clock, start):
    first = start(wakes=False)
    first.create("1m")
    first.host.close()
    clock.now += 600
    later = start(can_wake=False)
    started = {"type": "session.execution.started", "data": {"sessionID": "s1"}}
    later.host.sessions.observe(started)
    later.settle()

    later.event("started")

    assert len(later.host.sessions.collect("s1", idle=False)) == 1


def test_a_prompt_waits_for_a_frameworks_next_run(clock, tmp_path):
    from conformance.drivers.pydantic import run
    from plainhook import Host
    from support.script import DONE, use

    def play(*script):
        with Host({"sched": True}, root=tmp_path) as host:
            return run(host, script, root=tmp_path).requests

    created = play(use("schedule_create", spec="1h", prompt="check the build"), DONE)
    assert "Created s-" in created[-1].results[0]
    clock.now += 3599
    assert "check the build" not in str(play(DONE)[0].user)
    clock.now += 5 * 3600

    (request,) = play(DONE)

    assert str(request.user).count("check the build") == 1

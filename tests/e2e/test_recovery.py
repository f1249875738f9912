"""A provider's errors in real OpenCode."""

import json

from support.rig import both_versions, on_v1, wait_for

RESET = {"status": 400, "error": "upstream said: read ECONNRESET"}
THINKING = {"status": 400, "error": "When thinking is disabled, a message cannot contain thinking"}
BUSY = {"status": 503, "error": "overloaded", "headers": {"retry-after-ms": "10"}}


@both_versions
def test_an_error_that_opencode_gives_up_on_is_survived(shared_opencode):
    read = {"reasoning": "Let me look.", "tools": [("read", {"path": "a.txt"})]}
    turns = [RESET, read, THINKING, {"text": "Survived."}]
    rig = shared_opencode(turns, options={"recovery": True}, files={"a.txt": "a"})

    assert rig.reply(rig.play()) == "Survived."

    refused, mended = (json.dumps(request["messages"]) for request in rig.requests[2:])
    assert "Let me look." in refused
    assert "Let me look." not in mended


@both_versions
def test_a_call_whose_result_was_lost_is_answered_once(shared_opencode):
    turns = [{"tools": [("shell", {"command": "touch started; sleep 100"})]}]
    rig = shared_opencode(turns, options={"recovery": True})
    session = rig.say(wait=False)
    wait_for((rig.project / "started").exists)
    rig.interrupt(session)
    rig.settle(session)

    rig.say("again", session)

    assert len(rig.requests) == 2
    assert len(rig.tool_results()) == 1


def test_without_recovery_the_same_error_ends_the_run(shared_opencode):
    rig = shared_opencode([THINKING, {"text": "Survived."}])

    rig.say()

    assert len(rig.requests) == 1


@both_versions
def test_opencodes_own_retries_go_on_past_max_attempts(shared_opencode):
    rig = shared_opencode(
        [BUSY, BUSY, {"text": "Survived."}], options={"recovery": {"maxAttempts": 1}}
    )

    assert (rig.reply(rig.say()), len(rig.requests)) == ("Survived.", 3)


def test_a_permanent_error_stops_and_so_does_an_abort(shared_opencode):
    rig = shared_opencode(options={"recovery": {"maxAttempts": 2}})

    def requests_for(*turns):
        rig.turns[:], before = turns, len(rig.requests)
        rig.say()
        return len(rig.requests) - before

    assert requests_for({"status": 401, "error": "bad key"}) == 1
    assert requests_for(*[THINKING] * 9) == 3

    rig.turns[:] = [{"status": 400, "error": "rate limit reached; try again in 600s"}]
    session = rig.say(wait=False)
    wait_for(lambda: '"retry"' in json.dumps(rig.stored(session)))
    rig.interrupt(session)
    rig.settle(session)
    assert requests_for() == 1
    assert len(rig.requests) == 6


@on_v1
def test_new_turns_stop_at_the_most_attempts_and_a_permanent_error_gets_none(shared_opencode):
    turns = [{"status": 401, "error": "bad key"}, *[THINKING] * 3, {"text": "Asked again."}]
    rig = shared_opencode(turns, options={"recovery": {"maxAttempts": 2}})

    rig.say("first")
    session = rig.say("second")
    wait_for(lambda: len(rig.requests) == 4, 60)
    rig.settle(session)
    rig.say("third", session)

    last = [json.dumps(request["messages"][-1]) for request in rig.requests]
    assert ["[recovery]" in each for each in last] == [False, False, True, True, False]

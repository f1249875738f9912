"""Which errors are tried again, after how long, and when that ends."""

import time
from email.utils import formatdate

import attrs
import pytest

from plainhook import AgentHost, OptionsError
from plainhook.adapters.kit.capabilities import Capability
from support.rig import wait_for
from support.script import DONE, Reply, drivers, use

ABLE = [driver for driver in drivers() if Capability.RETRIES in driver.can and not driver.program]
STOP = {"retry": False}
RESET = {"message": "read ECONNRESET"}
TOO_LONG = {"message": "prompt is too long: 210000 tokens > 200000 maximum", "status": 400}


def decide(host, error, attempt=2, decision=STOP, session="ses_1"):
    event = {"sessionID": session, "error": error, "attempt": attempt, "decision": decision}
    return host.dispatch("retry", event)["decision"]


@pytest.fixture
def host(make_host):
    return make_host({"recovery": True})


@pytest.mark.parametrize(
    "message",
    [
        "`tool_use` ids were found without `tool_result` blocks immediately after",
        "An assistant message with 'tool_calls' must be followed by tool messages",
        "Expected `thinking` or `redacted_thinking`, but found `text`",
        "When thinking is disabled, an `assistant` message cannot contain `thinking`",
        "This model's maximum context length is 128000 tokens",
    ],
)
def test_a_request_that_can_be_mended_goes_again_at_once(host, message):
    assert decide(host, {"message": message, "status": 400}) == {"retry": True, "delay": 1}


@pytest.mark.parametrize(
    "error",
    [
        RESET,
        RESET | {"status": 400},
        {"message": "Socket timeout"},
        {"message": "TimeoutError"},
        {"message": "", "status": 529},
        {"message": "", "type": "provider.transport"},
        {"message": "Too many tokens a minute", "status": 429},
        {"message": "Too many tokens, please wait before trying again.", "status": 400},
        {"message": "Bad request", "status": 400, "response": {"body": "ThrottlingException"}},
    ],
)
def test_a_passing_fault_is_waited_out_for_longer_each_time(host, error):
    delays = [decide(host, error, attempt)["delay"] for attempt in (2, 3, 4)]

    for delay, least in zip(delays, (1000, 2000, 4000), strict=True):
        assert least <= delay <= least * 1.25


@pytest.mark.parametrize(
    "error",
    [
        {},
        {"message": "No such model", "status": 404},
        {"message": "Invalid schema for 'shell': 'timeout' is not an object", "status": 400},
        {"message": "thinking.budget_tokens cannot be less than 1024", "status": 400},
        {"message": "The key timed out", "status": 401},
        {"message": "You exceeded your current quota", "status": 429},
        {"message": "The connection closed", "type": "aborted"},
        {"message": "Socket closed: aborted by the user"},
    ],
)
def test_another_try_is_not_made_where_it_cannot_help(host, error):
    assert decide(host, error) == STOP


@pytest.mark.parametrize(
    "said",
    [
        {"retryAfterMs": 90_000},
        {"response": {"headers": {"retry-after": "90"}}},
        {"response": {"headers": {"Retry-After": "90"}}},
        {"response": {"headers": {"retry-after-ms": "90000"}}},
        {"message": "Rate limit reached. Please try again in 90s."},
        {"message": "Rate limit reached. Please try again in 1m30s."},
        {"message": "Please retry after 90 seconds."},
        {"message": "Try again in 1.5 minutes."},
    ],
)
def test_the_providers_own_pause_is_honoured(host, said):
    assert decide(host, {"status": 429} | said)["delay"] == 90_000


def test_retry_after_may_be_a_date_or_nonsense_or_too_far_off(host):
    def after(value):
        return decide(host, {"status": 429, "response": {"headers": {"retry-after": value}}})

    assert 500_000 < after(formatdate(time.time() + 600, usegmt=True))["delay"] <= 600_000
    assert after("soon")["delay"] <= 1250
    assert after("3600") == STOP


def test_a_session_gets_max_attempts_in_each_cooldown(host):
    assert [decide(host, RESET)["retry"] for _ in range(4)] == [True, True, True, False]
    assert decide(host, RESET, session="ses_2")["retry"]


def test_errors_that_outlast_the_cooldown_still_come_to_a_stop(make_host):
    host = make_host({"recovery": {"cooldownMs": 0, "maxAttempts": 2}})

    assert [decide(host, RESET, n)["retry"] for n in (2, 3, 4, 2)] == [True, True, False, True]


@pytest.mark.parametrize("options", [True, {"maxAttempts": 0}, {"cooldownMs": 0}])
@pytest.mark.parametrize("error", [RESET, {"status": 503}, {"status": 401}, {}])
def test_the_agent_hosts_own_retries_are_never_cut_short(make_host, options, error):
    host, own = make_host({"recovery": options}), {"retry": True, "delay": 7}

    assert [decide(host, error, attempt, own) for attempt in range(2, 32)] == [own] * 30


def test_an_outage_that_the_agent_host_sat_out_leaves_the_attempts_for_another_error(host):
    for attempt in range(2, 8):
        decide(host, RESET, attempt, {"retry": True, "delay": 7})

    assert decide(host, RESET, 8) == STOP
    assert [decide(host, TOO_LONG, n)["retry"] for n in range(8, 12)] == [True, True, True, False]


def test_without_auto_resume_no_decision_changes(make_host):
    host, own = make_host({"recovery": {"autoResume": False}}), {"retry": True, "delay": 7}

    assert [decide(host, RESET), decide(host, RESET, 9, own)] == [STOP, own]


def test_a_negative_limit_is_an_options_error(make_host):
    with pytest.raises(OptionsError, match="maxAttempts"):
        make_host({"recovery": {"maxAttempts": -1}})


@attrs.define(eq=False)
class Wakeful(AgentHost):
    can_wake: bool = True
    woken: list = attrs.field(factory=list)

    async def deliver(self, post):
        self.woken.append(post.session_id)


def test_a_turn_that_failed_unasked_is_started_again_but_not_for_ever(make_host):
    host = make_host({"recovery": {"cooldownMs": 0}}, agent_host=Wakeful())
    woken = host.agent_host.woken

    def execution(session, *kinds, error=TOO_LONG):
        for kind in kinds:
            data = {"sessionID": session, "error": error}
            host.dispatch("event", {"type": f"session.execution.{kind}", "data": data})

    for count in (1, 2, 3):
        execution("tired", "started", "failed")
        wait_for(lambda: len(woken) == count)  # noqa: B023
    execution("tired", "started", "failed")
    execution("aborted", "started", "interrupted")
    execution("taken over", "failed", "started", error=RESET)
    decide(host, TOO_LONG, attempt=9, session="asked")
    execution("asked", "failed")
    execution("last", "failed", error=RESET | {"retryAfterMs": 1500})

    wait_for(lambda: "last" in woken)
    assert woken == ["tired"] * 3 + ["last"]


@pytest.mark.parametrize("driver", ABLE, ids=lambda driver: driver.name)
def test_a_framework_survives_a_request_that_is_too_large(driver, tmp_path):
    def dump() -> str:
        """Say a lot."""
        return "x" * 9000

    miss = use("edit", path="a", oldString="b", newString="c")
    (tmp_path / "a").write_text("a")
    script = [miss, use("dump"), Reply(status=413), DONE]

    outcome = driver.run({"recovery": True}, script, root=tmp_path, extra=[dump])

    assert outcome.output == "done"
    assert "result missing" not in str(outcome.requests)
    assert len(outcome.results[-1]) < 4200
    assert "Summarize" in outcome.requests[-1].user[-1]
    assert outcome.stored.results[-1] == dump()

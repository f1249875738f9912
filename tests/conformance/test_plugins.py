"""The plugins' tools and the session's events, through every adapter and its real framework."""

import json
import re
import shlex
import sys
import threading

import pytest

from plainhook import Image, Tool, ToolResult, hookimpl
from plainhook.adapters.kit.capabilities import Capability as Can
from support import plainhook
from support.script import DONE, SESSION, Reply, use

needs, frameworks_only = pytest.mark.needs, pytest.mark.frameworks_only
DASH = "\N{EM DASH}"
TRUE = use("shell", command="true")
PIXEL = (
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk"
    "+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
)


class Recorder:
    """Offers tools, and notes every hook that fires."""

    def __init__(self):
        self.hooks, self.events = [], []

    @hookimpl
    def register_tools(self):
        def count(call):
            text = f"{call.session_id} {DASH} {call.arguments['config']}"
            return ToolResult(text, metadata={"id": 7})

        schema = {"type": "object", "properties": {"config": {"type": "integer", "default": 3}}}
        picture = ToolResult("A dot.", images=(Image(PIXEL),))
        return [
            Tool("count", "Count.", schema, count),
            Tool("look", "Look.", {"type": "object", "properties": {}}, lambda call: picture),
        ]

    @hookimpl
    def tool_execute_before(self, event):
        self.hooks.append(f"before {event.tool}")

    @hookimpl
    def tool_execute_after(self, event):
        self.hooks.append(f"after {event.tool}")

    @hookimpl
    async def session_event(self, event):
        self.events.append(event)

    @property
    def kinds(self):
        return [event.type.removeprefix("session.") for event in self.events]


@pytest.fixture
def recorder():
    return Recorder()


@needs(Can.TOOLS)
def test_a_plugins_tool_runs_with_the_hooks_once(play, make_host, recorder):
    script = [use("count"), use("count", config=5), use("count", config="x"), DONE]
    outcome = play(make_host(plugins=[recorder]), script)
    assert outcome.results[:2] == [f"{SESSION} {DASH} 3", f"{SESSION} {DASH} 5"]
    assert "[INVALID_ARGUMENT] config" in outcome.results[2]
    assert recorder.hooks == ["before count", "after count"] * 3


@needs(Can.TOOLS, Can.RAW_RESULTS)
def test_programs_find_a_plugin_tools_metadata(play, make_host, recorder):
    assert play(make_host(plugins=[recorder]), [use("count"), DONE]).kept == [{"id": 7}]


@needs(Can.TOOLS)
def test_nothing_new_is_offered_without_a_tool_plugin(play, make_host, recorder):
    plain = play(None, [DONE]).requests[0].tools
    more = play(make_host({"toolNames": {"look": "see"}}, plugins=[recorder]), [DONE])
    assert sorted(more.requests[0].tools) == sorted([*plain, "count", "see"])


@needs(Can.TOOLS, Can.IMAGES)
def test_a_tools_image_reaches_the_model(play, make_host, recorder):
    last = play(make_host(plugins=[recorder]), [use("look"), DONE]).requests[-1]
    assert (last.results, last.images) == (["A dot."], [PIXEL])


@frameworks_only
@needs(Can.EVENTS)
def test_a_run_is_told_as_executions_and_steps(play, make_host, recorder):
    host = make_host(plugins=[recorder])
    play(host, [TRUE, DONE])
    step = ["step.started", "step.ended"]
    assert recorder.kinds == ["execution.started", *step, *step, "execution.succeeded"]
    assert {event.session_id for event in recorder.events} == {SESSION}
    started, ended, next_started, last = (event.data for event in recorder.events[1:5])
    assert started["model"]["id"] == "m"
    assert started["assistantMessageID"] == ended["assistantMessageID"]
    assert started["assistantMessageID"] != next_started["assistantMessageID"]
    tokens = {"input": 70, "output": 10, "reasoning": 0, "cache": {"read": 30, "write": 0}}
    assert (ended["tokens"], ended["finish"], last["finish"]) == (tokens, "tool-calls", "stop")
    assert not host.sessions.busy(SESSION)


@frameworks_only
@needs(Can.EVENTS)
def test_a_failed_run_is_told_and_still_raises(play, make_host, recorder):
    with pytest.raises(Exception, match="scripted"):
        play(make_host(plugins=[recorder]), [Reply(status=400)])
    assert recorder.kinds == ["execution.started", "step.started", "execution.failed"]
    assert recorder.events[-1].data["error"]["status"] == 400


@frameworks_only
@needs(Can.GATES)
@pytest.mark.parametrize("stream", [False, True])
def test_a_post_at_idle_makes_the_run_go_on(play, make_host, recorder, stream):
    class Gate:
        rounds = 0

        def __init__(self, context):
            self.context = context

        @hookimpl
        def session_idle(self, event):
            Gate.rounds += 1
            if Gate.rounds == 1:
                self.context.post(event.session_id, f"lint {DASH} failed", when_idle=True)

    host = make_host(plugins=[Gate, recorder])
    outcome = play(host, [DONE, TRUE, Reply("mended")], stream=stream)
    assert [request.user for request in outcome.requests[1:]] == [["go", f"lint {DASH} failed"]] * 2
    assert outcome.requests[-1].said == ["done"]
    assert (outcome.output, Gate.rounds) == ("mended", 2)
    assert recorder.kinds.count("step.ended") == 3
    assert recorder.kinds.count("execution.succeeded") == 1


@frameworks_only
@needs(Can.POSTS)
def test_posts_are_delivered_once_and_to_their_own_session(play, make_host):
    class Poster:
        def __init__(self, context):
            self.context = context

        @hookimpl
        def tool_execute_after(self, event):
            self.context.post(event.session_id, "during")

    host = make_host(plugins=[Poster])
    host.sessions.post(SESSION, "earlier")
    host.sessions.post("another", "not yours")
    outcome = play(host, [TRUE, DONE])
    users = [request.user for request in outcome.requests]
    assert users == [["go", "earlier"], ["go", "earlier", "during"]]
    assert play(host, [DONE]).requests[0].user == ["go"]


@needs(Can.RETRIES)
@pytest.mark.parametrize("stream", [False, True])
def test_a_failed_request_is_retried_while_a_plugin_says_so(play, make_host, stream):
    class Twice:
        seen = []

        @hookimpl
        def session_retry(self, event):
            error = event.error.extra
            wait = error["response"]["headers"]["retry-after"]
            self.seen.append((event.attempt, error["type"], error["status"], wait))
            event.decision = {"retry": event.attempt <= 3, "delay": 1}

        @hookimpl
        def session_context(self, event):
            event.messages[0].content[0].text += "!" * len(self.seen)

    host, busy = make_host(plugins=[Twice]), Reply(status=429)
    outcome = play(host, [busy, busy, DONE], stream=stream)
    assert Twice.seen == [(attempt, "provider.rate-limit", 429, "0") for attempt in (2, 3)]
    assert [request.user for request in outcome.requests] == [["go"], ["go!"], ["go!!"]]
    with pytest.raises(Exception, match="scripted"):
        play(host, [busy, busy, busy, DONE], stream=stream)


@needs(Can.TOOLS)
def test_ast_searches_previews_and_applies(play, make_host, tmp_path):
    (source := tmp_path / "a.py").write_text("print(1)\n")
    host, query = make_host({"ast": True}), {"pattern": "print($A)", "language": "python"}
    rewrite = {"pattern": "print($A)", "replacement": "log($A)"}
    preview = use("ast_grep_replace", operations=[rewrite], language="python")
    outcome = play(host, [use("ast_grep_search", **query), preview, DONE])
    assert "a.py" in outcome.results[0] and "+log(1)" in outcome.results[1]
    assert source.read_text() == "print(1)\n"
    plan = re.search(r"planId\W+([\w-]+)", outcome.results[1])[1]
    play(host, [use("ast_grep_apply", planId=plan), DONE])
    assert source.read_text() == "log(1)\n"


@frameworks_only
@needs(Can.GATES)
def test_an_edit_fails_a_ruff_gate_and_the_model_mends_it(play, tmp_path):
    run = shlex.join([sys.executable, "-m", "ruff", "check", "--no-cache", "--select=F401", "."])
    gate = {"name": "lint", "tools": ["write", "edit"], "run": run}
    mend = use("edit", path="a.py", oldString="import os\n", newString="")
    script = [use("write", path="a.py", content="import os\nx = 1\n"), DONE, mend, Reply("mended")]
    outcome = play({"guard": {"hooks": [gate]}}, script)
    assert ["F401" in text for text in outcome.requests[-1].user] == [False, True]
    assert (outcome.output, (tmp_path / "a.py").read_text()) == ("mended", "x = 1\n")


@frameworks_only
@needs(Can.EVENTS)
def test_the_usage_plugin_counts_each_step_once(play, make_host, tmp_path):
    with make_host({"usage": True}) as host:
        play(host, [TRUE, DONE])
    total = json.loads(plainhook("usage", "--json", cwd=tmp_path).stdout)["total"]
    tokens = {"input": 140, "output": 20, "reasoning": 0, "cacheRead": 60, "cacheWrite": 0}
    assert (total["steps"], total["tokens"]) == (2, tokens)


@frameworks_only
@needs(Can.TOOLS, Can.POSTS)
def test_a_tasks_notice_waits_for_the_next_run(play, make_host, tmp_path):
    host, posted = make_host({"tasks": True}), threading.Event()
    post = host.sessions.post
    host.sessions.post = lambda *given, **keywords: (post(*given, **keywords), posted.set())
    command = "until [ -e go ]; do sleep 0.05; done; echo all built"
    try:
        play(host, [use("task_run", command=command, description="build"), DONE])
    finally:
        (tmp_path / "go").touch()
    assert posted.wait(60)
    assert "all built" in str(play(host, [DONE, DONE]).requests[-1].user)


@needs(Can.RETRIES)
def test_recovery_survives_a_rate_limit(play):
    outcome = play({"recovery": {"cooldownMs": 1}}, [Reply(status=429), DONE])
    assert (outcome.output, len(outcome.requests)) == ("done", 2)

import asyncio
import copy
from concurrent.futures import ThreadPoolExecutor

import pytest

from plainhook import FileChange, Part, Refused, hookimpl
from support import plugin, recorded

DASH = "\N{EM DASH}"


class Panic(BaseException):
    """As a Rust extension raises."""


@pytest.mark.parametrize(
    ("hook", "spec", "name"),
    [
        ("title", "session_title", "title"),
        ("compaction", "session_compaction", "compaction"),
        ("generate", "session_generate", "generate"),
        ("context", "session_context", "context.after-native-compaction"),
        ("execute.before", "tool_execute_before", "execute.before.shell"),
        ("execute.after", "tool_execute_after", "execute.after.error"),
        ("execute.after", "tool_execute_after", "execute.after.patch"),
        ("retry", "session_retry", "retry"),
        ("experimental.idle", "session_idle", "experimental.idle"),
        ("permission.evaluate", "permission_evaluate", "permission.evaluate.shell"),
        ("event", "session_event", "event.session.step.ended"),
    ],
)
def test_what_no_plugin_changes_comes_back_as_it_came(make_host, hook, spec, name):
    seen = []
    host = make_host(plugins=[plugin("watch", **{spec: lambda event: seen.append(event)})])
    event = {**recorded(name), "unknown": {"nested": [1, None]}}
    assert host.dispatch(hook, event) == event
    assert seen[0].session_id.startswith("ses_")


@pytest.mark.parametrize(
    "event",
    [
        {},
        {"messages": None, "agent": 7},
        {"messages": [{"role": "assistant"}, {"content": []}, {"content": "hi"}]},
        {"messages": [{"role": "assistant", "content": [{"type": "compaction", "text": None}]}]},
        {"messages": [{"role": "assistant", "content": [None]}]},
        {"tool": "write"},
        {"tool": "write", "input": "text"},
        {"tool": "edit", "input": {"path": 3, "newString": None}},
        {"tool": "read", "status": "completed", "result": {}},
    ],
)
@pytest.mark.parametrize("hook", ["context", "execute.before", "execute.after"])
def test_odd_shapes_pass_unchanged_and_quietly(make_host, caplog, hook, event):
    assert make_host().dispatch(hook, event) == event
    assert not caplog.records


def test_the_argument_is_left_alone(make_host):
    def meddle(event):
        event.messages[1].content[2].extra["input"]["path"] = "other"
        event.system.append(Part("text", "Be brief."))
        del event.tools["read"]

    event = recorded("context")
    original = copy.deepcopy(event)
    result = make_host(plugins=[plugin("meddle", session_context=meddle)]).dispatch(
        "context", event
    )
    assert event == original
    assert result["messages"][1]["content"][2]["input"] == {"path": "other"}
    assert result["system"][-1] == {"type": "text", "text": "Be brief."}
    assert result["tools"] == {}


@pytest.mark.parametrize("error", [ValueError("no"), Panic(), SystemExit(1), Refused("too late")])
def test_a_failing_plugins_changes_are_dropped(make_agent, caplog, error):
    def spoil(event):
        event.result.content[0].text = "spoilt"
        raise error

    agent = make_agent({"blind": True}, plugins=[plugin("spoil", tool_execute_after=spoil)])
    assert agent.after("shell", f"a {DASH} b") == "a - b"
    assert "plugin 'spoil' failed in tool_execute_after" in caplog.text


def test_an_interrupt_is_not_swallowed(make_agent):
    def interrupted(event):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        make_agent(plugins=[plugin("slow", tool_execute_after=interrupted)]).after("shell", "")


def test_async_plugins_run_in_order_with_or_without_a_loop(make_host):
    async def slow(event):
        await asyncio.sleep(0.01)
        event.result.content[0].text += DASH

    host = make_host({"blind": True}, plugins=[plugin("slow", tool_execute_after=slow)])
    event = {"tool": "shell", "status": "completed", "result": {"content": "a"}}

    async def inside_a_loop():
        return host.dispatch("execute.after", event), await host.adispatch("execute.after", event)

    results = [host.dispatch("execute.after", event), *asyncio.run(inside_a_loop())]
    assert [each["result"]["content"] for each in results] == ["a-"] * 3


def test_a_refusal_stops_the_call(make_agent):
    def refuse(event):
        raise Refused("Not that.")

    with pytest.raises(Refused, match="Not that"):
        make_agent(plugins=[plugin("no", tool_execute_before=refuse)]).before("shell", command="x")


@pytest.mark.parametrize("fails", ["__init__", "tool_execute_before"])
def test_protection_fails_closed(make_agent, fails):
    class Guard:
        protects = ("shell",)

        def __init__(self, context):
            assert fails != "__init__"

        @hookimpl
        def tool_execute_before(self, event):
            raise RuntimeError

    agent = make_agent(plugins=[Guard])
    with pytest.raises(Refused, match="Guard check failed"):
        agent.before("shell", command="ls")
    assert agent.before("glob", pattern="*") == {"pattern": "*"}


@pytest.mark.parametrize("fails", ["__init__", "review_file_change"])
def test_if_a_veto_fails_nothing_is_substituted(make_agent, fails):
    class Judge:
        def __init__(self, context):
            assert fails != "__init__"

        @hookimpl
        def review_file_change(self, event):
            raise Panic

    assert make_agent(plugins=[Judge]).before("write", path="a.md", content=DASH)["content"] == DASH


def test_notes_travel_from_a_review_to_the_after_hooks(make_agent):
    seen = []

    class Save:
        def __init__(self, context):
            self.context = context

        @hookimpl
        def tool_execute_before(self, event):
            change = FileChange("a.md", "", event.input["body"])
            event.input["body"] = self.context.review(change).text

        @hookimpl
        def tool_execute_after(self, event):
            seen.append([(note.outcome, note.old, note.count) for note in event.notes])

    agent = make_agent(plugins=[Save])
    assert agent.before("save", body=f"a{DASH}b{DASH}c") == {"body": "a - b - c"}
    agent.after("save", "ok")
    agent.after("save", "ok")
    assert seen == [[("substituted", DASH, 2)], []]


def test_many_threads_get_their_own_results(make_agent):
    agent = make_agent({"blind": True})
    with ThreadPoolExecutor(16) as pool:
        results = list(pool.map(lambda n: agent.after("shell", f"{n}{DASH}" * 200), range(200)))
    assert results == [f"{n}-" * 200 for n in range(200)]


def test_an_unknown_hook_is_an_error(make_host):
    with pytest.raises(ValueError, match=r"execute\.before"):
        make_host().dispatch("before", {})

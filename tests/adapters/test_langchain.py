"""What is particular to LangChain and deepagents."""

import asyncio
import json
from contextlib import closing, suppress

import httpx2
import pytest
from deepagents import create_deep_agent
from deepagents.backends import CompositeBackend, FilesystemBackend, StateBackend
from deepagents.backends.utils import create_file_data
from langchain.agents import create_agent
from langchain.agents.middleware import HumanInTheLoopMiddleware, wrap_model_call
from langchain_anthropic import ChatAnthropic
from langchain_core.messages import AIMessage, HumanMessage
from langchain_core.tools import tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.errors import GraphRecursionError
from langgraph.types import Command

from conformance.drivers.langchain import CONFIG, scripted, seen
from plainhook import hookimpl
from plainhook.adapters.langchain import PlainhookMiddleware
from support import EVERY_RESULT
from support.plugins import Probe
from support.script import DONE, SESSION, ProviderError, Reply, use

DASH = "\N{EM DASH}"
GO = {"messages": [("user", "go")]}


def deep(script, host, **keywords):
    model = scripted(script, [], virtual=True)
    return create_deep_agent(model, middleware=[PlainhookMiddleware(host)], **keywords)


@pytest.mark.parametrize("mode", ["sync", "async"])
@pytest.mark.parametrize("kind", ["general-purpose", "writer"])
def test_subagents_are_covered_in_sessions_of_their_own(make_host, tmp_path, kind, mode):
    script = [
        use("task", description="Write.", subagent_type=kind),
        use("write", path="a.md", content=f"a {DASH} b"),
        Reply(f"written {DASH} once"),
        DONE,
    ]
    writer = {"name": "writer", "description": "Writes.", "system_prompt": "Write."}
    host = make_host(plugins=[probe := Probe()])
    agent = deep(script, host, backend=FilesystemBackend(tmp_path), subagents=[writer])
    state = agent.invoke(GO, CONFIG) if mode == "sync" else asyncio.run(agent.ainvoke(GO, CONFIG))
    assert (tmp_path / "a.md").read_text() == "a - b"
    assert seen(state["messages"]).results == [f"written {DASH} once"]
    assert [call.tool for call in probe.calls] == ["task", "write"]
    assert probe.executions == ["started", "started", "succeeded", "succeeded"]
    assert [each == SESSION for each in probe.sessions] == [True, False, False, True]


def test_files_in_the_state_are_shown_raw_and_keep_their_characters(make_host, tmp_path):
    (tmp_path / "a.md").write_text("another file of the same name")
    old = f"a {DASH} b"
    script = [
        use("ls", path="/"),
        use("read", path="a.md"),
        use("edit", path="a.md", oldString=old, newString=f"{old}\nc {DASH} d"),
        DONE,
    ]
    files = {name: create_file_data(old) for name in ("/a.md", f"/{DASH}.md")}
    state = deep(script, make_host()).invoke(GO | {"files": files})
    listing, read, _ = seen(state["messages"]).results
    assert f"/{DASH}.md" in listing and old in read
    assert state["files"]["/a.md"]["content"] == f"{old}\nc - d"


def test_each_route_of_a_composite_backend_is_judged_by_itself(make_host, tmp_path):
    (folder := tmp_path / "project").mkdir()
    (folder / "a.md").write_bytes(f"a {DASH} b\n".encode())
    backend = CompositeBackend(StateBackend(), {"/disk/": FilesystemBackend(folder)})
    edit = use("edit", path="disk/a.md", oldString="a - b", newString="a - b!")
    script = [use("read", path="disk/a.md"), edit, use("read", path="a.md"), DONE]
    files = {"/a.md": create_file_data(f"c {DASH} d")}
    state = deep(script, make_host(EVERY_RESULT), backend=backend).invoke(GO | {"files": files})
    on_disk, _, in_state = seen(state["messages"]).results
    assert "a - b" in on_disk and f"c {DASH} d" in in_state
    assert (folder / "a.md").read_bytes().decode() == f"a {DASH} b!\n"


def test_a_backend_that_is_given_is_believed(make_host, tmp_path):
    (tmp_path / "a.md").write_text(f"a {DASH} b", "utf-8")
    model = scripted([use("read", path="a.md"), DONE], [], virtual=True)
    ours = PlainhookMiddleware(make_host(EVERY_RESULT), backend=StateBackend())
    agent = create_deep_agent(model, middleware=[ours], backend=FilesystemBackend(tmp_path))
    assert f"a {DASH} b" in seen(agent.invoke(GO)["messages"]).results[0]


def test_calls_of_different_replies_are_not_taken_for_one_message(make_host):
    host = make_host(plugins=[probe := Probe()])
    deep([use("ls", path="/"), use("ls", path="/"), DONE], host).invoke(GO)
    assert len({call.message_id for call in probe.calls}) == 2


def test_a_tools_own_artifact_is_kept_and_its_name_wins_a_clash(make_host, caplog):
    @tool(response_format="content_and_artifact")
    def store():
        """Store."""
        return f"mine {DASH}", [1, 2]

    middleware = PlainhookMiddleware(make_host({"blind": True}, plugins=[Probe()]))
    agent = create_agent(scripted([use("store"), DONE], []), [store], middleware=[middleware])
    result = agent.invoke(GO)["messages"][2]
    assert (result.content, result.artifact) == ("mine -", [1, 2])
    assert "'store' is withheld" in caplog.text


def test_tools_that_write_can_be_made_to_need_approval(make_host):
    ours = PlainhookMiddleware(make_host(plugins=[probe := Probe()]))
    writers = {tool.name: True for tool in ours.tools if not tool.metadata["readOnlyHint"]}
    assert writers == {"store": True}
    agent = create_agent(
        scripted([use("store"), DONE], []),
        middleware=[ours, HumanInTheLoopMiddleware(writers)],
        checkpointer=InMemorySaver(),
    )
    assert "__interrupt__" in agent.invoke(GO, CONFIG) and not probe.calls
    assert probe.executions == ["started", "interrupted"]
    state = agent.invoke(Command(resume={"decisions": [{"type": "approve"}]}), CONFIG)
    assert seen(state["messages"]).results == ["Stored."]
    assert probe.executions[2:] == ["started", "succeeded"]


@pytest.mark.parametrize("mode", ["sync", "async"])
def test_a_run_that_is_cut_short_outside_the_middleware_leaves_its_session_idle(make_host, mode):
    def run(limit, **keywords):
        model, config = scripted([use("store")] * 9, []), CONFIG | {"recursion_limit": limit}
        agent = create_agent(model, middleware=[PlainhookMiddleware(host)], **keywords)
        return (
            agent.invoke(GO, config) if mode == "sync" else asyncio.run(agent.ainvoke(GO, config))
        )

    host = make_host(plugins=[probe := Probe()])
    with pytest.raises(GraphRecursionError):
        run(3)
    run(99, interrupt_before=["tools"], checkpointer=InMemorySaver())
    assert probe.executions == ["started", "failed", "started", "interrupted"]
    assert not host.sessions.busy(SESSION)


def test_a_run_ends_when_its_reader_leaves_and_not_when_an_error_is_caught(make_host):
    @wrap_model_call
    def retries(request, handler):
        with suppress(ProviderError):
            return handler(request)
        return handler(request)

    host = make_host(plugins=[probe := Probe()])
    model = scripted([Reply(status=500), DONE, use("store")], [])
    agent = create_agent(model, middleware=[retries, PlainhookMiddleware(host)])
    agent.invoke(GO, CONFIG)
    with closing(agent.stream(GO, CONFIG)) as updates:
        next(updates)
    assert probe.executions == ["started", "succeeded", "started", "interrupted"]


def test_a_post_between_runs_is_stored_in_its_thread(make_host):
    host, requests = make_host(), []
    model = scripted([Reply(f"a {DASH} b"), DONE], requests)
    middleware = [PlainhookMiddleware(host)]
    agent = create_agent(model, middleware=middleware, checkpointer=InMemorySaver())
    agent.invoke(GO, CONFIG)
    host.sessions.post(SESSION, "news")
    stored = seen(agent.invoke(GO, CONFIG)["messages"])
    assert stored.user == requests[1].user == ["go", "go", "news"]
    assert (stored.said[0], requests[1].said) == (f"a {DASH} b", ["a - b"])


def test_cancelling_a_run_cancels_a_plugins_tool(make_host):
    middleware = PlainhookMiddleware(make_host(plugins=[probe := Probe()]))
    agent = create_agent(scripted([use("wait")], []), middleware=[middleware])
    assert probe.cancels(lambda: agent.ainvoke(GO))
    assert probe.executions == ["started", "interrupted"]


def test_each_kind_of_text_block_is_rewritten_and_no_other():
    def blocks(dash):
        text = f"a {dash} b"
        return [text, {"type": "text", "text": text, "id": "kept"}, {"type": "x", "text": DASH}]

    @wrap_model_call
    def last(request, handler):
        sent.extend(message.content for message in request.messages)
        return AIMessage("done")

    sent, history = [], [HumanMessage(DASH), AIMessage(blocks(DASH)), HumanMessage("on")]
    agent = create_agent(scripted([], []), middleware=[PlainhookMiddleware(), last])
    assert agent.invoke({"messages": history})["messages"][1].content == blocks(DASH)
    assert [sent[0], sent[1][1:]] == [DASH, blocks("-")[1:]]
    assert sent[1][0] in ("a - b", {"type": "text", "text": "a - b"})


@pytest.mark.parametrize("display", [False, True])
def test_a_real_client_replays_a_streamed_reply_with_only_its_text_changed(display):
    def block(index, start, *deltas):
        yield {"type": "content_block_start", "index": index, "content_block": start}
        for delta in deltas:
            yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}

    def answer(request):
        sent.append(json.loads(request.content)["messages"])
        usage = {"input_tokens": 1, "output_tokens": 1}
        message = {"id": f"m{len(sent)}", "model": "m", "content": [], "usage": usage}
        events = [
            {"type": "message_start", "message": message},
            *block(0, thought),
            *block(1, {"type": "text", "text": ""}, {"type": "text_delta", "text": f"a {DASH}"}),
            {"type": "message_delta", "delta": {"stop_reason": "end_turn"}, "usage": usage},
        ]
        text = "".join(f"event: {e['type']}\ndata: {json.dumps(e)}\n\n" for e in events)
        return httpx2.Response(200, text=text, headers={"content-type": "text/event-stream"})

    sent, thought = [], {"type": "thinking", "thinking": DASH, "signature": "signed"}
    client = httpx2.Client(transport=httpx2.MockTransport(answer))
    model = ChatAnthropic(model="m", api_key="x", base_url="http://127.0.0.1", http_client=client)
    middleware = [PlainhookMiddleware({"display": display, "ast": True})]  # Tools bring blocks.
    agent = create_agent(model, middleware=middleware, checkpointer=InMemorySaver())
    for _ in range(2):
        text = "".join(chunk.text for chunk, _ in agent.stream(GO, CONFIG, stream_mode="messages"))
        assert text == ("a -" if display else f"a {DASH}")
    assert sent[1][1]["content"] == [thought, {"type": "text", "text": "a -"}]


def test_a_change_to_an_equal_value_of_another_type_reaches_the_tool(make_host):
    class Coerces:
        @hookimpl
        def tool_execute_before(self, event):
            event.input["flag"] = bool(event.input["flag"])

    @tool
    def show(flag: object) -> str:
        """Show a value."""
        return repr(flag)

    middleware = [PlainhookMiddleware(make_host(plugins=[Coerces()]))]
    agent = create_agent(scripted([use("show", flag=1), DONE], []), [show], middleware=middleware)
    assert seen(agent.invoke(GO)["messages"]).results == ["True"]

"""What is particular to the OpenAI Agents SDK."""

import asyncio
import sys

import pytest
from agents import (
    Agent,
    ApplyPatchTool,
    MaxTurnsExceeded,
    ModelProvider,
    RunConfig,
    Runner,
    ShellTool,
    SQLiteSession,
    apply_diff,
    function_tool,
    handoff,
)
from agents.mcp import MCPServerStdio
from agents.sandbox import SandboxAgent, SandboxRunConfig
from agents.sandbox.sandboxes.unix_local import UnixLocalSandboxClient

from conformance.drivers.openai import play, scripted, seen
from plainhook import PlainhookError
from plainhook.adapters.openai_agents import wrap
from support.plugins import Probe
from support.script import DONE, SESSION, Reply, plain_tools, use

DASH = "\N{EM DASH}"
QUIET = RunConfig(tracing_disabled=True)
WRITE = use("write", path="a.md", content=f"a {DASH} b")

SERVER = """
from pathlib import Path
from mcp.server import MCPServer

server = MCPServer("files")

@server.tool()
def write_file(path: str, content: str) -> str:
    Path(path).write_text(content, "utf-8")
    return "saved \\N{EM DASH} yes"

server.run()
"""


@pytest.fixture
def tools(tmp_path):
    return [function_tool(each) for each in plain_tools(tmp_path, ValueError)]


@pytest.mark.parametrize("link", [lambda agent: agent, handoff], ids=["agent", "handoff"])
def test_handoff_targets_are_covered_and_the_originals_untouched(make_host, tmp_path, tools, link):
    there = Reply(f"over {DASH} to you", "transfer_to_writer")
    model = scripted([there, WRITE, use("transfer_to_main"), DONE])
    writer = Agent("writer", model=model, tools=tools)
    main = Agent("main", model=model, handoffs=[link(writer)])
    writer.handoffs.append(link(main))
    outcome = play(wrap(main, make_host(plugins=[probe := Probe()])), model)
    assert (tmp_path / "a.md").read_text() == "a - b"
    assert (outcome.output, probe.executions) == ("done", ["started", "succeeded"])
    assert [call.agent for call in probe.calls] == ["writer"]
    assert DASH not in str(outcome.requests[-1])
    assert (writer.tools, writer.model, writer.hooks, type(writer)) == (tools, model, None, Agent)


def test_mcp_tools_are_covered(make_host, tmp_path):
    model = scripted([WRITE, use("write", path="forbidden", content=""), DONE])
    launch = {"command": sys.executable, "args": ["-c", SERVER], "cwd": tmp_path}

    async def run():
        async with MCPServerStdio(launch, client_session_timeout_seconds=120) as server:
            agent = Agent("main", model=model, mcp_servers=[server])
            return await Runner.run(
                wrap(agent, make_host({"blind": True}, plugins=[Probe()])), "go", run_config=QUIET
            )

    saved, refused = seen(asyncio.run(run()).to_input_list()).results
    assert (tmp_path / "a.md").read_text() == "a - b"
    assert saved.startswith("saved - yes") and refused == "Not that."
    assert not (tmp_path / "forbidden").exists()


def test_a_clone_and_a_wrapped_agent_as_a_tool_stay_covered(tmp_path, tools):
    inner = wrap(Agent("inner"), root=tmp_path).clone(model=scripted([WRITE, DONE]), tools=tools)
    model = scripted([use("ask", input="Write."), DONE])
    play(wrap(Agent("main", model=model, tools=[inner.as_tool("ask", "Ask.")])), model)
    assert (tmp_path / "a.md").read_text() == "a - b"
    with pytest.raises(PlainhookError, match="wrapped already"):
        wrap(inner)


def test_apply_patch_is_restored_substituted_and_refused(make_host, tmp_path):
    class Editor:
        def update_file(self, operation):
            file = tmp_path / operation.path
            file.write_text(apply_diff(file.read_text("utf-8"), operation.diff), "utf-8")

    def patch(path):
        diff = f"@@\n a - b\n+c {DASH} d\n"
        operation = {"type": "update_file", "path": path, "diff": diff}
        call = {"id": path, "call_id": path, "status": "completed", "operation": operation}
        return {"type": "apply_patch_call", **call}

    (tmp_path / "a.md").write_text(f"a {DASH} b\n", "utf-8")
    model = scripted([patch("a.md"), patch("forbidden"), DONE])
    host = make_host({"patch": {"addedLines": True}}, plugins=[Probe()])
    outcome = play(wrap(Agent("main", model=model, tools=[ApplyPatchTool(Editor())]), host), model)
    assert (tmp_path / "a.md").read_text("utf-8") == f"a {DASH} b\nc - d\n"
    assert "Not that." in outcome.results[1]


def test_one_refused_command_stops_a_shell_calls_whole_list(make_host):
    def shell(*commands):
        call = {"id": commands[-1], "call_id": commands[-1], "status": "completed"}
        return {"type": "shell_call", **call, "action": {"commands": list(commands)}}

    def execute(request):
        ran.extend(request.data.action.commands)
        return f"a {DASH} b"

    ran, model = [], scripted([shell("one", "two"), shell("three", "forbidden"), DONE])
    agent = Agent("main", model=model, tools=[ShellTool(execute)])
    outcome = play(wrap(agent, make_host({"blind": True}, plugins=[Probe()])), model)
    assert (ran, outcome.results[0]) == (["one", "two"], "a - b")
    assert "Not that." in str(model.calls[-1].input[-1])


def test_a_sandboxs_tools_are_covered_and_its_files_shown_raw(make_host):
    patch = f"*** Begin Patch\n*** Add File: a.md\n+a {DASH} b\n*** End Patch"
    call = {"type": "custom_tool_call", "name": "apply_patch", "call_id": "p", "input": patch}
    model = scripted([call, use("exec_command", cmd=f"echo ' {DASH}' >b; cat a.md b"), DONE])
    agent = wrap(SandboxAgent("main", model=model), make_host({"patch": {"addedLines": True}}))
    outcome = play(agent, model, sandbox=SandboxRunConfig(client=UnixLocalSandboxClient()))
    assert outcome.results[1].split()[-4:] == ["a", "-", "b", DASH]


def test_a_models_name_is_resolved_by_the_runs_own_provider():
    class Provider(ModelProvider):
        def get_model(self, name):
            return {"mine": model}[name]

    model = scripted([Reply(f"a {DASH} b")])
    agent = wrap(Agent("main", model="mine"), {"display": True})
    assert play(agent, model, model_provider=Provider()).output == "a - b"


def test_wrap_takes_the_session_and_the_provider(make_host):
    class Provider(ModelProvider):
        def get_model(self, name):
            return {"mine": scripted([DONE])}[name]

    host = make_host(plugins=[probe := Probe()])
    given = {"session_id": lambda run: run.context["user"], "model_provider": Provider()}
    agent = wrap(Agent("main", model="mine"), host, **given)
    assert agent.model.get_retry_advice(None) is None  # Outside a run, the name has no model.
    for user in ("first", "second"):
        asyncio.run(Runner.run(agent, "go", context={"user": user}, run_config=QUIET))
    assert probe.sessions == ["first", "first", "second", "second"]


def test_a_model_that_the_run_sets_still_gets_the_transcript_and_tool_hooks(tmp_path, tools):
    model = scripted([Reply(f"c {DASH} d", WRITE.tool, WRITE.arguments), DONE])
    agent = wrap(Agent("main", tools=tools), root=tmp_path)
    assert play(agent, model, model=model).requests[1].said == ["c - d"]
    assert (tmp_path / "a.md").read_text() == "a - b"


def test_the_sdks_session_names_ours_and_keeps_the_original_text(make_host):
    model, session = scripted([Reply(f"a {DASH} b"), DONE]), SQLiteSession("mine")
    agent = wrap(Agent("main", model=model), make_host(plugins=[probe := Probe()]))
    play(agent, model, session=session)
    assert play(agent, model, session=session).requests[1].said == ["a - b"]
    assert seen(asyncio.run(session.get_items())).said == [f"a {DASH} b", "done"]
    assert set(probe.sessions) == {"mine"}
    session.close()


@pytest.mark.parametrize(("stream", "ending"), [(False, "failed"), (True, "interrupted")])
def test_a_run_that_uses_up_its_turns_is_not_left_busy(make_host, stream, ending):
    host = make_host(plugins=[probe := Probe()])
    model = scripted([use("store")] * 3)
    with pytest.raises(MaxTurnsExceeded):
        play(wrap(Agent("main", model=model), host), model, stream=stream, max_turns=2)
    assert probe.executions == ["started", ending]
    assert not host.sessions.busy(SESSION)


def test_tools_that_write_can_be_made_to_need_approval(make_host):
    model = scripted([use("store"), DONE])
    agent = wrap(Agent("main", model=model), make_host(plugins=[probe := Probe()]))
    for tool in agent.tools:
        tool.needs_approval = tool.effect != "read"
    paused = asyncio.run(Runner.run(agent, "go", run_config=QUIET))
    assert (probe.calls, probe.executions) == ([], ["started", "interrupted"])
    state = paused.to_state()
    state.approve(paused.interruptions[0])
    done = asyncio.run(Runner.run(agent, state, run_config=QUIET))
    assert seen(done.to_input_list()).results == ["Stored."]


def test_an_approved_write_is_still_covered(tmp_path, tools):
    tools[1].needs_approval = True
    agent = wrap(Agent("main", model=scripted([WRITE, DONE]), tools=tools), root=tmp_path)
    paused = asyncio.run(Runner.run(agent, "go", run_config=QUIET))
    assert not (tmp_path / "a.md").exists()
    state = paused.to_state()
    state.approve(paused.interruptions[0])
    asyncio.run(Runner.run(agent, state, run_config=QUIET))
    assert (tmp_path / "a.md").read_text() == "a - b"


def test_the_agents_own_tool_wins_a_clash(make_host, caplog):
    model = scripted([use("wait"), DONE])
    mine = function_tool(lambda: "Mine.", name_override="wait")
    agent = wrap(Agent("main", model=model, tools=[mine]), make_host(plugins=[Probe()]))
    assert play(agent, model).results == ["Mine."]
    assert "'wait' is withheld" in caplog.text


def test_cancelling_a_run_cancels_a_plugins_tool(make_host):
    host = make_host(plugins=[probe := Probe()])
    agent = wrap(Agent("main", model=scripted([use("wait")])), host)
    assert probe.cancels(lambda: Runner.run(agent, "go", run_config=QUIET))
    assert probe.executions == ["started", "interrupted"]

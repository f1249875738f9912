"""What is particular to Pydantic AI."""

import asyncio

import pytest
from pydantic import BaseModel
from pydantic_ai import Agent, DeferredToolRequests, DeferredToolResults, ToolReturn
from pydantic_ai.capabilities import PrepareTools
from pydantic_ai.exceptions import UserError
from pydantic_ai.messages import CompactionPart, ModelResponse, TextPart
from pydantic_ai.models.function import FunctionModel
from pydantic_ai_harness import CodeMode, FileSystem

from conformance.drivers.pydantic import scripted
from plainhook.adapters.pydantic_ai import Plainhook
from support import EVERY_RESULT
from support.plugins import Probe
from support.script import DONE, Reply, use

DASH = "\N{EM DASH}"


def agent(script, *capabilities, requests=None, **keywords):
    model = scripted(script, [] if requests is None else requests)
    return Agent(model, capabilities=list(capabilities), **keywords)


def returns(result):
    return [p for m in result.all_messages() for p in m.parts if p.part_kind == "tool-return"]


def test_display_reaches_stream_text_from_its_first_chunk():
    talker = agent([Reply(f"a {DASH}\nb {DASH}")], Plainhook({"display": True}))

    async def read():
        async with talker.run_stream("go") as run:
            chunks = [text async for text in run.stream_text(delta=True, debounce_by=None)]
            return "".join(chunks), await run.get_output()

    assert asyncio.run(read()) == ("a -\nb -",) * 2


def test_it_can_be_given_to_one_run_and_a_conversation_keeps_its_session(make_host):
    requests, probe = [], Probe()
    talker = agent([Reply(f"a {DASH} b"), DONE], requests=requests)
    capabilities = [Plainhook(make_host(plugins=[probe]))]
    first = talker.run_sync("go", capabilities=capabilities)
    talker.run_sync("on", message_history=first.all_messages(), capabilities=capabilities)
    assert requests[1].said == ["a - b"]
    assert len(probe.sessions) == 4 and len(set(probe.sessions)) == 1


@pytest.mark.parametrize(
    ("details", "expected"),
    [(None, "-"), ({"encrypted_content": "x"}, DASH), ({"signature": "x"}, DASH)],
)
def test_a_summary_is_rewritten_unless_it_is_sealed(details, expected):
    def answer(messages, info):
        sent.extend(p.content for m in messages for p in m.parts if p.part_kind == "compaction")
        return ModelResponse([TextPart("done")])

    sent, summary = (
        [],
        CompactionPart(f"a {DASH}", provider_name="function", provider_details=details),
    )
    talker = Agent(FunctionModel(answer), capabilities=[Plainhook()])
    talker.run_sync("go", message_history=[ModelResponse([summary])])
    assert (sent, summary.content) == ([f"a {expected}"], f"a {DASH}")


def test_files_are_found_in_the_workspace_and_not_under_root(tmp_path):
    (folder := tmp_path / "work").mkdir()
    (folder / "a.md").write_bytes(f"a {DASH} b\n".encode())
    script = [use("read", path="a.md"), use("write", path="a.md", content="a - b\nc\n"), DONE]
    result = agent(
        script, FileSystem(working_dir=folder), Plainhook(EVERY_RESULT, root=tmp_path)
    ).run_sync("go")
    assert "a - b" in returns(result)[0].content
    assert (folder / "a.md").read_bytes().decode() == f"a {DASH} b\nc\n"


@pytest.mark.parametrize(
    ("start", "end"), [("", "\n"), ("", "\r\n"), ("\N{BYTE ORDER MARK}", "\n")], ids=ascii
)
@pytest.mark.parametrize("quoted", ["# one", "- two"])
def test_a_batch_of_edits_is_restored_and_judged(tmp_path, start, end, quoted):
    text = f"{start}# one {DASH} two{end}x = 1{end}"
    (file := tmp_path / "a.py").write_bytes(text.encode())
    edits = [
        {"old_text": quoted, "new_text": f"{quoted} more\N{HORIZONTAL ELLIPSIS}"},
        {"old_text": "x = 1", "new_text": f'x = {{"{DASH}": 1}}'},
    ]
    script = [use("edit", path="a.py", replacements=edits), DONE]
    agent(script, FileSystem(working_dir=tmp_path), Plainhook(root=tmp_path)).run_sync("go")
    real = quoted.replace("-", DASH)
    expected = text.replace(real, f"{real} more...").replace("x = 1", f'x = {{"{DASH}": 1}}')
    assert file.read_bytes().decode() == expected


def test_typed_arguments_and_a_tools_own_metadata_survive(tmp_path):
    class Style(BaseModel):
        width: int

    def write_file(path: str, content: str, style: Style) -> ToolReturn:
        return ToolReturn(f"{content} {DASH} {style.width}", metadata={"mine": 1})

    script = [use("write", path="a.md", content=DASH, style={"width": 3}), DONE]
    result = agent(script, Plainhook({"blind": True}, root=tmp_path), tools=[write_file]).run_sync(
        "go"
    )
    (part,) = returns(result)
    assert part.content.startswith("- - 3")
    assert part.metadata == {"raw": f"- {DASH} 3", "mine": 1}


def test_tools_that_write_can_be_made_to_need_approval(make_host):
    def approve_writes(ctx, definitions):
        for each in definitions:
            each.kind = each.kind if each.annotations.read_only else "unapproved"
        return definitions

    probe = Probe()
    capabilities = Plainhook(make_host(plugins=[probe])), PrepareTools(approve_writes)
    careful = agent([use("store"), DONE], *capabilities, output_type=[str, DeferredToolRequests])
    paused = careful.run_sync("go")
    assert (probe.calls, probe.executions) == ([], ["started", "interrupted"])
    answers = DeferredToolResults(approvals={paused.output.approvals[0].tool_call_id: True})
    done = careful.run_sync(message_history=paused.all_messages(), deferred_tool_results=answers)
    assert [part.content for part in returns(done)] == ["Stored."]


def test_cancelling_a_run_cancels_a_plugins_tool(make_host):
    waiter = agent([use("wait")], Plainhook(make_host(plugins=[probe := Probe()])))
    assert probe.cancels(lambda: waiter.run("go"))
    assert probe.executions == ["started", "interrupted"]


def test_a_clash_of_tool_names_is_reported(make_host):
    def store() -> str:
        return "Mine."

    with pytest.raises(UserError, match=r"plainhook.*'store'|'store'.*plainhook"):
        agent([DONE], Plainhook(make_host(plugins=[Probe()])), tools=[store]).run_sync("go")


@pytest.mark.parametrize("options", [None, EVERY_RESULT])
def test_a_script_in_code_mode_gets_a_result_as_it_is(options):
    saved, text = [], "a \N{NOT EQUAL TO} b"

    async def get() -> str:
        return text

    async def save(text: str) -> None:
        saved.append(text)

    script = [use("run_code", code="await save(text=await get())"), DONE]
    agent(script, CodeMode(), Plainhook(options), tools=[get, save]).run_sync("go")
    assert saved == [text]

"""What is particular to Google ADK. The conformance suite has the rest."""

import asyncio
import json

import pytest
from google.adk.agents import LlmAgent
from google.adk.environment import LocalEnvironment
from google.adk.models import BaseLlm, LlmResponse
from google.adk.tools.environment import EnvironmentToolset
from google.genai import types

from conformance.drivers.adk import converse, run, scripted
from plainhook import Host, hookimpl
from plainhook.adapters import kit
from plainhook.adapters.adk import Plainhook
from plainhook.adapters.adk.display import ShownReply
from support.script import DONE, SESSION, Reply, use

DASH = "\N{EM DASH}"
pytestmark = pytest.mark.filterwarnings("ignore:.*EXPERIMENTAL")


def test_adks_own_tools_are_recognised_and_the_apps_callbacks_still_run(tmp_path):
    (tmp_path / "old.md").write_text(f"theirs {DASH} stays\n", "utf-8")
    requests, heard = [], []
    script = [
        use("WriteFile", path="new.md", content=f"one {DASH} two\n"),
        use("EditFile", path="old.md", old_string="stays", new_string=f"stays, mine {DASH} goes"),
        use("Execute", command="git push --force"),
        DONE,
    ]
    agent = LlmAgent(
        name="agent",
        model=scripted(script, requests),
        tools=[EnvironmentToolset(environment=LocalEnvironment(working_dir=tmp_path))],
        after_tool_callback=lambda tool, args, tool_context, tool_response: heard.append(tool.name),
    )

    _, stored = asyncio.run(converse(agent, Plainhook({"safety": True}, root=tmp_path)))

    assert (tmp_path / "new.md").read_text("utf-8") == "one - two\n"
    assert (tmp_path / "old.md").read_text("utf-8") == f"theirs {DASH} stays, mine - goes\n"
    written, _, refused = requests[-1].results
    assert json.loads(written)["status"] == "ok"
    assert "Substituted" in json.loads(written)["plainhook"]
    assert "force-push" in refused
    assert heard == ["WriteFile", "EditFile", "Execute"]
    assert stored[1].get_function_calls()[0].args == script[0].arguments


@pytest.mark.parametrize("text", [f"run `a {DASH} b` now", json.dumps([DASH], ensure_ascii=False)])
def test_code_is_exact_in_partial_events_too(tmp_path, text):
    outcome = run({"display": True}, [Reply(text)], root=tmp_path, stream=True)
    assert outcome.output == "".join(outcome.chunks) == text


def test_signed_text_goes_back_as_it_came():
    said = [
        types.Part(text=f"a {DASH} b"),
        types.Part(function_call=types.FunctionCall(name="wait"), thought_signature=b"signed"),
    ]
    replies, sent = iter([said, [types.Part(text="done")]]), []

    class Signing(BaseLlm):
        async def generate_content_async(self, llm_request, stream=False):
            sent.append(llm_request.contents)
            yield LlmResponse(content=types.Content(role="model", parts=next(replies)))

    def wait():
        """Wait."""

    agent = LlmAgent(name="agent", model=Signing(model="m"), tools=[wait])
    asyncio.run(converse(agent, Plainhook({"recommended": True})))

    text, call = sent[1][1].parts
    assert (text.text, call.thought_signature) == (f"a {DASH} b", b"signed")


def test_a_cancelled_run_leaves_the_session_idle():
    plugin = Plainhook()

    async def cancel_during_a_request():
        asked = asyncio.Event()

        class Slow(BaseLlm):
            async def generate_content_async(self, llm_request, stream=False):
                asked.set()
                yield await asyncio.Future()

        task = asyncio.create_task(converse(LlmAgent(name="a", model=Slow(model="m")), plugin))
        await asked.wait()
        assert plugin.host.sessions.busy(SESSION)
        task.cancel()
        await asyncio.wait([task])

    asyncio.run(cancel_during_a_request())
    assert not plugin.host.sessions.busy(SESSION)


def test_a_quote_that_ends_a_chunk_is_rewritten_like_its_partner(tmp_path):
    pieces = ["He said", " \u201c", "go", "\u201d", " and", " \u201c", "\u2192", " on", "\u201d"]
    reply = ShownReply(kit.Session(kit.Adapter("adk", {"display": True}, tmp_path, None), "s"))
    assert "".join(partial_text(reply, piece) for piece in pieces) == 'He said "go" and "-> on"'


def test_plugins_are_not_given_the_whole_reply_again_for_each_chunk(tmp_path):
    lengths = []

    class Counter:
        @hookimpl
        def reply_text(self, event):
            lengths.append(len(event.text))

    pieces = [f"one {DASH} ", "two\n"] * 100
    with Host({"display": True}, root=tmp_path, plugins=[Counter()]) as host:
        reply = ShownReply(kit.Session(kit.Adapter("adk", host, None, None), "s"))
        assert "".join(partial_text(reply, piece) for piece in pieces) == "one - two\n" * 100
    assert max(lengths) == len("one - two\n")


def partial_text(reply, text):
    response = LlmResponse(content=types.ModelContent(text), partial=True)
    reply.rewrite(response)
    return response.content.parts[0].text

"""ADK and Strands with their providers' own clients, judged by the requests on the wire."""

import asyncio
import json

import pytest
from google import genai
from google.adk.agents import LlmAgent, ParallelAgent, SequentialAgent
from google.adk.models import Gemini
from google.adk.tools import google_search
from pydantic import BaseModel
from strands import Agent
from strands.models.anthropic import AnthropicModel
from strands.vended_tools import write

from conformance.drivers.adk import converse
from plainhook import Host, hookimpl
from plainhook.adapters import adk, strands
from support.rig.network import Network
from support.rig.wire_model import WireModel

DASH = "\N{EM DASH}"
OVERLOADED = {"status": 503, "error": "Overloaded"}
pytestmark = [
    pytest.mark.filterwarnings("ignore:.*EXPERIMENTAL"),
    pytest.mark.filterwarnings("ignore::DeprecationWarning"),
]


class Loopback(Network):
    """This process's own loopback, since the clients run here."""

    def _open(self, *flags):
        return False


class Model(WireModel):
    def next_turn(self, body):
        self.requests.append(body)
        return self.turns.pop(0)


class FailsOnce:
    """A gate that fails at the first end of a turn. It also retries every failed request."""

    def __init__(self, context):
        self.context, self.has_failed = context, False

    @hookimpl
    def session_idle(self, event):
        if not self.has_failed:
            self.has_failed = True
            self.context.post(event.session_id, "The gate failed.")

    @hookimpl
    def session_retry(self, event):
        event.decision = {"retry": True}


class Answer(BaseModel):
    count: int


@pytest.fixture
def host(tmp_path):
    with Host({"recommended": True, "ast": True}, root=tmp_path, plugins=[FailsOnce]) as host:
        yield host


@pytest.fixture(scope="module")
def network():
    with Loopback() as network:
        yield network


@pytest.fixture
def gemini(network, host):
    """Runs the agent that `build` makes of a model. Returns the requests and the events."""

    def run(build, *turns):
        wire = Model(network, "gemini", turns)
        client = genai.Client(api_key="unused", http_options={"base_url": wire.url})
        agent = build(Gemini(model="gemini-3-pro", client=client))
        events, _ = asyncio.run(converse(agent, adk.Plainhook(host), stream=True))
        assert wire.turns == []
        return wire.requests, events

    return run


def texts(request):
    return [part.get("text") for content in request["contents"] for part in content["parts"]]


def test_signed_replies_are_shown_plain_and_sent_back_as_they_came(gemini):
    one, two, three = ({"text": [f"{n} {DASH}", " ok"], "signed": True} for n in "abc")
    one["tool"] = ("ast_grep_search", {"pattern": "f()", "language": "python"})

    requests, events = gemini(lambda model: LlmAgent(name="a", model=model), one, two, three)

    assert events[-1].content.parts[0].text == "c - ok"
    said = ["go", f"a {DASH} ok", f"b {DASH} ok", "The gate failed."]
    assert [*filter(None, texts(requests[-1]))] == said
    assert requests[-1]["contents"][3]["parts"][1]["thoughtSignature"] == "c2lnbmVk"


def test_a_failed_gate_sends_one_of_two_parallel_agents_back(gemini):
    def build(model):
        agents = [LlmAgent(name=name, model=model) for name in "ab"]
        return ParallelAgent(name="both", sub_agents=agents)

    requests, _ = gemini(build, *({"text": [text]} for text in ("One.", "Two.", "Fixed.")))

    assert [texts(request)[-1] for request in requests].count("The gate failed.") == 1
    assert len(requests) == 3


def test_no_agent_hears_how_a_gate_or_a_retry_made_another_go_on(gemini):
    def build(model):
        agents = [LlmAgent(name=name, model=model) for name in "ab"]
        return SequentialAgent(name="both", sub_agents=agents)

    turns = [{"text": [text]} for text in ("First try.", "Second try.", "Seen.")]
    requests, _ = gemini(build, OVERLOADED, *turns)

    assert "plainhook_continue" not in json.dumps(requests)
    _, first, post, second = (each["parts"][-1]["text"] for each in requests[-1]["contents"])
    assert "First try." in first and "Second try." in second and post == "The gate failed."


@pytest.mark.parametrize("keywords", [{"output_schema": Answer}, {"tools": [google_search]}])
def test_a_request_that_may_hold_no_function_gets_none(gemini, keywords):
    reply = {"text": ['{"count": 1}']}
    requests, _ = gemini(lambda model: LlmAgent(name="a", model=model, **keywords), reply, reply)
    assert "functionDeclarations" not in json.dumps(requests)


def test_a_gate_runs_when_the_answer_is_a_call(gemini):
    def wait():
        """Wait."""

    def build(model):
        return LlmAgent(name="a", model=model, tools=[wait], output_schema=Answer, output_key="out")

    turns = [{"text": [], "tool": ("set_model_response", {"count": count})} for count in (1, 2)]
    requests, events = gemini(build, *turns)

    assert "ast_grep_search" in json.dumps(requests[0]["tools"])
    assert texts(requests[1]) == ["go", '{"count": 1}', "The gate failed."]
    assert events[-1].actions.state_delta["out"] == {"count": 2}


def test_strands_sends_anthropic_a_valid_conversation(network, host, tmp_path):
    call = ("write", {"path": str(tmp_path / "a.md"), "content": f"a {DASH} b"})
    writes = {"reasoning": f"so {DASH} write", "text": [f"now {DASH}", " this"], "tool": call}
    turns = [writes, OVERLOADED, {"text": ["Done."]}, {"text": [f"fixed {DASH} done"]}]
    wire = Model(network, "messages", turns)
    client = {"api_key": "unused", "base_url": wire.url, "max_retries": 0}
    model = AnthropicModel(client_args=client, model_id="m", max_tokens=99)
    agent = Agent(model, tools=[write], plugins=[strands.Plainhook(host)], callback_handler=None)

    assert str(agent("go")) == "fixed - done\n"

    assert (tmp_path / "a.md").read_text("utf-8") == "a - b"
    assert wire.requests[1] == wire.requests[2]
    messages = wire.requests[-1]["messages"]
    assert [each["role"] for each in messages] == ["user", "assistant", "user", "assistant", "user"]
    thought, said, use = messages[1]["content"]
    assert (thought["thinking"], thought["signature"]) == (writes["reasoning"], "c2lnbmVk")
    assert (said["text"], use["input"]) == ("now - this", call[1])
    assert messages[2]["content"][0]["tool_use_id"] == use["id"]
    assert messages[4]["content"][0]["text"] == "The gate failed."

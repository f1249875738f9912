"""What a program or a provider reads in a reply stays exact, in each Python framework."""

import asyncio
import json
from typing import Literal

import agents
import pydantic_ai
import pytest
from agents.testing import assistant_message
from langchain.agents import create_agent
from langchain.agents.structured_output import ProviderStrategy
from langchain_core.messages import AIMessage
from openai.types.responses.response_output_text import AnnotationURLCitation
from pydantic import BaseModel
from pydantic_ai import messages as parts
from pydantic_ai.models.function import FunctionModel

from conformance.drivers import langchain, openai, pydantic
from plainhook.adapters.kit import Capability
from plainhook.adapters.langchain import PlainhookMiddleware
from plainhook.adapters.openai_agents import wrap
from plainhook.adapters.pydantic_ai import Plainhook
from support.script import DONE, Reply

SHOWING = {"recommended": True}
GO = {"messages": [("user", "go")]}
QUIET = agents.RunConfig(tracing_disabled=True)
SAID, PLAIN = "So… a → b, says Kiln.", "So... a -> b, says Kiln."
START, END = SAID.index("Kiln"), SAID.index("Kiln") + 4
URL = "https://example.org/"
CITATION = {"type": "url_citation", "url": URL, "title": "", "start_index": START, "end_index": END}


class Bound(BaseModel):
    sign: Literal["≤", "≥", "≠"]
    path: str


BOUND = Bound(sign="≤", path="Q1 – plan.md")
AS_JSON = [Reply(BOUND.model_dump_json())]


def run_openai(script, **keywords):
    agent = agents.Agent("main", model=openai.scripted(script), **keywords)
    return asyncio.run(agents.Runner.run(wrap(agent, SHOWING), "go", run_config=QUIET))


def run_langchain(model, **keywords):
    return create_agent(model, middleware=[PlainhookMiddleware(SHOWING)], **keywords).invoke(GO)


def run_pydantic(model, **keywords):
    return pydantic_ai.Agent(model, capabilities=[Plainhook(SHOWING)], **keywords).run_sync("go")


def test_structured_output_is_what_the_model_sent():
    assert run_openai(AS_JSON, output_type=Bound).final_output == BOUND
    state = run_langchain(langchain.scripted(AS_JSON, []), response_format=ProviderStrategy(Bound))
    assert state["structured_response"] == BOUND
    prompted = pydantic_ai.PromptedOutput(Bound)
    assert run_pydantic(pydantic.scripted(AS_JSON, []), output_type=prompted).output == BOUND


def test_a_citation_moves_with_its_words_in_openai_agents():
    message = assistant_message(SAID)
    message.content[0].annotations = [AnnotationURLCitation(**CITATION)]
    (part,) = run_openai([message]).new_items[0].raw_item.content
    (cited,) = part.annotations
    assert (part.text, part.text[cited.start_index : cited.end_index]) == (PLAIN, "Kiln")


def test_a_citation_moves_with_its_words_in_langchain():
    message = AIMessage([{"type": "text", "text": SAID, "annotations": [CITATION]}])
    model = langchain.Scripted(messages=iter([message]), requests=[])
    (block,) = run_langchain(model)["messages"][-1].content
    (cited,), text = block["annotations"], block["text"]
    assert (text, text[cited["start_index"] : cited["end_index"]]) == (PLAIN, "Kiln")


def test_a_citation_moves_with_its_words_in_pydantic_ai():
    anchor = parts.ContentCitationAnchor(start=START, end=END)
    citation = parts.Citation([parts.WebCitationSource(URL)], anchor=anchor)
    response = parts.ModelResponse([parts.TextPart(SAID, citations=[citation])])
    (part,) = run_pydantic(FunctionModel(lambda *_: response)).response.parts
    moved = part.citations[0].anchor
    assert (part.content, part.content[moved.start : moved.end]) == (PLAIN, "Kiln")


def test_text_before_a_signed_block_stays_in_langchain():
    thought = {"type": "thinking", "thinking": "hm", "signature": "signed"}
    text = {"type": "text", "text": SAID}
    model = langchain.Scripted(messages=iter([AIMessage([text, thought, text])]), requests=[])
    blocks = run_langchain(model)["messages"][-1].content
    assert [block.get("text") for block in blocks] == [SAID, None, PLAIN]


def test_text_before_a_signed_block_stays_in_pydantic_ai():
    thought = parts.ThinkingPart("hm", signature="signed", provider_name="function")
    response = parts.ModelResponse([parts.TextPart(SAID), thought, parts.TextPart(SAID)])
    stored = run_pydantic(FunctionModel(lambda *_: response)).response.parts
    assert [part.content for part in stored] == [SAID, "hm", PLAIN]


@pytest.mark.needs(Capability.DISPLAY, Capability.TRANSCRIPT)
@pytest.mark.parametrize("stream", [False, True])
def test_a_url_stays_and_no_reply_becomes_empty(play, stream):
    link = Reply(f"See {URL}a–b — now", "shell", {"command": "true"})
    outcome = play(SHOWING, [link, Reply("🚀")], stream=stream)
    assert (outcome.requests[-1].said, outcome.output) == ([f"See {URL}a–b - now"], "🚀")


@pytest.mark.needs(Capability.TRANSCRIPT)
def test_earlier_json_is_sent_back_as_it_came(play):
    said = json.dumps({"quote": "he said “hi”"}, ensure_ascii=False)
    outcome = play(None, [Reply(said, "shell", {"command": "true"}), DONE])
    assert outcome.requests[-1].said == [said]

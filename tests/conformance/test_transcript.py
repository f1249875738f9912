"""The outgoing transcript, through every adapter whose framework shows it."""

import pytest

from plainhook import Part, hookimpl
from plainhook.adapters.kit.capabilities import Capability as Can
from support.script import DONE, Reply, use

pytestmark = pytest.mark.needs(Can.TRANSCRIPT)
DASH = "\N{EM DASH}"
ECHO = use("shell", command="echo a")


@pytest.mark.parametrize("stream", [False, True])
def test_the_outgoing_transcript_is_rewritten_but_not_history_or_reasoning(play, stream):
    first = Reply(f"a {DASH} b", "shell", {"command": "true"}, thought=f"think {DASH} hard")
    outcome = play(None, [first, ECHO, DONE], stream=stream)
    for request in outcome.requests[1:]:
        assert request.said == ["a - b"]
        assert request.thoughts == [first.thought]
    assert outcome.stored.said == [first.text, "done"]


def test_the_request_for_ascii_is_in_every_system_prompt_once(play, make_host):
    first, second = play(make_host({"instruct": True}), [ECHO, DONE]).requests
    assert first.system == second.system
    assert "Be brief." in first.system and first.system.count("Write plain ASCII") == 1


def test_a_plugin_can_add_change_and_drop_parts_of_the_request(play, make_host):
    class Meddler:
        @hookimpl
        def session_context(self, event):
            event.system.append(Part("text", "Mind the gap."))
            for message in event.messages:
                message.content = [part for part in message.content if part.type != "reasoning"]
                for part in message.content:
                    if part.type == "tool-result":
                        part.extra["result"] = {"type": "text", "value": "shortened"}
            event.messages[0].content[0].text += " on"

    first = Reply("look", "shell", {"command": "echo long"}, thought="hm")
    outcome = play(make_host(plugins=[Meddler]), [first, DONE])
    last = outcome.requests[-1]
    assert (last.user, last.said, last.thoughts) == (["go on"], ["look"], [])
    assert last.results == ["shortened"]
    assert "Be brief." in last.system and "Mind the gap." in last.system
    assert (outcome.stored.user, outcome.stored.results) == (["go"], ["long\n"])


def test_a_plugin_can_insert_a_message_with_a_tool_result(play, make_host):
    class Replacer:
        @hookimpl
        def session_context(self, event):
            if (last := event.messages[-1]).role == "tool":
                result = {"type": "text", "value": "made up"}
                part = {"type": "tool-result", "id": last.content[0].extra["id"], "result": result}
                event.messages[-1] = type(last).from_json({"role": "tool", "content": [part]})

    assert play(make_host(plugins=[Replacer]), [ECHO, DONE]).results == ["made up"]

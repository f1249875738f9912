"""The outgoing transcript, through every adapter whose framework shows it."""

import pytest

from adapters.script import DONE, Reply, use
from plainhook import Part, hookimpl

pytestmark = pytest.mark.needs("transcript")
DASH = "\N{EM DASH}"
ECHO = use("shell", command="echo a")
SCRIPT = [Reply(f"a {DASH} b", "shell", {"command": "true"}), DONE]


class Reteller:
    """It fails in the hook, to show that an adapter spares it that."""

    order = 900

    def retell(self, text):
        return text.replace("-", "minus")

    @hookimpl
    def session_context(self, event):
        raise AssertionError("the hook was fired")


@pytest.mark.parametrize("stream", [False, True])
def test_the_outgoing_transcript_is_rewritten_but_not_history_or_reasoning(
    play, either_way, stream
):
    first = Reply(f"a {DASH} b", "shell", {"command": "true"}, thought=f"think {DASH} hard")
    outcome = play(either_way, [first, ECHO, DONE], stream=stream)
    for request in outcome.requests[1:]:
        assert request.said == ["a - b"]
        assert request.thoughts == [first.thought]
    assert outcome.stored.said == [first.text, "done"]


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


def test_plugins_that_only_retell_do_so_in_order_and_without_the_hook(play, make_host, caplog):
    outcome = play(make_host(plugins=[Reteller]), SCRIPT)
    assert outcome.requests[-1].said == ["a minus b"]
    assert outcome.stored.said == [f"a {DASH} b", "done"]
    assert "the hook was fired" not in caplog.text


def test_one_plugin_that_needs_the_hook_brings_it_back_for_all(play, make_host, caplog):
    class Onlooker:
        @hookimpl
        def session_context(self, event):
            pass

    assert play(make_host(plugins=[Reteller, Onlooker]), SCRIPT).requests[-1].said == ["a - b"]
    assert "the hook was fired" in caplog.text


@pytest.mark.parametrize(
    ("broken", "reason"), [(lambda text: 1 / 0, "division by zero"), (len, "must return a string")]
)
def test_a_retelling_that_fails_is_named_and_the_rest_go_on(
    play, make_host, caplog, broken, reason
):
    class Broken(Reteller):
        order = 0
        retell = staticmethod(broken)

    assert play(make_host(plugins=[Broken]), SCRIPT).requests[-1].said == ["a - b"]
    assert "broken' failed in retell" in caplog.text.lower() and reason in caplog.text

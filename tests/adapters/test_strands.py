"""What is particular to Strands. The conformance suite has the rest."""

import json

from pydantic import BaseModel
from strands import Agent
from strands.hooks import BeforeToolCallEvent
from strands.vended_tools import edit, shell, write

from conformance.drivers.strands import Scripted
from plainhook.adapters.strands import Plainhook
from support.script import DONE, Reply, use

DASH = "\N{EM DASH}"


def agent_with(script, plugin, **keywords):
    model = Scripted(script, translate=lambda reply: (reply.tool, reply.arguments))
    keywords.setdefault("callback_handler", None)
    return Agent(model=model, tools=[write, edit, shell], plugins=[plugin], **keywords)


def test_strands_own_tools_are_recognised_and_hooks_see_the_final_call(tmp_path):
    old, new, approved = tmp_path / "old.md", tmp_path / "new.md", []
    old.write_text(f"theirs {DASH} stays\n", "utf-8")
    script = [
        use("write", path=str(new), content=f"one {DASH} two\n"),
        use("edit", path=str(old), old_str="stays", new_str=f"stays, mine {DASH} goes"),
        use("shell", command="seq 5000"),
        DONE,
    ]
    agent = agent_with(script, Plainhook({"truncator": {"maxChars": 2000}}, root=tmp_path))
    agent.hooks.add_callback(BeforeToolCallEvent, lambda event: approved.append(event.tool_use))

    agent("go")

    assert new.read_text("utf-8") == approved[0]["input"]["content"] == "one - two\n"
    assert old.read_text("utf-8") == f"theirs {DASH} stays, mine - goes\n"
    assert agent.messages[1]["content"][0]["toolUse"]["input"] == script[0].arguments
    counted = json.loads(agent.model.requests[-1].results[2])
    assert counted["exit_code"] == 0
    assert counted["output"].startswith("1\n2\n") and len(counted["output"]) < 2500


def test_a_call_that_the_application_makes_is_left_alone(tmp_path):
    agent = agent_with([], Plainhook(root=tmp_path))
    agent.tool.write(path=str(tmp_path / "a.md"), content=f"a {DASH} b")
    assert (tmp_path / "a.md").read_text("utf-8") == f"a {DASH} b"


def test_the_providers_chunks_are_shown_as_the_data_is():
    events = []
    plugin = Plainhook({"display": True})
    agent = agent_with(
        [Reply(f"a {DASH} b\nc {DASH} d")], plugin, callback_handler=lambda **e: events.append(e)
    )

    agent("go")

    chunks = [event["event"] for event in events if "event" in event]
    deltas = [each["contentBlockDelta"]["delta"] for each in chunks if "contentBlockDelta" in each]
    assert "".join(delta["text"] for delta in deltas) == "a - b\nc - d"
    assert all(event["agent"] is agent for event in events if "data" in event)


def test_a_failed_gate_sends_a_structured_answer_back(tmp_path):
    class Answer(BaseModel):
        text: str

    gate = {"name": "done", "tools": ["write"], "run": "grep done a.md"}
    script = [
        use("write", path=str(tmp_path / "a.md"), content="draft"),
        use("Answer", text="first"),
        use("write", path=str(tmp_path / "a.md"), content="done"),
        use("Answer", text=f"second {DASH} exact"),
    ]
    agent = agent_with(script, Plainhook({"guard": {"hooks": [gate]}}, root=tmp_path))
    result = agent("go", structured_output_model=Answer)
    assert result.structured_output.text == f"second {DASH} exact"
    assert '[guard "done" failed' in agent.model.requests[2].user[-1]

"""Which text the plugins reach, on events that real OpenCode sent."""

import pytest

from support import recorded

DASH = "\N{EM DASH}"


@pytest.mark.parametrize("hook", ["context", "compaction", "generate"])
def test_of_a_transcript_only_assistant_text_changes(make_host, hook):
    event, expected = recorded("context"), recorded("context")
    event["system"][0]["text"] = expected["system"][0]["text"] = DASH
    expected["messages"][1]["content"][1]["text"] = "Reading - now"
    assert make_host().dispatch(hook, event) == expected
    assert make_host({"transcript": False}).dispatch(hook, event) == event


@pytest.mark.parametrize("role", ["user", "assistant"])
def test_a_compaction_part_changes_in_any_role(make_host, role):
    event = {
        "messages": [{"role": role, "content": [{"type": "compaction", "text": f"a {DASH} b"}]}]
    }
    assert make_host().dispatch("context", event)["messages"][0]["content"][0]["text"] == "a - b"


@pytest.mark.parametrize("name", ["after-summary-compaction", "background-shell-notice"])
def test_what_opencode_replays_as_the_users_text_stays(make_host, name):
    event = recorded(f"context.{name}")
    assert make_host().dispatch("context", event) == event


def test_a_title_request_stays(make_host):
    event = recorded("context")
    assert make_host().dispatch("title", event) == event


def test_of_a_result_only_the_content_changes(make_host):
    event, expected = recorded("execute.after.shell"), recorded("execute.after.shell")
    event["result"]["metadata"]["title"] = expected["result"]["metadata"]["title"] = DASH
    expected["result"]["content"][0]["text"] = "h\xe9llo - v\n"
    assert make_host({"blind": True}).dispatch("execute.after", event) == expected


def test_a_failed_call_stays(make_host):
    event = recorded("execute.after.error")
    assert make_host().dispatch("execute.after", event) == event


def test_only_new_file_text_is_substituted(make_agent):
    agent = make_agent({"blind": True, "stripNonLatin": True})
    text, plain = f"{DASH}\u732b", "-\u732b"
    assert agent.before("write", path=text, content=text) == {"path": text, "content": plain}
    edit = agent.before("edit", path="a", oldString=text, newString=text)
    assert edit == {"path": "a", "oldString": text, "newString": plain}
    assert agent.before("shell", command=text) == {"command": text}
    patch = recorded("execute.before.patch")["input"]
    assert agent.before("patch", **patch) == patch


def test_each_input_policy_can_be_switched_off(make_agent):
    agent = make_agent({"write": False, "edit": False})
    assert agent.before("write", path="a.md", content=DASH)["content"] == DASH
    assert agent.before("edit", path="a.md", oldString="a", newString=DASH)["newString"] == DASH

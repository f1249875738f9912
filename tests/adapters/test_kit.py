"""The kit's transcript, where the conformance suite's short runs do not reach."""

import uuid

import pytest

from plainhook import hookimpl
from plainhook.adapters.kit import (
    Adapter,
    Output,
    Piece,
    Session,
    Turn,
    run_sync,
    run_tool,
    send_transcript,
)
from plainhook.adapters.kit.transcript import MAX_REMEMBERED_SESSIONS

DASH = "\N{EM DASH}"


class Counter:
    incremental = True

    def __init__(self):
        self.counts = []

    @hookimpl
    def session_context(self, event):
        self.counts.append(len(event.messages))
        event.messages = [each for each in event.messages if each.content[0].text != "drop"]


def send(adapter, texts, session="s"):
    turns = [Turn("assistant", [Piece("text", object(), text)], object()) for text in texts]
    _, sent = run_sync(send_transcript(Session(adapter, session, blocking=True), [], turns))
    sources = {(turn.source, turn.pieces[0].source) for turn in turns}
    assert {(turn.source, turn.pieces[0].source) for turn in sent} <= sources
    return [turn.pieces[0].text for turn in sent]


def test_incremental_plugins_see_a_turn_once_unless_the_history_changes_before_it(make_host):
    adapter = Adapter("test", make_host(plugins=[counter := Counter()]))
    assert send(adapter, [f"a {DASH} b", "c"]) == ["a - b", "c"]
    assert send(adapter, [f"a {DASH} b", "c", f"d {DASH} e"]) == ["a - b", "c", "d - e"]
    assert send(adapter, [f"a {DASH} b", f"x {DASH} y", "c"]) == ["a - b", "x - y", "c"]
    assert send(adapter, [f"a {DASH} b"], session="other") == ["a - b"]
    assert counter.counts == [2, 1, 2, 1]
    for _ in range(2):
        assert send(adapter, [f"a {DASH} b", "drop", "c"]) == ["a - b", "c"]


def test_incremental_plugins_see_every_turn_again_when_the_model_changes(make_host):
    adapter = Adapter("test", make_host(plugins=[counter := Counter()]))
    session = Session(adapter, "s", blocking=True)
    for model in ("small", "small", "large"):
        run_sync(session.step_started("provider", model))
        run_sync(send_transcript(session, [], [Turn("assistant", [Piece("text", None, "a")])]))
    assert counter.counts == [1, 0, 1]


def test_any_other_plugin_sees_the_whole_transcript(make_host):
    class Whole(Counter):
        incremental = False

    adapter = Adapter("test", make_host(plugins=[counter := Whole()]))
    send(adapter, ["a"])
    send(adapter, ["a", "b"])
    assert counter.counts == [1, 2]


def test_only_the_latest_sessions_are_remembered(make_host):
    adapter = Adapter("test", make_host(plugins=[counter := Counter()]))
    for session in [*range(MAX_REMEMBERED_SESSIONS + 1), 1, 0]:
        send(adapter, ["a"], str(session))
    assert counter.counts[-2:] == [0, 1]


def test_a_session_that_a_uuid_names_gets_its_posts(make_host):
    session = Session(Adapter("test", make_host()), uuid.uuid4(), blocking=True)
    session.host.sessions.post(session.id, "Hello.")
    assert session.posts(idle=True) == ["Hello."]


def test_a_string_in_place_of_a_list_is_one_text(make_host):
    session = Session(Adapter("test", make_host()), "s", blocking=True)
    arguments = {"path": "a.md", "content": f"a {DASH} b"}
    work = run_tool(session, "write", arguments, lambda given: Output(given["content"]))
    assert run_sync(work).items[0] == "a - b"
    assert run_sync(send_transcript(session, "Be brief.", [])) == (["Be brief."], [])


def test_a_call_that_plugins_cannot_read_is_named(make_host, caplog):
    adapter = Adapter("test", make_host(), tools={"launch": {"as": "shell"}})
    session = Session(adapter, "s", blocking=True)
    with pytest.raises(TypeError, match="must be a dictionary"):
        run_sync(run_tool(session, "bash", "git reset --hard", pytest.fail))
    run_sync(run_tool(session, "launch", {"line": "ls"}, str))
    assert "'launch' has no argument 'command'" in caplog.text


@pytest.mark.parametrize(
    ("turn", "warning"),
    [
        (Turn("model", [Piece("text", text="a")]), "role is 'model'"),
        (Turn("assistant", [Piece("tool_call")]), "kind is 'tool_call'"),
        (Turn("assistant", [Piece("text", "a")]), "give it `text=`"),
    ],
)
def test_a_turn_that_plugins_would_pass_over_is_named(make_host, caplog, turn, warning):
    session = Session(Adapter("test", make_host()), "s", blocking=True)
    assert run_sync(send_transcript(session, [], [turn])) == ([], [turn])
    assert warning in caplog.text

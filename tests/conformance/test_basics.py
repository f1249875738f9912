"""Files, results, refusals and replies, through every adapter and its real framework."""

import json

import pytest

from plainhook import AgentHost, OptionsError, Refused, hookimpl
from plainhook.adapters.kit.capabilities import Capability as Can
from support import EVERY_RESULT
from support.script import DONE, Reply, use

needs, frameworks_only = pytest.mark.needs, pytest.mark.frameworks_only
DASH, ARROW = "\N{EM DASH}", "\N{RIGHTWARDS ARROW}"
QUOTED = "\N{LEFT DOUBLE QUOTATION MARK}hi\N{RIGHT DOUBLE QUOTATION MARK}"
ECHO = use("shell", command=f"echo 'a {DASH} b'")


def text_of(path):
    return path.read_bytes().decode()


@frameworks_only
@needs(Can.READS)
def test_an_edit_still_matches_in_a_tool_that_translates_line_ends(play, tmp_path):
    def load(path: str) -> str:
        """Load a file."""
        return (tmp_path / path).read_text("utf-8")

    def change(path: str, oldString: str, newString: str) -> str:
        """Change a file."""
        (tmp_path / path).write_text(load(path).replace(oldString, newString), "utf-8")
        return "Changed."

    (tmp_path / "a.md").write_bytes(f"a {DASH} b\r\nc\r\n".encode())
    edit = use("change", path="a.md", oldString="a - b\nc", newString="a - b\nd")
    mapping = {"load": {"as": "read"}, "change": {"as": "edit"}}
    play(EVERY_RESULT, [use("load", path="a.md"), edit, DONE], extra=[load, change], tools=mapping)
    assert load("a.md") == f"a {DASH} b\nd\n"


@needs(Can.READS)
def test_reads_stay_raw_when_the_files_are_elsewhere(play, make_host, tmp_path):
    (tmp_path / "a.md").write_bytes(f"a {DASH} b\n".encode())
    host = make_host(EVERY_RESULT, agent_host=AgentHost(local_files=False))
    assert f"a {DASH} b" in play(host, [use("read", path="a.md"), DONE]).results[0]


@frameworks_only
def test_a_read_of_what_is_not_on_this_disk_stays_raw_and_its_edit_loses_nothing(play):
    remote = {"a.md": f"a {DASH} b"}

    def load(name: str) -> str:
        """Load a file."""
        return remote[name]

    def change(name: str, old: str, new: str) -> str:
        """Change a file."""
        remote[name] = remote[name].replace(old, new)
        return "Changed."

    mapping = {
        "load": {"as": "read", "path": "name"},
        "change": {"as": "edit", "path": "name", "oldString": "old", "newString": "new"},
    }
    edit = use("change", name="a.md", old=f"a {DASH} b", new=f"a {DASH} b\nc {DASH} d")
    script = [use("load", name="a.md"), edit, DONE]
    outcome = play(EVERY_RESULT, script, extra=[load, change], tools=mapping)
    assert outcome.results[0] == f"a {DASH} b"
    assert remote["a.md"] == f"a {DASH} b\nc - d"


@needs(Can.READS, Can.RAW_RESULTS)
def test_a_result_is_rewritten_and_the_raw_value_kept(play):
    outcome = play({"blind": True}, [ECHO, DONE])
    assert (outcome.results, outcome.kept) == (["a - b\n"], [f"a {DASH} b\n"])


@frameworks_only
@needs(Can.RAW_RESULTS)
def test_a_structured_result_keeps_its_structure(play):
    def lookup() -> dict:
        """Look something up."""
        return {"title": f"{QUOTED} {DASH}", "count": 2}

    outcome = play(
        {"blind": True, "results": {"keepJson": True}}, [use("lookup"), DONE], extra=[lookup]
    )
    expected = {"title": '"hi" -', "count": 2}
    assert outcome.results[0] == str(expected) or json.loads(outcome.results[0]) == expected
    assert DASH in str(outcome.kept[0])


@frameworks_only
def test_a_mapped_tool_gets_the_policy_and_an_unmapped_one_does_not(play):
    saved = []

    def save(name: str, body: str, path: str) -> str:
        """Save a file."""
        saved.append((name, body, path))
        return "Saved."

    source = f'# {DASH}\nsay = "{QUOTED}"\n'
    script = [use("save", name="a.py", body=source, path="unrelated.md"), DONE]
    mapping = {"save": {"as": "write", "path": "name", "content": "body"}}
    play(None, script, extra=[save], tools=mapping)
    play(None, script, extra=[save])
    bodies = [source.replace(DASH, "-"), source]
    assert saved == [("a.py", body, "unrelated.md") for body in bodies]


@needs(Can.REFUSALS)
def test_refusals_reach_the_model_and_the_run_goes_on(play, make_host, tmp_path):
    class NoTouching:
        @hookimpl
        def tool_execute_before(self, event):
            if event.tool == "shell" and "touch" in event.input["command"]:
                raise Refused("Do not touch.")

    outcome = play(make_host(plugins=[NoTouching]), [*[use("shell", command="touch x")] * 4, DONE])
    assert ["Do not touch." in result for result in outcome.results] == [True] * 4
    assert outcome.output == "done"
    assert not (tmp_path / "x").exists()


@needs(Can.FAILURES)
def test_a_failed_call_goes_through_the_after_hooks(play, make_host, tmp_path):
    class Hint:
        @hookimpl
        def tool_execute_after(self, event):
            if event.failed:
                event.error.message += f" Read {event.input['path']} before you {event.tool}."

    (tmp_path / "a.md").write_text("text\n")
    edit = use("edit", path="a.md", oldString="missing", newString="x")
    outcome = play(make_host(plugins=[Hint]), [use("read", path="a.md"), edit, DONE])
    assert "Read a.md before you edit." in str(outcome.results[1:] + outcome.requests[-1].user)


def test_a_plugin_that_raises_does_not_end_the_run(play, make_host, tmp_path, caplog):
    class Broken:
        @hookimpl
        def tool_execute_before(self, event):
            raise RuntimeError("boom")

    play(make_host(plugins=[Broken]), [use("write", path="a.md", content=f"a {DASH} b"), DONE])
    assert text_of(tmp_path / "a.md") == "a - b"
    assert "boom" in caplog.text


@needs(Can.DISPLAY)
@pytest.mark.parametrize("stream", [False, True])
def test_display_rewrites_the_reply(play, stream):
    script = [
        Reply(f"a {DASH} first", "shell", {"command": "true"}, thought=DASH),
        Reply(f"a {DASH} one\n```\n{QUOTED}\n```\ntwo {DASH}"),
    ]
    outcome = play({"display": True}, script, stream=stream)
    assert outcome.output == f"a - one\n```\n{QUOTED}\n```\ntwo -"
    if stream:
        assert "".join(outcome.chunks) == "a - first" + outcome.output
    assert outcome.stored.thoughts == [DASH]


@frameworks_only
def test_a_streamed_reply_is_left_alone_by_default(play):
    outcome = play(None, [Reply(f"a {ARROW} b")], stream=True)
    assert outcome.output == "".join(outcome.chunks) == f"a {ARROW} b"


def test_options_switch_plugins_off_and_are_checked(play, tmp_path):
    play({"write": False}, [use("write", path="a.md", content=f"a {DASH} b"), DONE])
    assert text_of(tmp_path / "a.md") == f"a {DASH} b"
    with pytest.raises(OptionsError, match="write"):
        play({"wirte": False}, [DONE])

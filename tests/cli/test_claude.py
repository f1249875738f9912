"""`plainhook hook claude`, and its place in Claude Code's settings."""

import asyncio
import json
import os
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from plainhook import Host, Store
from support import fake_distribution, plainhook

DASH = "\N{EM DASH}"
QUOTED = "\N{LEFT DOUBLE QUOTATION MARK}hi\N{RIGHT DOUBLE QUOTATION MARK}"
RELEASED = """InstructionsLoaded UserPromptSubmit PreToolUse PostToolUse PostToolUseFailure
    PostToolBatch MessageDisplay Stop StopFailure SubagentStop SessionEnd""".split()  # noqa: SIM905


@pytest.fixture
def settings(home):
    (home / "claude").mkdir()
    return home / "claude" / "settings.json"


@pytest.fixture
def fire(tmp_path):
    def fire(name, *flags, env=None, **fields):
        event = {"hook_event_name": name, "session_id": "s", "cwd": os.fspath(tmp_path), **fields}
        event |= {"transcript_path": os.fspath(tmp_path / "log"), "tool_use_id": "t"}
        done = plainhook("hook", "claude", *flags, stdin=json.dumps(event), env=env)
        assert done.returncode == 0, done.stderr
        reply = json.loads(done.stdout)
        return reply.pop("hookSpecificOutput", {}) | reply

    return fire


def test_the_hooks_of_the_last_release_still_run(settings, tmp_path):
    hook = {"type": "command", "command": f"{sys.executable} -E -P -m plainhook hook claude"}
    settings.write_text(json.dumps({"hooks": {name: [{"hooks": [hook]}] for name in RELEASED}}))
    before = settings.read_bytes()
    write = {"tool_name": "Write", "tool_input": {"file_path": "a.md", "content": f"a {DASH} b"}}
    event = json.dumps({"hook_event_name": "PreToolUse", **write}).encode()
    done = subprocess.run(
        hook["command"], shell=True, input=event, cwd=tmp_path, stdout=subprocess.PIPE
    )
    assert b'"a - b"' in done.stdout and settings.read_bytes() == before
    assert plainhook("doctor", cwd=tmp_path).returncode == 0


def test_the_sdk_gives_the_instruction_with_a_sessions_first_prompt(tmp_path):
    from plainhook.adapters.claude import hooks

    (matcher,) = hooks({"instruct": True}, root=tmp_path)["UserPromptSubmit"]
    events = [{"hook_event_name": "UserPromptSubmit", "session_id": name} for name in "aab"]
    replies = [asyncio.run(matcher.hooks[0](event)) for event in events]
    assert ["Write plain ASCII" in str(reply) for reply in replies] == [True, False, True]


def test_doctor_names_a_hook_that_runs_and_says_nothing(settings):
    hook = {"command": "true -m plainhook hook claude"}
    settings.write_text(json.dumps({"hooks": {"Stop": [{"hooks": [hook]}]}}))
    assert "the hook fails: it gave no answer" in plainhook("doctor").stdout


def test_an_older_entry_is_replaced_and_its_neighbour_kept(settings):
    entries = [{"command": "/old/python -m plainhook hook claude"}, {"command": "theirs"}]
    settings.write_text(json.dumps({"hooks": {"Stop": [{"hooks": entries}]}}))
    assert "/old/python" in plainhook("doctor").stdout
    plainhook("install", "claude")
    theirs, ours = json.loads(settings.read_text())["hooks"]["Stop"]
    assert theirs == {"hooks": entries[1:]} and "/old/" not in str(ours)
    assert plainhook("doctor").returncode == 0


@pytest.mark.parametrize(
    "data", [b"{oops", b"[]", b'{"hooks": {"Stop": 1}}', "{}".encode("utf-16")]
)
def test_settings_that_cannot_be_read_are_named_and_kept(settings, data):
    settings.write_bytes(data)
    done = plainhook("install", "claude")
    assert (done.returncode, done.stderr.count("\n"), settings.read_bytes()) == (2, 1, data)
    assert os.fspath(settings) in done.stderr


@pytest.mark.parametrize("stdin", ["", "{", "[]", "{}"])
def test_input_that_is_no_event_gets_one_line(stdin):
    done = plainhook("hook", "claude", stdin=stdin)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1)


def test_an_event_needs_only_the_fields_that_it_is_about():
    def answer(name, **fields):
        stdin = json.dumps({"hook_event_name": name, **fields})
        done = plainhook("hook", "claude", "--set=safety=true", "--set=usage=true", stdin=stdin)
        assert (done.returncode, done.stderr) == (0, "")
        return json.loads(done.stdout).get("hookSpecificOutput")

    write = {"tool_name": "Write", "tool_input": {"file_path": "a.md", "content": f"a {DASH} b"}}
    write["tool_input"] = answer("PreToolUse", **write)["updatedInput"]
    assert write["tool_input"]["content"] == "a - b"
    push = {"tool_name": "Bash", "tool_input": {"command": "git push --force"}}
    assert answer("PreToolUse", **push)["permissionDecision"] == "deny"
    assert "EM DASH" in answer("PostToolUse", **write, tool_response="ok")["additionalContext"]
    assert answer("Stop", session_id=None, cwd=5, tool_name=[]) is None


def test_an_event_that_needs_nothing_gets_an_empty_reply(fire):
    assert fire("PreToolUse", tool_name="Bash", tool_input={"command": f"echo {DASH}"}) == {}
    assert fire("SomethingNew") == {}


@pytest.mark.parametrize(
    ("tool", "response"),
    [
        ("WebFetch", lambda text: {"result": text, "url": DASH, "code": 200}),
        (
            "mcp__a__b",
            lambda text: [{"type": "image", "data": DASH}, {"type": "text", "text": text}],
        ),
        ("mcp__a__b", lambda text: text),
        ("Agent", lambda text: {"prompt": DASH, "content": [{"type": "text", "text": text}]}),
        ("Bash", lambda text: {"stdout": "", "stderr": text, "isImage": False}),
    ],
)
def test_a_result_keeps_its_shape(fire, tool, response):
    call = {"tool_name": tool, "tool_input": {"command": "x"}}
    reply = fire("PostToolUse", "--set=blind=true", **call, tool_response=response(f"a {DASH} b"))
    assert reply == {"hookEventName": "PostToolUse", "updatedToolOutput": response("a - b")}


def test_the_result_of_a_plugins_own_tool_is_not_handled_twice(fire):
    call = {"tool_name": "mcp__plainhook__ast_grep_replace", "tool_input": {}}
    assert fire("PostToolUse", **call, tool_response=DASH) == {}


def test_a_fence_is_remembered_from_one_piece_of_a_reply_to_the_next(fire):
    def show(index, delta):
        piece = {"message_id": "m", "index": index, "delta": delta, "final": index == 1}
        return fire("MessageDisplay", "--set=display=true", **piece).get("displayContent", delta)

    deltas = [f"{QUOTED}\n```\n", f"{QUOTED} {DASH}\n```\n{QUOTED}"]
    with ThreadPoolExecutor() as pool:  # Claude Code does not wait for one before the next.
        shown = list(pool.map(show, range(2), deltas))
    assert shown == ['"hi"\n```\n', f'{QUOTED} {DASH}\n```\n"hi"']


def test_a_plugin_that_prints_and_fails_is_reported_and_the_others_go_on(fire, tmp_path):
    source = """
        from plainhook import hookimpl
        print("noise")
        @hookimpl
        def tool_execute_before(event):
            raise RuntimeError("boom")
    """
    fake_distribution(tmp_path / "site", "noisy", source, "[plainhook]\nnoisy = noisy")
    call = {"tool_name": "Write", "tool_input": {"file_path": "a.md", "content": f"a {DASH} b"}}
    reply = fire("PreToolUse", **call, env={"PYTHONPATH": os.fspath(tmp_path / "site")})
    assert reply["updatedInput"] == {"file_path": "a.md", "content": "a - b"}
    assert "noisy" in reply["systemMessage"] and "permissionDecision" not in reply


def test_a_write_is_rewritten_although_its_notes_cannot_be_saved(fire, tmp_path):
    (tmp_path / "file").touch()
    call = {"tool_name": "Write", "tool_input": {"file_path": "a.md", "content": f"a {DASH} b"}}
    reply = fire(
        "PreToolUse",
        "--set=seen=false",
        **call,
        env={"XDG_STATE_HOME": os.fspath(tmp_path / "file")},
    )
    assert reply["updatedInput"]["content"] == "a - b" and "cannot" in reply["systemMessage"]


@pytest.mark.parametrize(
    "arguments",
    [
        ["hook", "claude", "--set", "nonsense"],
        ["hook", "claude", "--flag-of-a-later-version"],
        ["--set", "nonsense", "hook", "claude"],
        ["hook", "no-such-host"],
    ],
)
def test_a_bad_command_line_is_named_with_a_status_that_blocks_nothing(arguments):
    done = plainhook(*arguments, stdin='{"hook_event_name": "UserPromptSubmit"}')
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)


@pytest.mark.parametrize("name", ["UserPromptSubmit", "PostToolBatch", "Stop"])
def test_state_from_a_later_version_is_named_and_blocks_nothing(fire, tmp_path, name):
    with Host(root=tmp_path) as host:
        host.sessions.post("s", "waiting")
    (outbox,) = Store(tmp_path.resolve(), "any").path.parent.glob("*outbox.sqlite3")
    with closing(sqlite3.connect(outbox)) as database:
        database.execute("PRAGMA user_version = 999")
    reply = fire(name)
    assert list(reply) == ["systemMessage"] and "newer plainhook" in reply["systemMessage"]


@pytest.fixture
def heard(fire, tmp_path):
    """Fires an event, and returns what a plugin learns from it."""
    source = f"""
        import json
        from plainhook import hookimpl

        def note(value):
            with open({os.fspath(tmp_path / "heard")!r}, "a") as file:
                print(json.dumps(value), file=file)

        @hookimpl
        def context_shown(event):
            note(event.text)

        @hookimpl
        def tool_execute_after(event):
            note([event.tool, event.input, event.result.metadata])
    """
    fake_distribution(tmp_path / "site", "listener", source, "[plainhook]\nlistener = listener")

    def heard(name, **fields):
        (tmp_path / "heard").write_text("")
        reply = fire(name, env={"PYTHONPATH": os.fspath(tmp_path / "site")}, **fields)
        assert "systemMessage" not in reply
        return [json.loads(line) for line in (tmp_path / "heard").read_text().splitlines()]

    return heard


def test_plugins_learn_of_the_prompt_and_of_the_files_that_it_attaches(heard, tmp_path):
    (tmp_path / "my notes.md").write_bytes(f"\ufeffa {DASH} b\r\n".encode())
    (tmp_path / "lines.txt").write_text("1\n2\n3\n4\n")
    (tmp_path / "example.org").write_text("not attached")
    os.mkfifo(tmp_path / "pipe")
    prompt = 'See @"my notes.md", @lines.txt#L2-3. me@example.org @types/node @pipe @. @~nobody!/x'
    assert heard("UserPromptSubmit", prompt=prompt) == [prompt, f"a {DASH} b\n", "2\n3\n"]


def test_plugins_learn_whether_a_command_succeeded(heard):
    def metadata(**response):
        call = {"tool_name": "Bash", "tool_input": {"command": "ls"}}
        ((tool, given, metadata),) = heard("PostToolUse", **call, tool_response=response)
        assert (tool, given["command"]) == ("shell", "ls")
        return metadata

    assert metadata(stdout="a", interrupted=False) == {"exit": 0}
    assert metadata(stdout="", returnCodeInterpretation="No matches found") == {"exit": 1}
    assert metadata(stdout="", backgroundTaskId="b1") == {}

"""The terminal UI in real OpenCode, under tmux. A start is slow, so each test is a long story."""

import contextlib
import json
import re

import pytest

from support import python_with
from support.rig import both_versions, on_v1, wait_for
from support.rig.programs import unavailable
from support.rig.terminal import PATIENCE, Terminal, configure

DASH = "\N{EM DASH}"
OPTIONS = dict.fromkeys(["buddy", "sched", "tasks", "usage"], True)
NOTIFY = dict.fromkeys(["notifyIdle", "notifyPermission", "notifyQuestion", "notifyError"], True)
QUESTION = {"question": "Which?", "header": "H", "options": [{"label": "A", "description": "a"}]}
LONG = "x" * 80
ROBOT, SNAIL = "d===b", "`--'_>"


@pytest.fixture
def terminal():
    """Opens terminals. Name it after `opencode`, so that they close before their sandbox."""
    with contextlib.ExitStack() as cleanup:

        def start(rig, *, service=False):
            configure(rig)
            if service:
                if not rig.network.isolated:
                    unavailable("OpenCode's service has a fixed port, so it needs its own network")
                cleanup.callback(rig.sandbox.run, [rig.binary, "service", "stop"])
            flags = ["--standalone"] if rig.version == 2 and not service else []
            return cleanup.enter_context(Terminal(rig, *flags))

        yield start


def prompt_rows(screen):
    """The rows of the prompt's placeholder and of the model's name."""
    rows = screen.splitlines()
    return [at for at, row in enumerate(rows) if "Ask anything" in row or "m mock" in row]


def try_the_buddy_and_each_command(screen):
    """Leaves a snail that has been petted once, and returns how it is introduced."""
    screen.shows("The agent can now schedule prompts")
    screen.slash("oc-buddy-switch", "Choose a buddy")
    screen.shows("Axolotl")
    screen.type("robot")
    screen.until(lambda shown: "Axolotl" not in shown and "Robot" in shown)
    screen.press("Enter")
    screen.shows(ROBOT, " robot.")  # It may have hatched as one, so wait for the answer too.
    screen.slash("buddy-cycle", "Next buddy")
    wide = screen.shows(SNAIL, " snail.")
    screen.slash("buddy", "Pet your buddy")
    screen.shows("petted once")

    screen.resize(99)
    narrow = screen.until(lambda shown: SNAIL not in shown and len(prompt_rows(shown)) == 2)
    assert prompt_rows(narrow) == prompt_rows(wide)
    screen.resize(100)
    screen.shows(SNAIL)

    for name, title, answer in [
        ("oc-tasks", "Background tasks", "No background tasks."),
        ("oc-usage", "Usage today", "$0.0000 in 0 model steps"),
        ("plainhook", "Status of plainhook", "On: punctuation, frames"),
        ("oc-schedules", "Schedules", "No schedules."),
    ]:
        screen.slash(name, title)
        screen.shows(answer)
    return re.search(r"Meet (\w+ the \w+ snail)", wide)[1]


@both_versions
def test_a_session_with_the_buddy_and_notifications_and_then_a_restart(opencode, terminal):
    turns = [
        {"tools": [("shell", {"command": f"echo {DASH}{DASH} {LONG}", "description": "Echo"})]},
        {"tools": [("question", {"questions": [QUESTION]})]},
        {"tools": [("write", {"path": "a.md", "content": f"a {DASH} b"})]},
        {"text": f"Fine {DASH} so {DASH} far {DASH} yes"},
        {"status": 400, "error": "no such luck"},
    ]
    asking = {"permissions": [{"action": "shell", "resource": "*", "effect": "ask"}]}
    rig = opencode(turns, options=OPTIONS | NOTIFY, config=asking)
    screen = terminal(rig)
    buddy = try_the_buddy_and_each_command(screen)
    assert not rig.requests and not rig.title_requests

    screen.type("word " * 13 + "end")  # It makes way for a line that would reach it.
    screen.until(lambda shown: "end" in shown and SNAIL not in shown)
    if rig.version == 1:  # A toast that is up as its session opens stays beneath the transcript.
        screen.until(lambda shown: "No schedules." not in shown)
    screen.lose_focus()
    screen.press("Enter")
    request = screen.shows("Permission required", "may we?").partition("Permission required")[2]
    assert LONG in request and SNAIL not in request
    screen.press("Enter")
    screen.shows("Which?", "your call")
    screen.press("Enter")
    screen.shows("all done!")
    screen.say("once more")
    screen.shows("oh no")

    wait_for(lambda: len(screen.notifications()) >= 4, PATIENCE)
    assert [told.rpartition("The agent ")[2] for told in screen.notifications()] == [
        "needs your permission",
        "has a question",
        "has finished",
        "stopped with an error",
    ]
    assert "The agent can now" not in json.dumps(rig.requests)
    screen.slash("plainhook", "Status of plainhook")
    assert "1 in files, 0 in results, 3 in replies" in screen.shows(" in replies")
    screen.close()

    screen = terminal(rig)
    screen.shows(SNAIL)
    screen.slash("oc-buddy", "Pet your buddy")
    screen.shows(buddy, "petted 2 times")


def test_with_the_background_service_only_this_projects_sessions_notify(opencode, terminal):
    turns = [{"status": 400, "error": "elsewhere"}, {"text": "Here."}]
    rig = opencode(turns, options=OPTIONS | NOTIFY, plugin=None)
    settings = [f"--set={key}=true" for key in OPTIONS | NOTIFY]
    rig.sandbox.plainhook("install", "opencode", *settings, cwd=rig.home)
    screen = terminal(rig, service=True)
    buddy = try_the_buddy_and_each_command(screen)
    screen.lose_focus()

    (other := rig.root / "other").mkdir()
    rig.sandbox.run([rig.binary, "run", "go"], cwd=other)
    assert len(rig.requests) == 1
    screen.say("and here")
    screen.shows("all done!")
    told = wait_for(screen.notifications, PATIENCE)
    assert [each.rpartition("The agent ")[2] for each in told] == ["has finished"]
    screen.close()

    screen = terminal(rig, service=True)
    screen.shows(SNAIL)
    screen.slash("oc-buddy", "Pet your buddy")
    screen.shows(buddy, "petted 2 times")


def test_faults_are_toasts_and_a_strangers_plugin_can_draw(opencode, terminal, tmp_path):
    source = """
        import logging
        from plainhook import Sprite, View, hookimpl

        @hookimpl
        def register_views():
            return [View("wobble", "A shaky view", lambda: 1 / 0)]

        @hookimpl
        def terminal_sprite():
            return Sprite({"idle": ["[awake]"], "sleep": ["[asleep]"]}, sleep_seconds=1)

        @hookimpl
        def session_idle(event):
            logging.getLogger("plainhook").warning("Mind the gap.")
    """
    python = python_with(tmp_path, "stranger", source, "[plainhook]\nstranger = stranger")
    rig = opencode(options={"emoji": False}, python=python)
    screen = terminal(rig)

    screen.shows("plainhook is off: unknown option 'emoji'")
    screen.say("hello")
    wait_for(lambda: rig.requests, PATIENCE)
    assert "plainhook is off" not in json.dumps(rig.requests)

    rig.config["plugins"][-1]["options"] = {}
    rig.save_config()
    screen.shows("[asleep]")
    screen.slash("wobble", "A shaky view")
    screen.shows("A shaky view failed", "division by")
    screen.lose_focus()
    screen.say("again")
    screen.shows("Mind the gap.")
    assert not screen.notifications()


@on_v1
def test_commands_answer_with_no_worker_and_a_sprite_that_cannot_load(opencode, terminal):
    rig = opencode()
    (rig.plugin / "tui/sprite.js").write_text("import 'what this OpenCode lacks'")
    rig.launch_with("/gone/python")
    screen = terminal(rig)

    screen.shows("its worker did not start", "doctor")
    screen.slash("plainhook", "Status of plainhook")

    screen.until(lambda shown: "its worker did not start" in shown and "doctor" not in shown)
    assert not rig.requests


@on_v1
def test_bad_options_are_a_toast_on_v1_too(opencode, terminal):
    rig = opencode(options={"emoji": False})
    screen = terminal(rig)

    screen.shows("plainhook is off: unknown option 'emoji'")
    screen.say("hello")
    wait_for(lambda: rig.requests, PATIENCE)
    assert "plainhook is off" not in json.dumps(rig.requests)


@both_versions
def test_the_question_for_a_plan_names_every_file_and_shows_its_diff(opencode, terminal):
    def apply(request):
        plan = re.search(r"planId: (\w+)", request["messages"][-1]["content"])[1]
        return {"tools": [("ast_grep_apply", {"planId": plan})]}

    rename = {"language": "python", "operations": [{"pattern": "f($A)", "replacement": "g($A)"}]}
    turns = [{"tools": [("ast_grep_replace", rename)]}, apply, {"text": "Renamed."}]
    asking = {"permissions": [{"action": "edit", "resource": "*", "effect": "ask"}]}
    files = {"a.py": "f(1)\n", "b.py": "f(2)\n"}
    rig = opencode(turns, options={"ast": True}, config=asking, files=files)
    screen = terminal(rig)
    screen.shows("Ask anything", "mock")
    screen.say("rename it")

    question = screen.shows("Permission required", "2 files change").partition("Permission req")[2]
    assert "a.py, b.py" in question and "g(1)" in question
    screen.press("Enter")
    screen.shows("Renamed.")
    assert (rig.project / "b.py").read_text() == "g(2)\n"

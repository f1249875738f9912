"""The safety check in real OpenCode, on a real repository with uncommitted work."""

import pytest

from support.rig import both_versions

RESET = {"tools": [("shell", {"command": "git reset --hard"})]}
COMMIT = (
    "git init -q && git add . && git -c user.name=a -c user.email=a@example.com commit -qm one"
    " && echo uncommitted > a.txt"
)


@pytest.fixture
def at_work(shared_opencode):
    def start(turns, **keywords):
        rig = shared_opencode(turns, files={"a.txt": "committed\n"}, **keywords)
        assert rig.sandbox.run(["sh", "-c", COMMIT]).returncode == 0
        return rig

    return start


def work(rig):
    return (rig.project / "a.txt").read_text().strip()


@both_versions
def test_a_hard_reset_is_refused_and_the_turn_goes_on(at_work):
    hidden = {"command": "touch ran; sh -c 'git checkout .'", "background": True}
    task = {"command": "git reset --hard", "description": "undo"}
    turns = [
        RESET,
        {"tools": [("shell", hidden), ("task_run", task)]},
        {"tools": [("shell", {"command": "git status --short"})]},
        {"text": "I left it."},
    ]
    rig = at_work(turns, options={"safety": True, "tasks": True})

    assert rig.reply(rig.say()) == "I left it."

    reset, checkout, in_task, status = rig.tool_results()
    assert "hard-reset" in reset
    assert "git stash push" in reset
    assert "discard-all-worktree" in checkout
    assert "hard-reset" in in_task
    assert status == " M a.txt\n"
    assert work(rig) == "uncommitted"


def test_without_the_check_the_work_is_lost(at_work):
    rig = at_work([RESET])
    rig.say()
    assert work(rig) == "committed"


def test_no_command_runs_while_the_options_are_bad(at_work):
    turns = [RESET, {"tools": [("read", {"path": "a.txt"})]}]
    rig = at_work(turns, options={"safety": {"customPatterns": [{"name": "x", "pattern": "("}]}})

    rig.say()

    refusal, read = rig.tool_results()
    assert "safety check is down" in refusal
    assert "customPatterns" in refusal
    assert "uncommitted" in read


@both_versions
def test_no_command_runs_while_the_worker_cannot_start(at_work):
    rig = at_work([], options={"safety": True})
    rig.say()
    rig.unload()
    rig.launch_with("/gone/python")
    rig.turns.append(RESET)

    rig.say()

    assert "safety check is down" in rig.tool_results()[0]
    assert work(rig) == "uncommitted"

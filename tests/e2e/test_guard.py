"""Quality gates in real OpenCode, with the real ruff."""

import os
import sysconfig

import psutil

from support.rig import both_versions, wait_for

PATH = {"PATH": sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]}
PROJECT = {
    "ruff.toml": "",
    "app.py": "def one():\n    return 1\n",
    "test_app.py": "from app import one\n\n\ndef test_one():\n    assert one() == 1\n",
}


def edit(path, old, new):
    return {"tools": [("edit", {"path": path, "oldString": old, "newString": new})]}


def said(request):
    return [message["content"] for message in request["messages"] if message["role"] == "user"]


def test_the_model_hears_of_a_failed_gate_mends_it_and_run_waits_for_that(opencode):
    turns = [
        edit("app.py", "def two", "def three"),
        edit("test_app.py", "    assert one() == 1\n", "    one()\n"),
        edit("app.py", "return 1", "return unknown"),
        {"text": "Done."},
        edit("app.py", "return unknown", "return 3 - 2"),
        {"text": "Mended."},
    ]
    rig = opencode(turns, options={"guard": {"auto": True}}, files=PROJECT, env=PATH)

    done = rig.run()

    assert (done.returncode, done.stdout.split()) == (0, ["Done.", "Mended."])
    missed, cheated, *_ = rig.tool_results()
    assert "Could not find oldString" in missed
    assert "[edit recovery hint]" in missed
    assert "removes 1 assertion from test_app.py" in cheated
    assert (rig.project / "test_app.py").read_text() == PROJECT["test_app.py"]
    assert [len(said(request)) for request in rig.requests] == [1, 1, 1, 1, 2, 2]
    report = said(rig.requests[-1])[1]
    assert report.startswith('[guard "ruff" failed (exit 1)]')
    assert "F821" in report
    assert "3 - 2" in (rig.project / "app.py").read_text()


@both_versions
def test_a_gate_that_patches_never_satisfy_sends_the_model_back_three_times(shared_opencode):
    def attempt(number):
        text = f"*** Begin Patch\n*** Add File: f{number}.txt\n+x\n*** End Patch"
        return [{"tools": [("patch", {"patchText": text})]}, {"text": "There."}]

    run = r'printf "$GUARD_TOOL \342\200\224 $GUARD_FILE $MY_TOKEN\n"; false'
    hook = {"name": "never", "tools": ["edit", "write"], "run": run}
    turns = [turn for number in range(6) for turn in attempt(number)]
    options = {"guard": {"hooks": [hook]}}
    rig = shared_opencode(turns, options=options, model="gpt-5")

    log = rig.home / ".local/state/plainhook/opencode.log"
    earlier = len(log.read_text()) if log.exists() else 0
    assert rig.env["MY_TOKEN"]

    rig.say()
    wait_for(lambda: "maxRounds is reached" in log.read_text()[earlier:])

    reports = said(rig.requests[-1])[1:]
    assert (len(reports), len(rig.requests)) == (3, 8)
    assert reports[0].splitlines()[1] == "patch \u2014 f0.txt"


@both_versions
def test_the_users_abort_ends_a_running_gate_and_wakes_nothing(shared_opencode):
    hook = {"name": "slow", "tools": ["write"], "run": "touch started; sleep 200; false"}
    turns = [{"tools": [("write", {"path": "a.txt", "content": "a"})]}]
    rig = shared_opencode(turns, options={"guard": {"hooks": [hook | {"timeoutMs": 300_000}]}})
    session = rig.say(wait=False)
    wait_for((rig.project / "started").exists)
    server = psutil.Process(rig.server.pid)
    (gate,) = wait_for(lambda: [p for p in server.children(True) if p.name() == "sleep"])

    rig.interrupt(session)

    wait_for(lambda: not gate.is_running() or gate.status() == psutil.STATUS_ZOMBIE)
    rig.settle(session)
    assert len(rig.requests) == 2

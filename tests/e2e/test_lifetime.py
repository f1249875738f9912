"""How the plugin is found, how its worker ends, and how faults reach the user."""

import json
import sys
import sysconfig

import psutil
import pytest

from support import python_with
from support.rig import both_versions, call, wait_for
from support.rig.model import billed

DASH = "\N{EM DASH}"


def write(name):
    return {"tools": [("write", {"path": name, "content": f"a {DASH} b"})]}


def workers(rig):
    children = psutil.Process(rig.server.pid).children(recursive=True)
    return [child for child in children if alive(child) and "plainhook" in child.cmdline()[-1]]


def alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


# test_v1.py has V1 find an install for the user.
@pytest.mark.parametrize(("version", "flags"), [(2, []), (2, ["--project"]), (1, ["--project"])])
def test_opencode_finds_the_plugin_with_no_config(opencode, flags):
    rig = opencode(
        [write("a.md"), {"tools": [("shell", {"command": "echo \u732b!"})]}], plugin=None
    )
    rig.sandbox.env["PATH"] += f":{sysconfig.get_path('scripts')}"
    install = [sys.executable, "-m", "plainhook", "install", "opencode", *flags]
    assert rig.sandbox.run([*install, "--set", "stripNonLatin=true"]).returncode == 0

    rig.run()

    assert (rig.project / "a.md").read_text() == "a - b"
    assert rig.tool_results()[-1].startswith("!\n")


@both_versions
def test_a_worker_is_replaced_when_killed_or_reloaded_and_never_outlives_opencode(opencode):
    rig = opencode([write("a.md"), {}, write("b.md"), {}, write("c.md")]).serve()
    session = rig.say()
    (first,) = workers(rig)

    first.kill()
    rig.say(session=session)
    assert (rig.project / "b.md").read_text() == "a - b"
    (second,) = workers(rig)

    rig.reload({"punctuation": False})
    wait_for(lambda: not alive(second) and (rig.version == 1 or workers(rig)))  # V1 loads on use.
    rig.say(session=session)
    assert (rig.project / "c.md").read_text("utf-8") == f"a {DASH} b"
    (third,) = workers(rig)

    rig.server.kill()
    wait_for(lambda: not alive(third))


@pytest.mark.parametrize(
    ("options", "python", "fault"),
    [
        ({"emoji": False}, sys.executable, "the nearest is 'emojis'"),
        ({}, "/gone/python", "/gone/python cannot be run"),
    ],
    ids=["options", "interpreter"],
)
@both_versions
def test_a_fault_at_start_is_told_once_and_the_turn_goes_on(
    shared_opencode, options, python, fault
):
    rig = shared_opencode([write("a.md")], options=options)
    rig.launch_with(python)

    session = rig.say()
    rig.say(session=session)

    assert (rig.project / "a.md").read_text("utf-8") == f"a {DASH} b"
    assert fault in json.dumps(rig.requests[0])
    assert json.dumps(rig.requests[-1]).count(fault) == 1
    if rig.version == 2:  # It shows the user a message's description.
        shown = [m["description"] for m in rig.stored(session) if "description" in m]
        assert [fault in each for each in shown] == [True]
    doctor = rig.sandbox.run([sys.executable, "-m", "plainhook", "doctor"])
    assert doctor.returncode == 1
    assert fault in doctor.stdout


@both_versions
def test_a_plugin_can_tell_the_user_as_it_starts_and_the_end_of_a_run_loses_nothing(
    opencode, tmp_path
):
    source = """
        class Polite:
            def __init__(self, context):
                context.agent_host.tell("Hello there.")
                context.on_close((context.root / "closed").touch)
    """
    python = python_with(tmp_path, "polite", source, "[plainhook]\npolite = polite:Polite")
    rig = opencode([call("read", path=".")], options={"usage": True}, python=python)

    assert rig.run("go", "--title", "named").returncode == 0

    assert json.dumps(rig.requests[-1]).count("Hello there.") == 1
    assert (len(rig.requests), rig.title_requests) == (2, [])
    models = json.loads(rig.sandbox.plainhook("usage", "--json"))["models"]
    assert models == {"mock/m": billed(2, steps=2)}
    wait_for((rig.project / "closed").exists)
    assert "restarted" not in (rig.sandbox.home / ".local/state/plainhook/opencode.log").read_text()

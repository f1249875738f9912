"""A hook's process stays to answer its agent's next hooks, and is never in the way."""

import json
import os
import subprocess
import sys

import psutil
import pytest

from support import fake_distribution
from support.rig.waiting import wait_for

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux has a standby")

PLUGIN = """
    import os, pathlib, subprocess
    from plainhook import Refused, hookimpl

    @hookimpl
    def tool_execute_before(event):
        if event.tool == "slow":
            child = subprocess.Popen(["sleep", "60"])
            pathlib.Path("child").write_text(str(child.pid))
            child.wait()
        raise Refused(str(os.getpid()))
"""
# Stands for an agent: for each line it runs a hook through a shell, and prints the reply.
AGENT = """
import subprocess, sys
for line in sys.stdin:
    hook = f"{sys.executable} -P -m plainhook hook claude; exit 0"
    done = subprocess.run(hook, shell=True, input=line, text=True, stdout=subprocess.PIPE)
    print(done.stdout.strip() or "{}", flush=True)
"""


def is_alive(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_the_standby_follows_options_and_code_and_ends_with_its_hook_or_agent(tmp_path):
    site = tmp_path / "site"
    fake_distribution(site, "teller", PLUGIN, "[plainhook]\nteller = teller")
    agent = subprocess.Popen(
        [sys.executable, "-c", AGENT],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": os.fspath(site), "PYTHONDONTWRITEBYTECODE": "1"},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    )

    def send(tool="any"):
        event = {"hook_event_name": "PreToolUse", "tool_name": tool}
        print(json.dumps(event), file=agent.stdin, flush=True)

    def reply():
        return json.loads(agent.stdout.readline()).get("hookSpecificOutput", {})

    def answering_process():
        send()
        return int(reply()["permissionDecisionReason"])

    with agent:
        first, standby = answering_process(), answering_process()
        assert first != standby == answering_process()

        (tmp_path / "plainhook.toml").write_text("not TOML")
        send()
        assert reply() == {}
        (tmp_path / "plainhook.toml").unlink()
        assert answering_process() == standby

        (site / "teller.py").write_text((site / "teller.py").read_text() + "\n")
        assert answering_process() != standby
        wait_for(lambda: not is_alive(standby))

        send("slow")
        child = int(wait_for(lambda: "".join(f.read_text() for f in tmp_path.glob("child"))))
        *_, hook = psutil.Process(agent.pid).children(recursive=True)
        hook.kill()
        assert reply() == {}
        wait_for(lambda: not is_alive(child))

        _, last = answering_process(), answering_process()
        assert is_alive(last)
    wait_for(lambda: not is_alive(last))

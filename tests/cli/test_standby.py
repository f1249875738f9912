"""A hook's process stays to answer its agent's next hooks, and is never in the way."""

import json
import os
import shutil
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

    VERSION = "first"

    @hookimpl
    def tool_execute_before(event):
        if event.tool == "slow":  # As a gate runs: through a shell, in a session of its own.
            subprocess.run("sleep 60 & echo $! > child; wait", shell=True, start_new_session=True)
        if event.tool == "upgrade":
            file = pathlib.Path(__file__)
            file.write_text(file.read_text().replace(VERSION, "second"))
        answers = {
            "version": VERSION,
            "effort": os.environ.get("CLAUDE_EFFORT", "none"),
            "files": repr(os.listdir()),
        }
        raise Refused(answers.get(event.tool, str(os.getpid())))
"""
# Stands for an agent: for each line it runs a hook through a shell, and prints the reply.
AGENT = """
import json, subprocess, sys
for line in sys.stdin:
    event = json.loads(line)
    hook = f"{event['variables']} {sys.executable} -P -m plainhook hook claude; exit 0"
    argv = [*event["shell"], hook]
    done = subprocess.run(argv, cwd=event["cwd"], input=line, text=True, stdout=subprocess.PIPE)
    print(done.stdout.strip() or "{}", flush=True)
"""


class Agent:
    def __init__(self, process, project, plugin_file):
        self.process, self.project, self.plugin_file = process, project, plugin_file
        self.shell = ["sh", "-c"]

    def send(self, tool, variables=""):
        event = {"hook_event_name": "PreToolUse", "tool_name": tool, "variables": variables}
        event |= {"cwd": os.fspath(self.project), "shell": self.shell}
        print(json.dumps(event), file=self.process.stdin, flush=True)

    def reply(self):
        reply = json.loads(self.process.stdout.readline()).get("hookSpecificOutput", {})
        return reply.get("permissionDecisionReason")

    def ask(self, tool, variables=""):
        self.send(tool, variables)
        return self.reply()

    def answering_process(self):
        return int(self.ask("any"))


@pytest.fixture
def agent(tmp_path):
    site, project = tmp_path / "site", tmp_path / "project"
    project.mkdir()
    fake_distribution(site, "teller", PLUGIN, "[plainhook]\nteller = teller")
    with subprocess.Popen(
        [sys.executable, "-c", AGENT],
        env=os.environ | {"PYTHONPATH": os.fspath(site), "PYTHONDONTWRITEBYTECODE": "1"},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    ) as process:
        yield Agent(process, project, site / "teller.py")


def is_alive(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_the_standby_follows_options_and_code(agent):
    first, standby = agent.answering_process(), agent.answering_process()
    assert first != standby == agent.answering_process()

    (agent.project / "plainhook.toml").write_text("not TOML")
    assert agent.ask("any") is None
    (agent.project / "plainhook.toml").unlink()
    assert agent.answering_process() == standby

    agent.plugin_file.write_text(agent.plugin_file.read_text() + "\n")
    assert agent.answering_process() != standby
    wait_for(lambda: not is_alive(standby))


def test_hooks_that_come_through_copilots_shell_share_a_standby(agent):
    agent.shell = ["bash", "--norc", "--noprofile", "-c"]
    agent.answering_process()
    assert agent.answering_process() == agent.answering_process()


def test_a_plugin_that_changes_during_the_first_hook_is_loaded_again(agent):
    agent.ask("upgrade")
    assert agent.ask("version") == "second"


def test_a_project_that_is_deleted_and_made_again_is_the_working_directory(agent):
    assert agent.ask("files") == "[]"
    shutil.rmtree(agent.project)
    (agent.project / "new").mkdir(parents=True)
    assert agent.ask("files") == "['new']"


def test_plugins_see_the_variables_of_each_hook(agent):
    assert agent.ask("effort", "CLAUDE_EFFORT=low") == "low"
    standby = agent.answering_process()
    assert agent.ask("effort") == "none"
    assert agent.ask("effort", "CLAUDE_EFFORT=low") == "low"
    assert agent.answering_process() == standby
    assert agent.ask("effort", "CLAUDE_EFFORT=high") == "high"


def test_what_the_standby_has_started_ends_with_an_interrupted_hook(agent):
    agent.answering_process()
    agent.send("slow")
    child = int(wait_for(lambda: "".join(f.read_text() for f in agent.project.glob("child"))))
    *_, hook = psutil.Process(agent.process.pid).children(recursive=True)
    hook.kill()
    wait_for(lambda: not is_alive(child), timeout=30)  # Less than it sleeps.
    assert agent.reply() is None


def test_the_standby_ends_with_its_agent_even_before_that_is_waited_for(agent):
    _, standby = agent.answering_process(), agent.answering_process()
    assert is_alive(standby)
    agent.process.stdin.close()
    wait_for(lambda: not is_alive(standby))

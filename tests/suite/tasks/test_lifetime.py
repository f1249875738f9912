"""Real processes: nothing is left running, and nothing is lost, whoever dies."""

import asyncio
import json
import os
import subprocess
import sys
import tempfile

import psutil
import pytest

from plainhook import AgentHost, Store
from support.rig import require, wait_for

TREE = """
(trap '' TERM; echo > deaf; sleep 600) &
(setsid sh -c 'echo > daemon; exec sleep 600' > /dev/null 2>&1 &)
until [ -e deaf -a -e daemon ]; do sleep 0.05; done
echo ready; sleep 600
"""
DOOMED_HOST = """
import asyncio, json, sys
from plainhook import Host
host = Host({"tasks": json.loads(sys.argv[2])}, root=sys.argv[1])
call = host.call_tool("task_run", {"command": sys.argv[3], "description": "x"}, session_id="s1")
print(asyncio.run(call).metadata["id"], flush=True)
sys.stdin.read()
"""


def start_and_die(root, options, command):
    argv = [sys.executable, "-c", DOOMED_HOST, root, json.dumps(options), command]
    with subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as host:
        task = host.stdout.readline().strip()
        host.kill()
    return task


def test_killing_ends_the_whole_tree_and_needs_no_notice(session, survivors):
    require("setsid")
    session.printed(task := session.run(TREE), "ready")
    assert len(survivors()) >= 3

    assert session.call("kill", id=task).text == f"{task} [killed] a job"

    assert not survivors()
    session.host.dispatch("experimental.idle", {"sessionID": "s1"})
    assert session.host.sessions.collect("s1", idle=True) == []
    assert "already ended" in session.call("kill", id=task).text


def test_what_a_command_leaves_running_is_named_and_can_be_killed(session, survivors):
    task = session.run("sleep 600 &")

    assert "[exited 0] a job (processes that it started still run)" in session.notice()
    assert survivors()
    assert session.call("kill", id=task).text == f"{task} [exited 0] a job"
    assert not survivors()


def test_50_tasks_at_once_leave_no_orphan(session, make_session, survivors):
    async def start_all():
        arguments = {"command": "(sleep 600 &); exec sleep 600", "description": "x"}
        calls = [session.host.call_tool("task_run", arguments, session_id="s1") for _ in range(50)]
        return await asyncio.gather(*calls)

    before = set(psutil.Process().children())
    assert len({result.metadata["id"] for result in asyncio.run(start_all())}) == 50
    wait_for(lambda: len(survivors()) == 100)
    keepers = set(psutil.Process().children()) - before
    assert len(keepers) == 50

    session.host.close()

    assert not psutil.wait_procs(keepers, timeout=120)[1]
    assert not survivors()
    later = make_session()
    later.event("execution.started")
    assert later.call("status").text.count("[killed] x (the agent host closed)") == 50
    assert len(later.host.sessions.collect("s1", idle=True)) == 50


def test_closing_tells_the_user_and_the_session_of_each_task_that_it_kills(
    session, make_session, caplog
):
    session.run("sleep 600 &", description="a daemon")
    session.notice()
    session.printed(task := session.run("echo halfway; sleep 600"), "halfway")
    caplog.clear()

    session.host.close()

    daemon, unfinished = caplog.messages
    killed = f"{task} [killed] a job (the agent host closed)"
    assert daemon.endswith("left running was killed, as the agent host closed.")
    assert unfinished == f"A background task did not finish: {killed}"
    later = make_session()
    assert not later.host.sessions.waiting(f"task-end:{task}").wakes
    assert later.notice() == f"[background task ended] {killed}\nThe end of its output:\nhalfway"


def test_a_killed_host_takes_its_tasks_along_and_an_idle_one_says_so(session, tmp_path, survivors):
    start_and_die(tmp_path, True, "sleep 600")

    assert "[killed] x (the process that started it has ended)" in session.notice()
    assert not survivors()


def test_a_task_that_outlives_its_host_has_a_capped_log_and_one_notice(make_session, tmp_path):
    command = "until [ -e go ]; do sleep 0.05; done; yes a line | head -c 35000000; echo last"
    task = start_and_die(tmp_path, {"killOnExit": False}, command)
    folder = Store(tmp_path, "tasks").folder / task

    (tmp_path / "go").touch()
    wait_for((folder / "outcome.json").exists)

    assert 1 << 20 < sum(file.stat().st_size for file in folder.iterdir()) <= 10 << 20
    for _ in range(2):
        later = make_session()
        later.event("execution.started")
    notice = later.notice(idle=False)
    assert "[exited 0]" in notice
    assert notice.endswith("last")


def test_closing_spares_other_hosts_tasks_and_those_that_are_to_stay(make_session, survivors):
    owner, leaver, bystander = make_session(), make_session(killOnExit=False), make_session()
    owner.run("sleep 600")
    left = leaver.run("sleep 600")
    leaver.host.close()
    bystander.event("execution.started")

    bystander.host.close()

    assert owner.call("status").text.count("[running]") == 2
    assert owner.call("kill", id=left).metadata["status"] == "killed"


def test_a_task_whose_keeper_dies_is_ended_and_reported(session, survivors):
    session.run("exec sleep 600")
    (command,) = wait_for(survivors)

    command.parent().kill()

    assert "[killed] a job (lost in a crash or a restart)" in session.notice()
    wait_for(lambda: not survivors())


def test_a_project_stays_loaded_only_while_a_task_is_live(session):
    wishes = []

    class Unloading(AgentHost):
        def keep_loaded(self, wanted, reason=""):
            wishes.append(wanted)

    session.host.agent_host = Unloading()
    first, second = session.run("sleep 600"), session.run("sleep 600")
    session.call("kill", id=first)
    session.host.dispatch("experimental.idle", {"sessionID": "s1"})
    assert set(wishes) == {True}

    session.call("kill", id=second)
    wait_for(lambda: wishes[-1] is False)


def test_a_command_hook_loads_nothing_heavy_and_adopts_nothing(make_session, tmp_path):
    start_and_die(tmp_path, True, "true")
    source = """if True:
        import sys
        from plainhook import AgentHost, Host
        with Host({"tasks": True}, agent_host=AgentHost(lasting=False)) as host:
            host.dispatch("event", {"type": "session.execution.started", "data": {}})
        print({"asyncio", "psutil", "sqlite3"} & sys.modules.keys())"""

    done = subprocess.run([sys.executable, "-c", source], cwd=tmp_path, capture_output=True)

    assert done.stdout == b"set()\n", done.stderr


@pytest.fixture
def tmux(monkeypatch):
    """Runs commands on a tmux server of the test's own, which the environment names."""
    with tempfile.TemporaryDirectory() as folder:  # A socket's path has to be short.
        argv = [require("tmux"), "-S", f"{folder}/socket", "-f", os.devnull]

        def run(*arguments):
            return subprocess.check_output([*argv, *arguments], text=True).strip()

        monkeypatch.delenv("TMUX", raising=False)
        pane = run("new-session", "-dP", "-F", "#{pane_id}", "-s", "main", "sleep 600")
        monkeypatch.setenv("TMUX", f"{folder}/socket,0,0")
        monkeypatch.setenv("TMUX_PANE", pane)
        yield run
        run("kill-server")


def test_a_tmux_pane_shows_the_output_while_the_task_runs(tmux, make_session):
    def panes(target):
        return tmux("list-panes", "-t", target, "-F", "#{pane_id}").split()

    tmux("new-session", "-d", "-s", "logs", "sleep 600")
    for target, options in (("main:", {}), ("logs:", {"tmuxTarget": "logs:"})):
        session = make_session(tmux=True, **options)
        task = session.run("echo from the task; sleep 600")

        _, pane = panes(target)
        wait_for(lambda: "from the task" in tmux("capture-pane", "-pt", pane))  # noqa: B023
        session.call("kill", id=task)
        assert len(panes(target)) == 1


def test_a_task_runs_without_its_pane_and_says_why(tmux, make_session, monkeypatch):
    arguments = {"command": "true", "description": "x"}
    astray = make_session(tmux=True, tmuxTarget="nowhere:").call("run", **arguments)
    monkeypatch.delenv("TMUX")
    outside = make_session(tmux=True).call("run", **arguments)

    assert not (astray.is_error or outside.is_error)
    assert "No tmux pane was opened: can't find" in astray.text
    assert "not running in tmux" in outside.text

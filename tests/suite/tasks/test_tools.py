"""What the model can do with tasks, and what it is told."""

import asyncio
import subprocess
import sys
import time

import pytest
from pydantic_ai import Agent
from pydantic_ai.messages import ModelResponse, TextPart, ToolCallPart
from pydantic_ai.models.function import FunctionModel

from plainhook import AgentHost, Store
from plainhook.adapters.pydantic_ai import Plainhook
from plainhook_suite.tasks import watcher
from support import plainhook
from support.rig import require, wait_for

AFTER_GO = "until [ -e go ]; do sleep 0.05; done"


def log_of(root, task):
    return Store(root, "tasks").folder / task / "output.log"


def test_a_task_runs_in_the_background_and_its_end_is_posted(session, tmp_path):
    started = session.call("run", command=f"{AFTER_GO}; seq 30; exit 3 # done", description="count")
    task = started.metadata["id"]
    assert task in started.text
    assert session.call("status", id=task).text == f"{task} [running] count"

    (tmp_path / "go").touch()

    heading, _, *lines = session.notice().splitlines()
    assert heading == f"[background task ended] {task} [exited 3] count"
    assert lines == [str(number) for number in range(11, 31)]
    assert session.call("status").metadata["tasks"] == [
        {"id": task, "status": "exited", "exitCode": 3}
    ]


def test_a_heredoc_runs_in_the_given_directory_with_both_streams_logged(session, tmp_path):
    (tmp_path / "it's here").mkdir()

    session.run("cat >&2 <<E\n$(pwd) \N{EM DASH}\nE", cwd="it's here")

    assert session.notice().endswith("/it's here \N{EM DASH}")


def test_output_gives_from_1_to_200_lines_as_a_terminal_shows_them(session):
    task = session.run(r"seq 300; printf '1%%\r\033[32m100%%\033[0m \377\r\n'")
    session.notice()

    def lines(**arguments):
        return session.call("output", id=task, **arguments).text.splitlines()[1:]

    assert [len(lines()), len(lines(tail=9999))] == [50, 200]
    assert lines(tail=0) == ["100% \N{REPLACEMENT CHARACTER}"]


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
def test_a_host_that_reads_huge_logs_stays_under_50_mb(session, tmp_path):
    tasks = [session.run("true") for _ in range(3)]
    wait_for(lambda: "running" not in session.call("status").text)
    for task, piece in zip(tasks, (b"ab\n", b"ab\1", b"\r\x1b[K10%"), strict=True):
        with log_of(tmp_path, task).open("wb") as file:
            file.seek(2 << 30)
            file.write(piece * 200_000 + b"the end\n")
    source = """if True:
        import asyncio, sys
        from plainhook import Host
        with Host({"tasks": True}) as host:
            for task in sys.argv[1:]:
                text = asyncio.run(host.call_tool("task_output", {"id": task})).text
                assert text.endswith("the end") and len(text) <= 512 << 10
        print(open("/proc/self/status").read().partition("VmHWM:")[2].split()[0])"""

    kibibytes = subprocess.check_output([sys.executable, "-c", source, *tasks], cwd=tmp_path)

    assert int(kibibytes) * 1024 < 50_000_000


def test_a_task_that_times_out_is_reported(session):
    session.run("echo begun; sleep 600", timeout=0.5)

    assert "[killed] a job (timed out after 0.5 s)" in session.notice()


def test_no_notice_is_left_of_an_end_that_the_session_has_read(session):
    task = session.run("echo hello")

    wait_for(lambda: session.call("output", id=task).metadata["status"] == "exited")
    session.host.dispatch("experimental.idle", {"sessionID": "s1"})

    assert session.host.sessions.collect("s1", idle=True) == []


def test_a_notice_waits_for_the_end_of_a_turn_but_not_for_ever(session, monkeypatch):
    session.event("execution.started")
    patient = session.run("true")
    wait_for(lambda: session.host.sessions.waiting(f"task-end:{patient}"))
    session.host.dispatch("experimental.idle", {"sessionID": "s2"})

    monkeypatch.setattr(watcher, "_IDLE_WAIT_SECONDS", 0)
    hurried = session.run("true")

    assert hurried in session.notice(idle=False)
    assert patient in session.notice()


def test_a_notice_that_comes_just_as_a_turn_starts_is_read_in_it(session):
    session.host.sessions.observe(
        {"type": "session.execution.started", "data": {"sessionID": "s1"}}
    )
    task = session.run("true")
    wait_for(lambda: session.host.sessions.waiting(f"task-end:{task}"))

    session.event("execution.started")

    assert len(session.host.sessions.collect("s1", idle=False)) == 1


def test_a_task_that_waits_at_a_prompt_is_reported_once(make_session):
    session = make_session(stallThresholdMs=200, stallCheckIntervalMs=50)
    session.run("echo 'Continue? (y/n)'; echo compiling; sleep 600")
    asking = session.run("printf 'Overwrite a.txt? [y/N] '; sleep 600")

    notice = session.notice(idle=False)

    assert notice.startswith(f"[background task stalled] {asking}")
    assert "Overwrite a.txt? [y/N]" in notice
    time.sleep(0.6)
    assert session.host.sessions.collect("s1", idle=True) == []


@pytest.mark.parametrize("options", [{"stallDetection": False, "stallThresholdMs": 1}, {}])
def test_no_stall_is_reported_too_soon_or_when_switched_off(make_session, options):
    session = make_session(stallCheckIntervalMs=1, **options)
    session.printed(session.run("echo 'Press Enter'; sleep 600"), "Enter")

    time.sleep(0.5)

    assert session.host.sessions.collect("s1", idle=True) == []


def test_secrets_are_withheld_unless_allowed_and_never_shown(make_session, tmp_path, monkeypatch):
    monkeypatch.setenv("GH_PAT", "first-secret")
    monkeypatch.setenv("MY_TOKEN", "second-secret")
    monkeypatch.setenv("GIT_AUTHOR_NAME", "someone")
    command = 'echo "$GH_PAT,$MY_TOKEN,$GIT_AUTHOR_NAME,$PAGER" | tee seen'

    session = make_session(envAllowlist=["MY_TOKEN"])
    task = session.run(command)
    for text in (session.notice(), session.call("output", id=task).text):
        assert text.endswith("\n,[REDACTED],someone,cat")
    assert (tmp_path / "seen").read_text() == ",second-secret,someone,cat\n"

    session = make_session(sanitizeEnv=False)
    session.run(command)
    assert session.notice().endswith("\n[REDACTED],[REDACTED],someone,cat")


def test_a_command_never_falls_back_to_another_database(session, monkeypatch):
    def database_used(url):
        monkeypatch.setenv("DATABASE_URL", url)
        started = session.call("run", command="echo ${DATABASE_URL:-real}", description="reset")
        return session.notice().splitlines()[-1], "DATABASE_URL" in started.text

    assert database_used("sqlite:///scratch.db") == ("sqlite:///scratch.db", False)
    unusable = "postgres://withheld-by-plainhook.invalid"
    assert database_used("postgres://app:hunter2@localhost/scratch") == (unusable, True)


@pytest.mark.parametrize(
    "command",
    [
        f"{sys.executable} -E -c 'import time; print(6 * 7); time.sleep(600)'",
        f"{sys.executable} -c 'import time; print(6 * 7); time.sleep(600)' | tee log",
        "(echo 42; sleep 600) | grep 4",
        "(echo 41; sleep 600) | sed s/1/2/",
    ],
)
def test_output_appears_as_it_is_printed(session, command):
    task = session.run(command)

    session.printed(task, "42")

    assert session.call("output", id=task).text == f"{task} [running] a job\n42"


@pytest.mark.parametrize("pager", ["less", "more"])
def test_a_pager_prints_everything_and_ends(session, pager):
    session.run(f"seq 500 | {require(pager)}")

    assert session.notice().endswith("499\n500")


def test_output_can_wait_for_the_end_and_then_no_notice_follows(session):
    slow, quick = session.run("sleep 600"), session.run("sleep 0.3; echo built")

    assert session.call("output", id=slow, wait=0.1).metadata["status"] == "running"
    assert session.call("output", id=quick, wait=60).text == f"{quick} [exited 0] a job\nbuilt"
    session.host.dispatch("experimental.idle", {"sessionID": "s1"})
    assert session.host.sessions.collect("s1", idle=True) == []


def test_a_message_is_promised_only_where_one_can_come(session):
    class Headless(AgentHost):
        def exits_after_turn(self):
            return True

    def started_in(agent_host):
        session.host.agent_host = agent_host
        return session.call("run", command="sleep 600", description="x").text

    assert "No message can wake you" in started_in(AgentHost())
    assert "the task is then killed" in started_in(Headless(can_wake=True))
    assert "You will get a message" in started_in(AgentHost(can_wake=True))
    session.host.agent_host = AgentHost()


def test_doctor_looks_for_tmux_only_if_it_is_wanted(make_session, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))

    def faults(**options):
        return [each.text for each in make_session(**options).host.diagnose() if each.remedy]

    assert faults() == []
    assert "tmux was not found" in faults(tmux=True)


def test_only_the_newest_finished_tasks_are_kept(make_session, tmp_path):
    session = make_session(maxTasks=2)
    running, finished = session.run("sleep 600"), []
    for _ in range(2):
        finished.append(session.run("true"))
        session.notice()

    def kept():
        return [task["id"] for task in session.call("status").metadata["tasks"]]

    wait_for(lambda: kept() == [running, finished[1]])
    assert not log_of(tmp_path, finished[0]).exists()


def test_the_command_lists_and_kills_and_the_session_is_told(session, tmp_path):
    assert plainhook("tasks", cwd=tmp_path).stdout == "No background tasks.\n"
    task = session.run("sleep 600", description="two\nlines\x1b")

    (tmp_path / ".git").mkdir()
    (inner := tmp_path / "it's inside").mkdir()
    listed = plainhook("tasks", cwd=inner).stdout
    assert listed.endswith(f"  {task} [running] two lines\n1 running, 0 exited, 0 killed\n")
    assert plainhook("tasks", "kill", task, cwd=inner).stdout == f"{task} [killed] two lines\n"
    assert f"{task} [killed]" in session.notice()

    unknown = plainhook("tasks", "kill", "../t", cwd=tmp_path)
    assert unknown.returncode == 2
    assert "no task '../t'" in unknown.stderr


def test_in_a_framework_the_notice_waits_for_the_next_run(make_host, tmp_path):
    heard = []

    def model(messages, _):
        heard.append(str(messages))
        call = ToolCallPart("task_run", {"command": f"{AFTER_GO}; seq 7 7", "description": "build"})
        return ModelResponse([call if len(heard) == 1 else TextPart("ok")])

    host = make_host({"tasks": True})
    agent = Agent(FunctionModel(model), capabilities=[Plainhook(host)])
    first = agent.run_sync("build it")
    (tmp_path / "go").touch()
    wait_for(lambda: "[exited 0]" in asyncio.run(host.call_tool("task_status", {})).text)
    assert len(heard) == 2

    agent.run_sync("any news?", message_history=first.all_messages())

    assert "[background task ended]" not in heard[1]
    assert "[exited 0] build\\nThe end of its output:\\n7" in heard[2]

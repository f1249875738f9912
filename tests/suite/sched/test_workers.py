"""Several of OpenCode's workers in one project."""

import json
import subprocess
import sys
import threading
import time
from contextlib import ExitStack

import pytest

from plainhook import Store
from plainhook_suite.sched.storage import ScheduleStore
from support.rig import wait_for

DOOMED_HOST = """
import os, sys, time
from plainhook import AgentHost, Context, Host

def post(*arguments, real=Context.post, **keywords):
    if sys.argv[2] == "queued":
        real(*arguments, **keywords)
    os.kill(os.getpid(), 9)

class Wakeable(AgentHost):
    async def create_session(self, title, like):
        return "unused"

Context.post, time.time = post, lambda: float(sys.argv[1])
host = Host({"sched": True}, agent_host=Wakeable(can_wake=True))
time.sleep(60)
"""


class Worker:
    """A real worker, with this test in the place of the shim."""

    def __init__(self, root, posts, cleanup):
        argv = [sys.executable, "-P", "-m", "plainhook.adapters.opencode.worker"]
        self.process = cleanup.enter_context(
            subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        )
        self.posts, self.ready = posts, threading.Event()
        reader = threading.Thread(target=self.read)
        reader.start()
        cleanup.callback(reader.join)
        cleanup.callback(self.process.kill)
        self.send(id=1, method="start", params={"directory": str(root), "options": {"sched": True}})

    def send(self, **message):
        print(json.dumps(message), file=self.process.stdin, flush=True)

    def read(self):
        for message in map(json.loads, filter(str.strip, self.process.stdout)):
            if message.get("method") == "post":
                self.send(id=message["id"], result=None)
                self.posts.append(message["params"]["text"])
            elif "method" not in message and message["id"] == 1:
                self.send(id=2, method="attached", params={"sessions": []})
            elif "method" not in message:
                self.ready.set()


def test_four_workers_fire_each_due_schedule_once(tmp_path):
    root, posts = tmp_path.resolve(), []
    timetable = ScheduleStore(Store(root, "sched"))
    made = [timetable.add("1h", "check", "current", f"ses_{n}", wakes=True) for n in range(20)]

    with ExitStack() as cleanup:
        workers = [Worker(root, posts, cleanup) for _ in range(4)]
        assert all(worker.ready.wait(60) for worker in workers)
        for schedule in made:
            timetable.compare_and_set(schedule, next_run=time.time())
        wait_for(lambda: all(s.last_session and not s.delivery for s in timetable.all()), 60)

    assert sorted(posts) == sorted(f"[schedule {each.id} fired]\ncheck" for each in made)


@pytest.mark.parametrize(
    ("killed_once", "target"),
    [("claimed", "current"), ("claimed", "new-session"), ("queued", "current")],
)
def test_a_kill_halfway_neither_loses_a_run_nor_doubles_it(clock, start, killed_once, target):
    first = start()
    first.create("1h", target=target)
    first.host.close()
    clock.now += 3603
    argv = [sys.executable, "-c", DOOMED_HOST, str(clock.now), killed_once]
    assert subprocess.run(argv, cwd=first.host.root).returncode == -9
    heard = first.host.sessions.collect("s1", idle=True)
    assert len(heard) == (killed_once == "queued")

    later = start()
    assert not later.settle()
    clock.now += 40
    wait_for(lambda: "T10:00" in later.call("list").text)

    assert len(heard + later.settle()) == 1


def test_of_two_claims_on_one_run_only_the_first_holds(tmp_path):
    mine, theirs = (ScheduleStore(Store(tmp_path, "sched")) for _ in range(2))
    seen = mine.add("1h", "check", "current", "ses_1", wakes=True)

    assert theirs.compare_and_set(seen, next_run=1.0)
    assert mine.compare_and_set(seen, next_run=2.0) is None
    assert [each.next_run for each in mine.all()] == [1.0]

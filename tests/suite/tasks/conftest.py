import asyncio

import psutil
import pytest

from plainhook_suite import tasks
from plainhook_suite.tasks import watcher
from support.rig import wait_for


@pytest.fixture(autouse=True)
def quick_looks(monkeypatch):
    monkeypatch.setattr(watcher, "_POLL_SECONDS", 0.05)
    monkeypatch.setattr(tasks, "_ADOPTING_SECONDS", 0.2)


class Session:
    """Calls the task tools as the session `s1` of a host."""

    def __init__(self, host):
        self.host = host

    def call(self, tool, session="s1", **arguments):
        return asyncio.run(self.host.call_tool(f"task_{tool}", arguments, session_id=session))

    def run(self, command, **arguments):
        result = self.call("run", **{"command": command, "description": "a job", **arguments})
        assert not result.is_error, result.text
        return result.metadata["id"]

    def notice(self, *, idle=True):
        (text,) = wait_for(lambda: self.host.sessions.collect("s1", idle=idle))
        return text

    def printed(self, task, text):
        """Wait for some output, as another session, which does not count as having read it."""
        wait_for(lambda: text in self.call("output", "s2", id=task).text.partition("\n")[2])

    def event(self, kind):
        self.host.dispatch("event", {"type": f"session.{kind}", "data": {"sessionID": "s1"}})


@pytest.fixture
def make_session(make_host):
    def make(others=None, permission=None, **options):
        return Session(
            make_host({"tasks": options or True, **(others or {})}, permission=permission)
        )

    return make


@pytest.fixture
def session(make_session):
    return make_session()


@pytest.fixture
def survivors(tmp_path):
    """Lists the processes that run in the test's project, and ends any that a test leaves."""

    def find():
        return [p for p in psutil.process_iter(["cwd"]) if p.info["cwd"] == str(tmp_path)]

    yield find
    for process in find():
        process.kill()

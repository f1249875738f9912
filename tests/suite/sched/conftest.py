import asyncio
import json
import time
from datetime import datetime

import attrs
import pytest

from plainhook import AgentHost, Store
from plainhook_suite.sched import scheduler
from plainhook_suite.sched.storage import ScheduleStore
from support import plainhook
from support.rig import wait_for


class Clock:
    """Stands in for `time.time`, and moves only when told to."""

    def __init__(self, monkeypatch):
        self._monkeypatch = monkeypatch
        self.set("2030-01-07T08:00:00", "UTC")
        monkeypatch.setattr(time, "time", lambda: self.now)

    def set(self, moment, zone=None):
        if zone:
            self._monkeypatch.setenv("TZ", zone)
            time.tzset()
        self.now = datetime.fromisoformat(moment).timestamp()


@pytest.fixture
def clock():
    with pytest.MonkeyPatch.context() as monkeypatch:
        monkeypatch.setattr(scheduler, "POLL_SECONDS", 0.01)
        yield Clock(monkeypatch)
    time.tzset()


@attrs.define(eq=False)
class Wakeable(AgentHost):
    """Takes messages for any session that is not `gone`."""

    can_wake: bool = True
    posts: list = attrs.field(factory=list)
    started: list = attrs.field(factory=list)
    gone: set = attrs.field(factory=set)
    loaded: bool = False
    looks: int = 0

    async def deliver(self, post):
        if post.session_id in self.gone:
            raise LookupError("no such session")
        self.posts.append((post.session_id, post.text))

    async def create_session(self, title, like):
        if like in self.gone:
            raise LookupError("no such session")
        self.started.append((title, like))
        return f"new{len(self.started)}"

    def keep_loaded(self, wanted, reason=""):
        self.loaded, self.looks = wanted, self.looks + 1


class Scheduler:
    """A host with `sched` on, driven as an agent host does."""

    def __init__(self, host):
        self.host, self.agent_host = host, host.agent_host

    def call(self, tool, **arguments):
        return asyncio.run(self.host.call_tool(f"schedule_{tool}", arguments, session_id="s1"))

    def create(self, spec, prompt="check", **rest):
        result = self.call("create", spec=spec, prompt=prompt, **rest)
        assert not result.is_error, result.text
        return result.metadata["id"]

    def event(self, kind, session="s1"):
        event = {"type": f"session.execution.{kind}", "data": {"sessionID": session}}
        self.host.dispatch("event", event)

    def settle(self):
        """Wait until the timer has had several whole looks at the clock as it now stands."""
        enough = self.agent_host.looks + 4
        wait_for(lambda: self.agent_host.looks >= enough)
        return self.agent_host.posts

    @property
    def stored(self):
        return ScheduleStore(Store(self.host.root, "sched")).all()


@pytest.fixture
def start(clock, make_host):
    def start(options=True, wakes=True, **traits):
        agent_host = (Wakeable if wakes else AgentHost)(**traits)
        return Scheduler(make_host({"sched": options}, agent_host=agent_host))

    return start


@pytest.fixture
def command(tmp_path):
    return lambda *arguments, cwd=tmp_path: plainhook("schedules", *arguments, cwd=cwd)


@pytest.fixture
def leave(tmp_path):
    """Leaves a schedules.json as overclock does, from entries or bytes."""

    def leave(content):
        file = tmp_path / ".opencode/overclock/schedules.json"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
        return file

    return leave

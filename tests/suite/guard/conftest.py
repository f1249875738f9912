from contextlib import contextmanager

import pytest

from plainhook import AgentHost, Host
from support import IDS


class Desk:
    """An agent host at work. Unless it is `lasting`, each hook gets a new `Host`."""

    def __init__(self, root, options, lasting):
        self.root, self.options = root, options
        self.agent_host = AgentHost(lasting=lasting)
        self.host = Host(options, root=root, agent_host=self.agent_host)

    @contextmanager
    def _host(self):
        if self.agent_host.lasting:
            yield self.host
        else:
            with Host(self.options, root=self.root, agent_host=self.agent_host) as host:
                yield host

    def fire(self, hook, session="ses_1", **fields):
        with self._host() as host:
            return host.dispatch(hook, {**IDS, "sessionID": session, **fields})

    def event(self, kind, session="ses_1"):
        self.fire("event", type=f"session.execution.{kind}", data={"sessionID": session})

    def ran(self, tool, session="ses_1", **arguments):
        """What the model reads after a call."""
        done = {"status": "completed", "result": {"content": [{"type": "text", "text": "Done."}]}}
        event = self.fire("execute.after", session, tool=tool, input=arguments, **done)
        return "\n".join(part["text"] for part in event["result"]["content"])

    def write(self, path, content="", session="ses_1"):
        (self.root / path).parent.mkdir(parents=True, exist_ok=True)
        (self.root / path).write_text(content)
        return self.ran("write", session, path=path, content=content)

    def posts(self, session="ses_1"):
        return self.host.sessions.collect(session, idle=True)

    def idle(self, session="ses_1"):
        self.fire("experimental.idle", session)
        return self.posts(session)


@pytest.fixture
def desk(tmp_path):
    """Given `run`, there is one hook, `check`, with the other keywords as its fields."""
    desks = []

    def make(run=None, *, guard=None, others=None, lasting=True, **fields):
        hooks = [{"name": "check", "tools": ["edit", "write"], "run": run, **fields}] if run else []
        options = {"guard": {"hooks": hooks, **(guard or {})}, **(others or {})}
        desks.append(Desk(tmp_path.resolve(), options, lasting))
        return desks[-1]

    yield make
    for each in desks:
        each.host.close()

"""Busy and idle, the event bus and posting, as a plugin sees them in real OpenCode."""

import json
import threading

import psutil
import pytest

from support import python_with
from support.rig import both_versions, wait_for

# Evaluates each `*.ask` file that appears in its directory, and answers beside it.
PROBE = """
import asyncio, inspect, json
from plainhook import hookimpl

class Probe:
    def __init__(self, context):
        self.context, self.seen = context, []
        context.spawn(self.obey())

    async def obey(self):
        context = self.context
        names = {"context": context, "sessions": context.sessions, "seen": self.seen}
        while True:
            for file in context.root.glob("*.ask"):
                source = file.read_text()
                file.unlink()
                value = eval(source, names)
                value = await value if inspect.isawaitable(value) else value
                file.with_suffix(".answer").write_text(json.dumps([value]))
            await asyncio.sleep(0.02)

class Listener(Probe):
    @hookimpl
    def session_event(self, event):
        self.seen.append([event.type, event.session_id])
        if event.session_id:
            (self.context.root / "last").write_text(event.type)

class Nagger:
    def __init__(self, context):
        self.context, self.left = context, ["second", "first"]

    @hookimpl
    def session_idle(self, event):
        while self.left:
            self.context.post(event.session_id, self.left.pop() + " \\u2014 more", when_idle=True)
"""
ENTRY_POINTS = """
[plainhook.optional]
probe = probe:Probe
listener = probe:Listener
nagger = probe:Nagger
"""


@pytest.fixture(scope="module")
def python(tmp_path_factory):
    return python_with(tmp_path_factory.mktemp("venv"), "probe", PROBE, ENTRY_POINTS)


def ask(folder, source):
    answer = folder / "q.answer"
    answer.unlink(missing_ok=True)
    (folder / "q.new").write_text(source)
    (folder / "q.new").rename(folder / "q.ask")
    return json.loads(wait_for(lambda: answer.exists() and answer.read_text()))[0]


def said(request):
    return [message["content"] for message in request["messages"] if message["role"] == "user"]


def held_turn():
    """A turn that the model answers only once the event is set."""
    release = threading.Event()
    return release, lambda _: release.wait(60) and {"text": "done"}


def worker(folder):
    return psutil.Process(ask(folder, "__import__('os').getpid()"))


def hasten(rig):
    shim = rig.plugin / "sessions.js"
    shim.write_text(shim.read_text().replace("300_000", "200"))


@both_versions
def test_a_post_from_the_idle_hook_continues_the_run(shared_opencode, python):
    turns = [{"text": "Done."}, {"text": "Done again."}]
    rig = shared_opencode(turns, options={"nagger": True, "listener": True}, python=python)

    rig.play()

    wait_for(lambda: (rig.project / "last").read_text() == "session.execution.succeeded")
    assert said(rig.requests[-1])[1:] == ["first \u2014 more", "second \u2014 more"]


@both_versions
def test_posts_and_new_sessions_keep_the_agent_and_the_model(shared_opencode, python):
    config = {"agents": {"pirate": {"mode": "primary", "system": "You are a pirate."}}}
    rig = shared_opencode(options={"probe": True}, python=python, config=config)
    rig.config["provider" if rig.version == 1 else "providers"]["mock"]["models"]["other"] = {}
    rig.save_config()
    session = rig.say(agent="pirate", model={"providerID": "mock", "id": "other"})

    ask(rig.project, f"context.post({session!r}, 'wake up')")
    wait_for(lambda: len(rig.requests) == 2)
    twin = ask(rig.project, f"sessions.create('twin', like={session!r})")
    ask(rig.project, f"context.post({twin!r}, 'hello')")
    wait_for(lambda: len(rig.requests) == 3)

    assert [said(request) for request in rig.requests[1:]] == [["go", "wake up"], ["hello"]]
    assert [request["model"] for request in rig.requests] == ["other"] * 3
    assert all("pirate" in request["messages"][0]["content"] for request in rig.requests)

    ask(rig.project, "context.post('ses_gone', 'anyone?', key='lost')")
    ask(rig.project, "context.post('a-claude-session', 'not for OpenCode', key='theirs')")
    wait_for(lambda: ask(rig.project, "sessions.waiting('lost').failures") >= 2)
    assert ask(rig.project, "sessions.waiting('theirs').failures") == 0

    again = f"context.agent_host.deliver(Post('k', {twin!r}, 'once', id='a' * 14, queued=1))"
    for _ in range(2):
        ask(rig.project, again.replace("Post", "__import__('plainhook').Post"))
        rig.settle(twin)
    wait_for(lambda: said(rig.requests[-1]) == ["hello", "once"])
    assert len(rig.requests) == 4


@both_versions
def test_a_message_waits_out_a_busy_turn_a_killed_worker_and_an_abort(shared_opencode, python):
    (first, first_turn), (second, second_turn) = held_turn(), held_turn()
    rig = shared_opencode(
        [first_turn, {"text": "ok"}, second_turn], options={"probe": True}, python=python
    )
    hasten(rig)  # The timer is also what starts a dead worker again when no hook does.
    session = rig.say(wait=False)
    busy = f"sessions.busy({session!r})"
    wait_for(lambda: rig.requests)
    assert ask(rig.project, busy) is True
    for text in ("kept", "withdrawn"):
        ask(rig.project, f"context.post({session!r}, {text!r}, key={text!r}, when_idle=True)")
    ask(rig.project, "sessions.withdraw('withdrawn')")

    worker(rig.project).kill()
    wait_for(lambda: ask(rig.project, busy))
    assert ask(rig.project, "sessions.waiting('kept').text") == "kept"
    first.set()
    wait_for(lambda: len(rig.requests) == 2)
    assert said(rig.requests[-1]) == ["go", "kept"]
    wait_for(lambda: not ask(rig.project, busy))

    rig.say("again", session, wait=False)
    wait_for(lambda: len(rig.requests) == 3)
    ask(rig.project, f"context.post({session!r}, 'late', key='late', when_idle=True)")
    rig.interrupt(session)
    wait_for(lambda: ask(rig.project, "sessions.waiting('late') is None"))
    rig.settle(session)
    second.set()
    assert len(rig.requests) == 3
    rig.say("back", session)
    assert said(rig.requests[3])[-2:] == ["late", "back"]


@both_versions
def test_each_directory_hears_only_of_its_own_real_sessions(shared_opencode, python):
    rigs = [shared_opencode(options={"listener": True}, python=python) for _ in range(2)]
    for rig in rigs:
        hasten(rig)
    places, sessions = [rig.project for rig in rigs], [rig.say() for rig in rigs]
    ask(places[1], "context.agent_host.keep_loaded(True, 'test')")  # It makes placeholder sessions.
    for rig, session in zip(rigs, sessions, strict=True):
        rig.say(session=session)

    for place, session in zip(places, sessions, strict=True):
        done = ["session.execution.succeeded", session]
        wait_for(lambda: ask(place, "seen").count(done) == 2)  # noqa: B023
        assert {each for _, each in ask(place, "seen")} - {""} == {session}


def test_an_idle_directory_stays_loaded_only_while_a_plugin_wants_it(opencode, python):
    config = {"experimental": {"location_idle_timeout": "10 seconds"}}
    rig = opencode(options={"probe": True}, config=config, python=python)
    hasten(rig)
    other = rig.root / "other"
    other.mkdir()
    rig.serve()
    workers = []
    for place in (rig.project, other):
        rig.say(location={"directory": str(place)})
        ask(place, "context.agent_host.keep_loaded(True, 'test')")
        workers.append(worker(place))
    kept, released = workers

    ask(other, "context.agent_host.keep_loaded(False, 'test')")

    released.wait(150)  # OpenCode looks for idle directories once a minute.
    with pytest.raises(psutil.TimeoutExpired):
        kept.wait(3)

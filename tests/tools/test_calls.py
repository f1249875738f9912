"""`Host.call_tool`: arguments, failures, cancellation and permission."""

import asyncio
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from plainhook import Image, Refused, Tool, ToolError, ToolResult, hookimpl
from support import Agent, plugin

ANYTHING = {"type": "object"}
SCHEMA = {
    "type": "object",
    "properties": {
        "name": {"type": "string", "maxLength": 5},
        "count": {"type": "integer", "minimum": 1, "default": 3},
        "note": {"type": ["string", "null"]},
        "steps": {"type": "array", "items": {"properties": {"tags": {"default": []}}}},
    },
    "required": ["name"],
    "additionalProperties": False,
}
DASH = "\N{EM DASH}"


@pytest.fixture
def host_with(make_host):
    """A host whose one tool is `t`."""

    def make(run, schema=ANYTHING, **hooks):
        tools = plugin("mine", register_tools=lambda: [Tool("t", "Tries.", schema, run)], **hooks)
        return make_host(plugins=[tools])

    return make


def call(host, arguments=None, name="t", **ids):
    return asyncio.run(host.call_tool(name, {} if arguments is None else arguments, **ids))


@pytest.mark.parametrize(
    ("given", "received"),
    [
        ({}, {"count": 3}),
        ({"count": None, "note": None}, {"count": 3, "note": None}),
        ({"count": 2.0}, {"count": 2}),
        ({"steps": [{}]}, {"count": 3, "steps": [{"tags": []}]}),
    ],
)
def test_defaults_are_filled_in(host_with, given, received):
    host = host_with(lambda call: repr(sorted(call.arguments.items())), SCHEMA)
    assert call(host, {"name": "a", **given}).text == repr(
        sorted([("name", "a"), *received.items()])
    )


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ({}, "arguments: 'name' is a required property"),
        ({"name": "a", "count": 0}, "count: 0 is less than the minimum of 1"),
        ({"name": "a", "count": True}, "count: True is not of type 'integer'"),
        ({"name": "a", "force": 1}, "'force' was unexpected"),
        ({"name": "a" * 100_000}, "is too long"),
        (["a"], "is not of type 'object'"),
    ],
)
def test_bad_arguments_never_reach_the_tool(host_with, arguments, complaint):
    ran = []
    result = call(host_with(ran.append, SCHEMA), arguments)
    assert (result.is_error, ran) == (True, [])
    assert result.text.startswith("[INVALID_ARGUMENT] ")
    assert complaint in result.text
    assert len(result.text) < 400


def raising(error):
    def run(call):
        raise error

    return run


@pytest.mark.parametrize(
    ("run", "text"),
    [
        (raising(ToolError("Try later.")), "Try later."),
        (raising(Refused("No.")), "No."),
        (raising(KeyError("k")), "t failed: KeyError"),
        (raising(StopIteration()), "t failed"),
        (raising(asyncio.CancelledError()), "t failed"),
        (lambda call: sys.exit(3), "t failed"),
        (lambda call: None, "must return ToolResult or str"),
        (lambda call: ToolResult("x", metadata={"a": {1}}), "not JSON serializable"),
        (lambda call: ToolResult("Sorry.", is_error=True), "Sorry."),
    ],
)
def test_any_failure_is_an_error_result(host_with, run, text):
    result = asyncio.run(asyncio.wait_for(host_with(run).call_tool("t", {}), 20))
    assert result.is_error
    assert text in result.text


def test_an_unknown_tool_is_answered_with_the_known_ones(host_with):
    assert call(host_with(str), name="u") == ToolResult(
        "There is no tool 'u'. The tools are: t.", is_error=True
    )


def test_hooks_run_around_a_tool(host_with):
    def tool_execute_before(event):
        if not event.input:
            raise Refused("Say something.")
        event.input["word"] += DASH

    async def run(call):
        return f"{call.session_id} {call.agent} {call.arguments['word']}"

    host = host_with(run, tool_execute_before=tool_execute_before)
    assert call(host, {"word": "a"}, session_id="s", agent="b").text == f"s b a{DASH}"
    assert call(host) == ToolResult("Say something.", is_error=True)


def test_a_verbatim_result_comes_back_whole(host_with):
    result = ToolResult(DASH, metadata={"a": DASH}, verbatim=True, images=(Image("aGk="),))
    assert call(host_with(lambda call: result)) == result


@pytest.mark.parametrize("kind", ["async", "threaded"])
def test_cancellation_reaches_the_tool(host_with, kind):
    started, stopped = threading.Event(), threading.Event()

    async def waits(call):
        started.set()
        try:
            await asyncio.sleep(600)
        finally:
            stopped.set()

    def blocks(call):
        started.set()
        if call.cancelled.wait(60):
            stopped.set()

    async def cancel():
        host = host_with(waits if kind == "async" else blocks)
        running = asyncio.create_task(host.call_tool("t", {}))
        await asyncio.to_thread(started.wait, 60)
        running.cancel()
        with pytest.raises(asyncio.CancelledError):
            await running
        assert await asyncio.to_thread(stopped.wait, 60)

    asyncio.run(cancel())


def test_slow_tools_never_delay_a_hook(host_with):
    """They end only once the hook has run, and there are more of them than the loop has threads."""
    all_running, hooked = threading.Barrier(5), threading.Event()

    def slow(call):
        all_running.wait(60)
        return str(hooked.wait(60))

    async def story():
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(1))
        host = host_with(slow)
        calls = asyncio.gather(*(host.call_tool("t", {}) for _ in range(4)))
        await asyncio.to_thread(all_running.wait, 60)
        assert Agent(host).after("shell", "\N{CHECK MARK} a", command="pytest") == "[OK] a"
        hooked.set()
        return [result.text for result in await calls]

    assert asyncio.run(story()) == ["True"] * 4


class Asker:
    def __init__(self, context):
        self.context = context

    @hookimpl
    def register_tools(self):
        return [Tool("t", "Asks.", ANYTHING, self.run)]

    async def run(self, call):
        await self.context.ask(call, **call.arguments)
        return "allowed"


def test_paths_are_normalised_before_they_are_asked_for(make_host, tmp_path):
    root, asked = tmp_path.resolve() / "repository" / "project", []
    (root / "secret").mkdir(parents=True)
    (root.parent / ".git").mkdir()
    (root / "link").symlink_to("secret")
    host = make_host(root=root, plugins=[Asker], permission=lambda r: not asked.append(r))

    def questions(action, *resources):
        asked.clear()
        assert call(host, {"action": action, "resources": [*resources]}).text == "allowed"
        return [(request.action, *request.resources) for request in asked]

    spellings = ("./secret/a", "x/../secret//a", f"{root}/secret/a")
    assert questions("edit", *spellings) == [("edit", "secret/a")]
    assert questions("read", "link/a") == [("read", "link/a", "secret/a")]
    assert questions("read", "../b") == [("read", "../b")]
    assert questions("read", "../../c") == [
        ("external_directory", f"{tmp_path.resolve()}/*"),
        ("read", f"{tmp_path.resolve()}/c"),
    ]
    assert questions("shell", "ls ./a/..") == [("shell", "ls ./a/..")]


async def refuse(request):
    return False


@pytest.mark.parametrize(
    ("permission", "text"),
    [(None, "allowed"), (refuse, "Permission denied: edit"), (raising(OSError()), "t failed")],
)
def test_permission_is_the_callbacks_to_give(make_host, permission, text):
    host = make_host(plugins=[Asker], permission=permission)
    assert call(host, {"action": "edit", "resources": ["a"]}).text.startswith(text)

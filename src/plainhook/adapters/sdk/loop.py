"""What the three APIs' loops share. A subclass supplies the shapes of one API."""

import json
from abc import ABC, abstractmethod
from collections.abc import (
    AsyncIterable,
    AsyncIterator,
    Awaitable,
    Callable,
    Coroutine,
    Iterable,
    Iterator,
    Mapping,
)
from contextlib import asynccontextmanager, contextmanager
from functools import partial
from typing import Any, ClassVar

import attrs

from plainhook import Image, Json, Tool, ToolError
from plainhook.adapters.kit import (
    Adapter,
    Options,
    Output,
    Root,
    Session,
    ShownText,
    Tokens,
    ToolMap,
    ToolMapping,
    new_id,
    read_arguments,
    report_clash,
    run_sync,
    run_tool,
    settled,
)
from plainhook.adapters.sdk.shapes import ShapeError, as_list, fields

Invoke = Callable[[str, Json], Any]
"""The user's function that runs a tool, given its name and arguments."""
Runner = Callable[[str, Any, str], Awaitable[Output]]
"""Runs a tool with the plugins around it, given its name, its arguments and the call's id."""


@attrs.frozen
class Reply:
    """What a loop needs to know of one response."""

    calls: list[Any]
    tokens: Tokens
    is_paused: bool = False
    """Whether the provider wants the response sent back, so that the model can go on."""
    cut_off: object = None
    """The call whose arguments may be incomplete, because the response reached its limit."""


class Loop(ABC):
    """One conversation. Each method that waits has an async twin, whose name starts with `a`.

    `options` may be a ready `Host`, which many conversations can share. `tools` maps your own file
    and shell tools. Give a `session_id` to go on with a conversation in another `Loop`.
    """

    _PROVIDER: ClassVar[str]

    def __init__(
        self,
        options: Options = None,
        *,
        root: Root = None,
        tools: ToolMap | None = None,
        session_id: str | None = None,
    ) -> None:
        adapter, session_id = Adapter("sdk", options, root, tools), session_id or new_id("ses")
        self.host = adapter.host
        self._sync = Session(adapter, session_id, blocking=True)
        self._async = Session(adapter, session_id)
        self._offered = {tool.name: tool for tool in self.host.tools}

    @contextmanager
    def turn(self, history: list[Any]) -> Iterator[None]:
        """Put this around the requests for one prompt. It adds waiting messages to `history`."""
        run_sync(self._sync.started())
        try:
            history += _posts(self._sync, idle=False)
            yield
        except BaseException as error:
            run_sync(self._sync.ended(error))
            raise
        run_sync(self._sync.ended())

    def request(self, **parameters: Any) -> Json:
        """The keywords for the SDK's `create`, with the transcript rewritten and plugins' tools.

        Nothing that is passed in is changed.
        """
        return run_sync(self._request(self._sync, parameters))

    def follow_up(self, response: Any, invoke: Invoke) -> list[Any]:
        """Run a response's tool calls, or else the gates, and return the messages to add after it.

        An empty list means that the turn is over. `invoke(name, arguments)` runs one of your tools
        and returns text, content blocks or a JSON value. It raises `ToolError` for a failure that
        the model should read.
        """
        return run_sync(self._follow_up(self._sync, response, invoke))

    def run_tool(self, call: Any, invoke: Invoke) -> Json:
        """Run one of the SDK's tool calls, and return its result in the API's shape."""
        return run_sync(self._run_call(call, self._runner(self._sync, call, invoke)))

    def display(self, text: str) -> str:
        """What the user is to see of a reply's text."""
        return self._sync.shown(text)

    def display_stream(self, chunks: Iterable[str]) -> Iterator[str]:
        """As `display`, for text that is streaming. A line is held back until it is complete."""
        text = ShownText(self._sync)
        yield from filter(None, (text.feed(_checked(chunk)) for chunk in chunks))
        if rest := text.finish():
            yield rest

    @asynccontextmanager
    async def aturn(self, history: list[Any]) -> AsyncIterator[None]:
        """As `turn`."""
        await self._async.started()
        try:
            history += _posts(self._async, idle=False)
            yield
        except BaseException as error:
            await self._async.ended(error)
            raise
        await self._async.ended()

    async def arequest(self, **parameters: Any) -> Json:
        """As `request`."""
        return await self._request(self._async, parameters)

    async def afollow_up(self, response: Any, invoke: Invoke) -> list[Any]:
        """As `follow_up`. `invoke` may be async."""
        return await self._follow_up(self._async, response, invoke)

    async def arun_tool(self, call: Any, invoke: Invoke) -> Json:
        """As `run_tool`. `invoke` may be async."""
        return await self._run_call(call, self._runner(self._async, call, invoke))

    async def adisplay_stream(self, chunks: AsyncIterable[str]) -> AsyncIterator[str]:
        """As `display_stream`."""
        text = ShownText(self._sync)
        async for chunk in chunks:
            if ready := text.feed(_checked(chunk)):
                yield ready
        if rest := text.finish():
            yield rest

    @abstractmethod
    async def _outgoing(self, session: Session, parameters: Json) -> Json:
        """The parameters that hold the system prompt and the transcript, as they are to be sent."""

    @abstractmethod
    def _describe(self, tool: Tool) -> Json:
        """A plugin's tool as an entry of `tools`."""

    @abstractmethod
    def _read(self, response: Any) -> Reply:
        """Read a response, or raise `ShapeError`."""

    @abstractmethod
    async def _run_call(self, call: Any, run: Runner) -> Json:
        """Run one of the SDK's calls with `run`, and return its result."""

    @abstractmethod
    def _image(self, image: Image) -> Json | str:
        """An image as a block of a tool's result."""

    def _messages_for(self, results: list[Json]) -> list[Any]:
        """The messages that carry one response's tool results."""
        return results

    def _mapping(self, call: Any) -> ToolMapping | None:
        """How to show plugins a call of one of the API's own tools, if its name does not say."""
        return None

    async def _request(self, session: Session, parameters: Json) -> Json:
        await session.step_started(self._PROVIDER, str(parameters.get("model", "")))
        parameters = parameters | await self._outgoing(session, parameters)
        if self._offered:
            own = as_list(parameters.get("tools") or [], "tools")
            for name in self._offered.keys() & set(map(_name_of, own)):
                report_clash(name)
                del self._offered[name]
            parameters["tools"] = [*own, *map(self._describe, self._offered.values())]
        return parameters

    async def _follow_up(self, session: Session, response: Any, invoke: Invoke) -> list[Any]:
        reply = self._read(response)
        await session.step_ended(reply.tokens, bool(reply.calls))
        if reply.calls:
            results = []
            for call in reply.calls:
                run = _not_run if call is reply.cut_off else self._runner(session, call, invoke)
                results.append(await self._run_call(call, run))
            # A program that waits for a result may be sent nothing else.
            posts = [] if any(map(_is_nested, reply.calls)) else _posts(session, idle=False)
            return [*self._messages_for(results), *posts]
        if reply.is_paused:
            return []
        await session.idle()
        return _posts(session, idle=True)

    def _runner(self, session: Session, call: Any, invoke: Invoke) -> Runner:
        verbatim = _is_nested(call)

        async def own(name: str, arguments: Json) -> Output:
            try:
                value = invoke(name, arguments)
                if session.blocking and isinstance(value, Coroutine):
                    value.close()
                    raise ShapeError("a result; for async tools use afollow_up or arun_tool", value)
                items = _items(await settled(value))
            except ToolError as error:
                return Output([str(error)], failed=True)
            return Output(items, items, verbatim=verbatim)

        async def run(name: str, sent: Any, call_id: str) -> Output:
            arguments = None if sent is None else read_arguments(sent)
            if arguments is None:
                return await _not_run()
            if name in self._offered:
                result = await session.call_tool(name, arguments, verbatim=verbatim)
                return Output(
                    [result.text, *map(self._image, result.images)], failed=result.is_error
                )
            tool = self._mapping(call) or name
            output = await run_tool(session, tool, arguments, partial(own, name), call_id=call_id)
            return Output(output.source) if output.verbatim else output

        return run


async def _not_run(*_: object) -> Output:
    reason = "The call was not run: its arguments are cut off, or are no JSON object."
    return Output([reason], failed=True)


def _posts(session: Session, *, idle: bool) -> list[Any]:
    return [{"role": "user", "content": text} for text in session.posts(idle=idle)]


def _is_nested(call: Any) -> bool:
    """Whether a program that the model wrote made this call, and will read its result."""
    caller = fields(call, "a tool call").get("caller")
    return bool(caller) and fields(caller, "a caller").get("type") != "direct"


def _checked(chunk: object) -> str:
    if not isinstance(chunk, str | None):
        raise ShapeError("a piece of text", chunk)
    return chunk or ""


def _name_of(tool: Any) -> Any:
    """Chat Completions nests a tool's name under its type."""
    found = fields(tool, "a tool")
    inner = found.get(found.get("type", ""))
    return (inner if isinstance(inner, Mapping) else found).get("name")


def _items(value: Any) -> list[Any]:
    """A tool's return value as `Output.items`."""
    if isinstance(value, str | None):
        return [value or ""]
    if isinstance(value, list) and value and all(map(_is_block, value)):
        return [block.get("text", block) for block in value]
    try:
        return [json.dumps(value, ensure_ascii=False)]
    except (TypeError, ValueError):
        raise ShapeError("a tool to return text, content blocks or JSON", value) from None


def _is_block(value: object) -> bool:
    """Whether it is a block such as `{"type": "image", "source": ...}`, and not a row of data."""
    match value:
        case {"type": "text" | "input_text", "text": str()}:
            return True
        case {"type": "image" | "document" | "search_result", "source": _}:
            return True
        case {"type": "input_image" | "input_file"}:
            return True
    return False

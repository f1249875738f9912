"""Passes the reply through `reply_text`, inside the model, since tokens are streamed from there.

The request's model is swapped for a view of it whose class is a subclass. A delegating model
would fail the `isinstance` checks of other middleware, and so switch off prompt caching.
"""

from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextvars import ContextVar
from dataclasses import replace
from functools import cache
from typing import Any

import attrs
from langchain.agents.middleware import ModelRequest, ModelResponse
from langchain.agents.structured_output import ToolStrategy
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, AIMessageChunk, BaseMessage
from langchain_core.outputs import ChatGeneration, ChatGenerationChunk, ChatResult
from langchain_core.runnables import RunnableBinding

from plainhook.adapters.kit import Session, ShownText, with_text
from plainhook.adapters.langchain._internals import view_as
from plainhook.adapters.langchain.messages import blocks_of, fixed_length, is_text


@attrs.frozen
class _Request:
    session: Session
    streamed: list[ShownText] = attrs.field(factory=list)


_current: ContextVar[_Request] = ContextVar("plainhook_request")


async def ask(
    session: Session,
    request: ModelRequest[Any],
    handler: Callable[[ModelRequest[Any]], Awaitable[ModelResponse[Any]]],
) -> ModelResponse[Any]:
    """Send a request, and have the model's reply pass through the plugins."""
    # Under any other strategy, the reply's text may be parsed as structured output.
    if not isinstance(request.response_format, ToolStrategy | None):
        return await handler(request)
    token = _current.set(current := _Request(session))
    try:
        response = await handler(request.override(model=_showing(request.model)))
    finally:
        _current.reset(token)
    result = [_with_fixed_text_restored(each, current.streamed) for each in response.result]
    return replace(response, result=result)


def _with_fixed_text_restored(message: BaseMessage, streamed: list[ShownText]) -> BaseMessage:
    """Only after text has streamed is it known whether a signature covers it."""
    if not (isinstance(message, AIMessage) and (fixed := fixed_length(message))):
        return message
    remaining = iter(streamed)

    def raw(shown: str) -> str:
        return next((text.raw for text in remaining if text.shown == shown), shown) if shown else ""

    return _with_texts(message, raw, slice(fixed))


def _with_texts(message: BaseMessage, change: Callable[[str], str], where: slice) -> BaseMessage:
    def changed(block: Any) -> Any:
        if isinstance(block, str):
            return change(block)
        return with_text(block, change(block["text"])) if is_text(block) else block

    blocks = blocks_of(message)
    blocks[where] = map(changed, blocks[where])
    content = blocks[0] if isinstance(message.content, str) else blocks
    return message.model_copy(update={"content": content})


def _showing(model: Any) -> Any:
    if isinstance(model, RunnableBinding):
        return model.model_copy(update={"bound": _showing(model.bound)})
    return view_as(model, _subclass(type(model))) if isinstance(model, BaseChatModel) else model


@cache
def _subclass(base: Any) -> type:
    # Each method runs on a view of the base class, so that one which calls another rewrites once.
    # None asks for the run manager, through which the model could send out a raw token.
    def generate(self: Any, *arguments: Any, **keywords: Any) -> ChatResult:
        return _whole(view_as(self, base)._generate(*arguments, **keywords))

    async def agenerate(self: Any, *arguments: Any, **keywords: Any) -> ChatResult:
        return _whole(await view_as(self, base)._agenerate(*arguments, **keywords))

    def stream(self: Any, *arguments: Any, **keywords: Any) -> Iterator[ChatGenerationChunk]:
        reply = _Reply()
        yield from map(reply.feed, view_as(self, base)._stream(*arguments, **keywords))
        yield from reply.finish()

    async def astream(self: Any, *arguments: Any, **keywords: Any) -> AsyncIterator[Any]:
        reply = _Reply()
        async for chunk in view_as(self, base)._astream(*arguments, **keywords):
            yield reply.feed(chunk)
        for chunk in reply.finish():
            yield chunk

    ours = {"_generate": generate, "_agenerate": agenerate, "_stream": stream, "_astream": astream}
    # LangChain asks whether these are overridden, to learn what the model can do.
    needed = {k: v for k, v in ours.items() if getattr(base, k) is not getattr(BaseChatModel, k)}
    return type(base.__name__, (base,), {"__module__": base.__module__, **needed})


def _whole(result: ChatResult) -> ChatResult:
    show, generations = _current.get().session.shown, []
    for each in result.generations:
        message = _with_texts(each.message, show, slice(fixed_length(each.message), None))
        generations.append(ChatGeneration(message=message, generation_info=each.generation_info))
    return ChatResult(generations=generations, llm_output=result.llm_output)


class _Reply:
    """A stream's chunks. Held text comes out before whatever follows it that is not text."""

    def __init__(self) -> None:
        self._request = _current.get()
        self._texts: dict[object, ShownText] = {}  # By the index of their block.
        self._open: dict[str, Any] | None = None  # The block that held text is of; None if bare.
        self._annotations: list[Any] = []  # Their offsets may lie in text that is held back.

    def feed(self, chunk: ChatGenerationChunk) -> ChatGenerationChunk:
        message = chunk.message
        out: list[Any] = []
        for block in blocks_of(message):
            if isinstance(block, str):
                out += [self._text.feed(block)] if block else []
            elif block.get("type") == "text":
                out += self._feed_block(block)
            else:
                out += [*self._flush(), block]
        if any(getattr(message, end, None) for end in ("tool_call_chunks", "chunk_position")):
            out += self._flush()
        # An empty list must stay one: "" would merge into an empty block, which providers refuse.
        content = _content(out) if isinstance(message.content, str) else out
        shown = message.model_copy(update={"content": content})
        return ChatGenerationChunk(message=shown, generation_info=chunk.generation_info)

    def finish(self) -> Iterator[ChatGenerationChunk]:
        if rest := self._flush():
            yield ChatGenerationChunk(message=AIMessageChunk(content=_content(rest)))

    @property
    def _text(self) -> ShownText:
        index = (self._open or {}).get("index")
        if index not in self._texts:
            self._texts[index] = ShownText(self._request.session)
            self._request.streamed.append(self._texts[index])
        return self._texts[index]

    def _feed_block(self, block: dict[str, Any]) -> list[Any]:
        opening: dict[str, Any] = {key: block[key] for key in ("type", "index") if key in block}
        flushed = self._flush() if opening != self._open else []
        self._open, block = opening, dict(block)
        if block.get("annotations"):
            self._annotations += block.pop("annotations")
        if "text" in block:
            block["text"] = self._text.feed(block["text"])
        return [*flushed, block]

    def _flush(self) -> list[Any]:
        rest = self._text.finish()
        if self._open is None:
            return [rest] if rest else []
        annotations, self._annotations = self._annotations, []
        block = {**self._open, "text": rest}
        if annotations:
            block["annotations"] = [*map(self._text.offsets.annotation, annotations)]
        return [block] if rest or annotations else []


def _content(blocks: list[Any]) -> Any:
    return "".join(blocks) if all(isinstance(block, str) for block in blocks) else blocks

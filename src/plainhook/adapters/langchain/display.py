"""Passes the reply through `reply_text`, inside the model, since tokens are streamed from there.

The request's model is swapped for a view of it whose class is a subclass. A delegating model
would fail the `isinstance` checks of other middleware, and so switch off prompt caching.
"""

from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextvars import ContextVar
from functools import cache
from typing import Any

from langchain.agents.middleware import ModelRequest, ModelResponse
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessageChunk
from langchain_core.outputs import ChatGeneration, ChatGenerationChunk, ChatResult
from langchain_core.runnables import RunnableBinding

from plainhook.adapters.langchain.messages import is_text, retold
from plainhook.adapters.session import Session

_speaking: ContextVar[Session] = ContextVar("plainhook_session")


async def ask(
    session: Session,
    request: ModelRequest[Any],
    handler: Callable[[ModelRequest[Any]], Awaitable[ModelResponse[Any]]],
) -> ModelResponse[Any]:
    """Send a request, and have the model's reply pass through the plugins."""
    token = _speaking.set(session)
    try:
        return await handler(request.override(model=_showing(request.model)))
    finally:
        _speaking.reset(token)


def _showing(model: Any) -> Any:
    if isinstance(model, RunnableBinding):
        return model.model_copy(update={"bound": _showing(model.bound)})
    return _view(model, _subclass(type(model))) if isinstance(model, BaseChatModel) else model


def _view(model: Any, kind: Any) -> Any:
    """The same pydantic object as another class. They share their state."""
    view = object.__new__(kind)
    for slot in (
        "__dict__",
        "__pydantic_fields_set__",
        "__pydantic_extra__",
        "__pydantic_private__",
    ):
        object.__setattr__(view, slot, getattr(model, slot))
    return view


@cache
def _subclass(base: Any) -> type:
    # Each method runs on a view of the base class, so that one which calls another rewrites once.
    # None asks for the run manager, through which the model could send out a raw token.
    def generate(self: Any, *arguments: Any, **keywords: Any) -> ChatResult:
        return _whole(_view(self, base)._generate(*arguments, **keywords))

    async def agenerate(self: Any, *arguments: Any, **keywords: Any) -> ChatResult:
        return _whole(await _view(self, base)._agenerate(*arguments, **keywords))

    def stream(self: Any, *arguments: Any, **keywords: Any) -> Iterator[ChatGenerationChunk]:
        reply = _Reply()
        yield from map(reply.feed, _view(self, base)._stream(*arguments, **keywords))
        yield from reply.finish()

    async def astream(self: Any, *arguments: Any, **keywords: Any) -> AsyncIterator[Any]:
        reply = _Reply()
        async for chunk in _view(self, base)._astream(*arguments, **keywords):
            yield reply.feed(chunk)
        for chunk in reply.finish():
            yield chunk

    ours = {"_generate": generate, "_agenerate": agenerate, "_stream": stream, "_astream": astream}
    # LangChain asks whether these are overridden, to learn what the model can do.
    needed = {k: v for k, v in ours.items() if getattr(base, k) is not getattr(BaseChatModel, k)}
    return type(base.__name__, (base,), {"__module__": base.__module__, **needed})


def _whole(result: ChatResult) -> ChatResult:
    show = _speaking.get().shown
    generations = [
        ChatGeneration(message=retold(each.message, show), generation_info=each.generation_info)
        for each in result.generations
    ]
    return ChatResult(generations=generations, llm_output=result.llm_output)


class _Reply:
    """A stream's chunks. Held text comes out before whatever follows it that is not text."""

    def __init__(self) -> None:
        self._session = _speaking.get()
        self._stream = self._session.host.reply(self._session.id)
        self._open: dict[str, Any] | None = None  # The block that held text is of; None if bare.

    def feed(self, chunk: ChatGenerationChunk) -> ChatGenerationChunk:
        message = chunk.message
        out: list[Any] = []
        for block in [message.content] if isinstance(message.content, str) else message.content:
            if isinstance(block, str):
                out += [self._stream.feed(block)] if block else []
            elif is_text(block):
                opening = {key: block[key] for key in ("type", "index") if key in block}
                out += self._flush() if opening != self._open else []
                self._open = opening
                out.append({**block, "text": self._stream.feed(block["text"])})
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

    def _flush(self) -> list[Any]:
        text, self._stream = self._stream.finish(), self._session.host.reply(self._session.id)
        if not text:
            return []
        return [text if self._open is None else {**self._open, "text": text}]


def _content(blocks: list[Any]) -> Any:
    return "".join(blocks) if all(isinstance(block, str) for block in blocks) else blocks

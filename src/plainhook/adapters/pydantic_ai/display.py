"""Passes the reply through `reply_text`. Only a wrapper model reaches every way of reading it."""

from collections.abc import AsyncGenerator, AsyncIterator, Iterator
from contextlib import asynccontextmanager
from dataclasses import replace
from typing import Any, cast

from pydantic_ai.messages import (
    ModelResponse,
    ModelResponseStreamEvent,
    PartDeltaEvent,
    PartEndEvent,
    PartStartEvent,
    TextPart,
    TextPartDelta,
)
from pydantic_ai.models import Model, StreamedResponse
from pydantic_ai.models.wrapper import WrapperModel

from plainhook.adapters.session import Session
from plainhook.text.reply import ReplyStream


class ShownModel(WrapperModel):
    def __init__(self, wrapped: Model, session: Session) -> None:
        super().__init__(wrapped)
        self._session = session

    async def request(self, *arguments: Any, **keywords: Any) -> ModelResponse:
        response = await super().request(*arguments, **keywords)
        texts = [self._session.shown(p.content) for p in response.parts if isinstance(p, TextPart)]
        return _with_texts(response, texts)

    @asynccontextmanager
    async def request_stream(
        self, *arguments: Any, **keywords: Any
    ) -> AsyncGenerator[StreamedResponse]:
        async with super().request_stream(*arguments, **keywords) as stream:
            yield cast(StreamedResponse, _ShownStream(stream, self._session))


class _ShownStream:
    """Stands in for a `StreamedResponse`, which still holds all the state but the shown text."""

    def __init__(self, stream: StreamedResponse, session: Session) -> None:
        self._stream, self._session = stream, session
        self._replies: dict[int, ReplyStream] = {}
        self._shown: dict[int, str] = {}
        self._events = self._iterate()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def __setattr__(self, name: str, value: Any) -> None:
        if "_events" in vars(self):
            setattr(self._stream, name, value)
        else:
            super().__setattr__(name, value)

    def __aiter__(self) -> AsyncIterator[ModelResponseStreamEvent]:
        return self._events

    def get(self) -> ModelResponse:
        return _with_texts(self._stream.get(), list(self._shown.values()))

    async def _iterate(self) -> AsyncIterator[ModelResponseStreamEvent]:
        async for event in self._stream:
            for shown in self._show(event):
                yield shown
        for index in self._replies:  # Text may go on after another part has begun.
            for shown in self._flush(index):
                yield shown

    def _show(self, event: ModelResponseStreamEvent) -> Iterator[ModelResponseStreamEvent]:
        match event:
            case PartStartEvent(index=index, part=TextPart() as part):
                self._replies[index] = self._session.host.reply(self._session.id)
                self._shown[index] = self._replies[index].feed(part.content)
                yield replace(event, part=replace(part, content=self._shown[index]))
            case PartDeltaEvent(index=index, delta=TextPartDelta() as delta):
                if text := self._replies[index].feed(delta.content_delta):
                    self._shown[index] += text
                    yield replace(event, delta=replace(delta, content_delta=text))
            case PartEndEvent(index=index, part=TextPart() as part):
                yield from self._flush(index)
                yield replace(event, part=replace(part, content=self._shown[index]))
            case _:
                yield event

    def _flush(self, index: int) -> Iterator[PartDeltaEvent]:
        if text := self._replies[index].finish():
            self._shown[index] += text
            yield PartDeltaEvent(index=index, delta=TextPartDelta(text))


def _with_texts(response: ModelResponse, texts: list[str]) -> ModelResponse:
    remaining = iter(texts)
    parts = [
        replace(part, content=next(remaining, "")) if isinstance(part, TextPart) else part
        for part in response.parts
    ]
    return replace(response, parts=parts)

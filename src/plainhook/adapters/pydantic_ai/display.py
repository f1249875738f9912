"""Passes the reply through `reply_text`. Only a wrapper model reaches every way of reading it."""

from collections.abc import AsyncGenerator, AsyncIterator, Iterator
from contextlib import asynccontextmanager
from dataclasses import replace
from typing import Any, cast

from pydantic_ai import ModelSettings, RunContext
from pydantic_ai.messages import (
    ModelMessage,
    ModelResponse,
    ModelResponseStreamEvent,
    PartDeltaEvent,
    PartEndEvent,
    PartStartEvent,
    TextPart,
    TextPartDelta,
)
from pydantic_ai.models import Model, ModelRequestParameters, StreamedResponse
from pydantic_ai.models.wrapper import WrapperModel

from plainhook.adapters.kit import Session, ShownText, signed_length
from plainhook.adapters.pydantic_ai.messages import (
    is_signed,
    moved_citations,
    moved_details,
    with_text,
)


class ShownModel(WrapperModel):
    """A model whose replies go through the `reply_text` hook, streamed or whole."""

    def __init__(self, wrapped: Model, session: Session) -> None:
        super().__init__(wrapped)
        self._session = session

    async def request(
        self,
        messages: list[ModelMessage],
        model_settings: ModelSettings | None,
        model_request_parameters: ModelRequestParameters,
    ) -> ModelResponse:
        response = await super().request(messages, model_settings, model_request_parameters)
        if _is_constrained(model_request_parameters):
            return response
        texts = [self._session.shown(p.content) for p in response.parts if isinstance(p, TextPart)]
        return _with_texts(response, texts)

    @asynccontextmanager
    async def request_stream(
        self,
        messages: list[ModelMessage],
        model_settings: ModelSettings | None,
        model_request_parameters: ModelRequestParameters,
        run_context: RunContext[Any] | None = None,
    ) -> AsyncGenerator[StreamedResponse]:
        request = messages, model_settings, model_request_parameters, run_context
        async with super().request_stream(*request) as stream:
            if _is_constrained(model_request_parameters):
                yield stream
            else:
                yield cast(StreamedResponse, _ShownStream(stream, self._session))


def _is_constrained(parameters: ModelRequestParameters) -> bool:
    """Whether the reply's text may be parsed as structured output."""
    return parameters.output_object is not None


class _ShownStream:
    """Stands in for a `StreamedResponse`, which still holds all the state but the shown text."""

    def __init__(self, stream: StreamedResponse, session: Session) -> None:
        self._stream, self._session = stream, session
        self._texts: dict[int, ShownText] = {}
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
        return _with_texts(self._stream.get(), [text.shown for text in self._texts.values()])

    async def _iterate(self) -> AsyncIterator[ModelResponseStreamEvent]:
        async for event in self._stream:
            for shown in self._show(event):
                yield shown
        for index in self._texts:  # Text may go on after another part has begun.
            for shown in self._flush(index):
                yield shown

    def _show(self, event: ModelResponseStreamEvent) -> Iterator[ModelResponseStreamEvent]:
        match event:
            case PartStartEvent(index=index, part=TextPart() as part):
                text = self._texts[index] = ShownText(self._session)
                text.feed(part.content)
                if part.citations:  # They come only once the text is complete.
                    text.finish()
                yield replace(event, part=with_text(part, text.shown))
            case PartDeltaEvent(index=index, delta=TextPartDelta() as delta):
                shown = self._shown_delta(self._texts[index], delta)
                if shown.content_delta or shown.citations_delta or shown.provider_details:
                    yield replace(event, delta=shown)
            case PartEndEvent(index=index, part=TextPart() as part):
                yield from self._flush(index)
                yield replace(event, part=with_text(part, self._texts[index].shown))
            case _:
                yield event

    def _shown_delta(self, text: ShownText, delta: TextPartDelta) -> TextPartDelta:
        ready = text.feed(delta.content_delta)
        if not delta.citations_delta:
            return replace(delta, content_delta=ready)
        ready += text.finish()
        offsets = text.offsets
        return replace(
            delta,
            content_delta=ready,
            citations_delta=moved_citations(delta.citations_delta, offsets),
            provider_details=moved_details(delta.provider_details, delta.provider_name, offsets),
        )

    def _flush(self, index: int) -> Iterator[PartDeltaEvent]:
        if rest := self._texts[index].finish():
            yield PartDeltaEvent(index=index, delta=TextPartDelta(rest))


def _with_texts(response: ModelResponse, texts: list[str]) -> ModelResponse:
    """What a signature covers goes into the history as it came."""
    covered = signed_length(map(is_signed, response.parts))
    parts, remaining = list(response.parts), iter(texts)
    for at, part in enumerate(parts):
        if isinstance(part, TextPart):
            text = next(remaining, "")
            parts[at] = part if at < covered else with_text(part, text)
    return replace(response, parts=parts)

"""The agent's model, wrapped for what no hook can do: display, retry, and going on when idle."""

import inspect
import sys
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import aclosing
from dataclasses import replace
from typing import Any

from agents import Model, ModelResponse, Usage

from plainhook.adapters.openai_agents import items
from plainhook.adapters.openai_agents.display import Display
from plainhook.adapters.openai_agents.run import Run, Runs

_PARAMETERS = list(inspect.signature(Model.get_response).parameters)[1:]
_PREAMBLE = ("response.created", "response.in_progress")


class HookedModel(Model):
    def __init__(self, selection: str | Model | None, runs: Runs) -> None:
        self.selection, self._runs = selection, runs
        self.model = selection if isinstance(selection, str) else getattr(selection, "model", None)
        """The name, which the SDK reads from any model."""

    @property
    def _real(self) -> Model:
        if isinstance(self.selection, Model):
            return self.selection
        return self._runs.current.config.model_provider.get_model(self.selection)

    def get_retry_advice(self, request: Any) -> Any:
        return self._real.get_retry_advice(request)

    def _get_request_settings(self, *arguments: Any, **keywords: Any) -> Any:
        return self._real._get_request_settings(*arguments, **keywords)

    def _supports_default_prompt_cache_key(self) -> bool:
        return bool(getattr(self._real, "_supports_default_prompt_cache_key", bool)())

    async def close(self) -> None:
        if isinstance(self.selection, Model):
            await self.selection.close()

    async def _cleanup_on_run_end(self, owner: object) -> None:
        """The only call that the runner makes however a run ends. It is in a `finally`."""
        for run in self._runs.owned_by(owner):
            await run.cut_short(sys.exception())
        if isinstance(self.selection, Model):
            await self.selection._cleanup_on_run_end(owner)

    async def get_response(self, *arguments: Any, **request: Any) -> ModelResponse:
        request |= zip(_PARAMETERS, arguments, strict=False)
        run, failures = self._runs.current, 0
        while True:
            try:
                response = await self._real.get_response(**request)
            except BaseException as error:
                await _retry_or_raise(run, error, failures := failures + 1)
            else:
                if display := _display(run, request):
                    response = replace(response, output=display.output(response.output))
                if not await _goes_on(run, request, response):
                    return response
                failures = 0
            request["input"] = await run.request()

    async def stream_response(self, *arguments: Any, **request: Any) -> AsyncIterator[Any]:
        request |= zip(_PARAMETERS, arguments, strict=False)
        run, failures = self._runs.current, 0
        while True:
            last, begun = None, False
            try:
                async with aclosing(self._events(run, request)) as events:
                    async for event in events:
                        begun |= event.type not in _PREAMBLE
                        if event.type == "response.completed":
                            last = event
                        else:
                            yield event
            except BaseException as error:
                await _retry_or_raise(run, error, failures := failures + 1, can_retry=not begun)
            else:
                if last is None:
                    return
                if not await _goes_on(run, request, _response(last.response)):
                    yield last
                    return
                failures = 0
            request["input"] = await run.request()

    async def _events(self, run: Run, request: dict[str, Any]) -> AsyncGenerator[Any]:
        display = _display(run, request)
        stream: Any = self._real.stream_response(**request)
        try:
            async for event in stream:
                for shown in display.events(event) if display else [event]:
                    yield shown
        finally:
            if hasattr(stream, "aclose"):
                await stream.aclose()


def _display(run: Run, request: dict[str, Any]) -> Display | None:
    schema = request.get("output_schema")
    is_constrained = schema is not None and not schema.is_plain_text()
    return (
        Display(run.session) if run.session.host.handles("reply") and not is_constrained else None
    )


async def _retry_or_raise(
    run: Run, error: BaseException, failures: int, can_retry: bool = True
) -> None:
    if not (
        can_retry and isinstance(error, Exception) and await run.session.retry(error, failures)
    ):
        await run.cut_short(error)
        raise error


async def _goes_on(run: Run, request: dict[str, Any], response: ModelResponse) -> bool:
    """If a reply would end the run, let plugins post. The runner then never sees that reply."""
    server_history = request.get("previous_response_id") or request.get("conversation_id")
    if server_history or not items.is_final(response.output):
        return False
    await run.answered(response.output, response.usage)
    await run.session.idle()
    run.idled = True
    if posts := run.session.posts(idle=True):
        run.usage.add(response.usage)
        run.add([*response.to_input_items(), *items.said(posts)])
    return bool(posts)


def _response(streamed: Any) -> ModelResponse:
    counts = ("input_tokens", "output_tokens", "total_tokens")
    details = ("input_tokens_details", "output_tokens_details")
    usage = {name: getattr(streamed.usage, name) for name in counts + details if streamed.usage}
    return ModelResponse(streamed.output, Usage(requests=1, **usage), streamed.id)

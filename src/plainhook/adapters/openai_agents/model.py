"""The agent's model, wrapped for what no hook can do: display, retry, and going on when idle."""

import inspect
import sys
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import aclosing
from dataclasses import replace
from operator import attrgetter
from typing import Any

from agents import Model, ModelResponse, Usage

from plainhook.adapters.openai_agents import _internals
from plainhook.adapters.openai_agents.display import Display
from plainhook.adapters.openai_agents.run import Run, Runs, is_final, user_messages

_PARAMETERS = list(inspect.signature(Model.get_response).parameters)[1:]
_PREAMBLE = ("response.created", "response.in_progress")


class HookedModel(Model):
    """Changes requests and responses, and forwards all else to the real model."""

    def __init__(self, selection: str | Model | None, runs: Runs) -> None:
        self.selection, self._runs = selection, runs
        self.model = selection if isinstance(selection, str) else getattr(selection, "model", None)
        """The name, which the SDK reads from any model."""

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__") or "selection" not in vars(self):  # As while it is copied.
            raise AttributeError(name)
        return getattr(self._real, name)

    @property
    def _real(self) -> Any:
        if isinstance(self.selection, Model):
            return self.selection
        try:
            run = self._runs.current
        except LookupError:  # A name has no model outside a turn, so the SDK's defaults answer.
            return super()
        if self.selection not in run.resolved:
            run.resolved[self.selection] = run.provider.get_model(self.selection)
        return run.resolved[self.selection]

    async def _run_ended(self, owner: object) -> None:
        models = [self.selection] if isinstance(self.selection, Model) else []
        for run in self._runs.owned_by(owner):
            await run.cut_short(sys.exception())
            models += [run.resolved.popitem()[1] for _ in range(len(run.resolved))]
        for model in models:
            await getattr(model, _internals.RUN_END_METHOD)(owner)

    async def get_response(self, *arguments: Any, **request: Any) -> ModelResponse:
        request |= zip(_PARAMETERS, arguments, strict=False)
        run, failures = self._runs.current, 0
        while True:
            try:
                response: ModelResponse = await self._real.get_response(**request)
            except BaseException as error:
                await _retry_or_raise(run, error, failures := failures + 1)
            else:
                if display := _display(run, request):
                    response = replace(response, output=display.output(response.output))
                if not await _goes_on(run, request, response, response):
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
                decision = _internals.turn_decision(last)
                if not await _goes_on(run, request, _response(last.response), decision):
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


def _forward_inherited_methods() -> None:
    """`__getattr__` misses the methods that `Model` defines, and each release adds some."""
    setattr(HookedModel, _internals.RUN_END_METHOD, HookedModel._run_ended)
    for name in vars(Model).keys() - vars(HookedModel).keys() - _internals.NOT_FORWARDED:
        if inspect.isfunction(vars(Model)[name]) and not name.startswith("__"):
            setattr(HookedModel, name, property(attrgetter(f"_real.{name}")))


_forward_inherited_methods()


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


async def _goes_on(
    run: Run, request: dict[str, Any], response: ModelResponse, decision: Any
) -> bool:
    """If a reply would end the run, let plugins post. The runner then never sees that reply."""
    server_history = request.get("previous_response_id") or request.get("conversation_id")
    # A model may say that its reply is only a progress message, or a place to pause.
    is_unfinished = getattr(decision, "end_turn", None) is False
    is_unfinished |= bool(getattr(decision, "checkpoint_reason", None))
    if server_history or is_unfinished or not is_final(response.output):
        return False
    await run.answered(response.output, response.usage)
    await run.session.idle()
    run.idled = True
    if posts := run.session.posts(idle=True):
        run.usage.add(response.usage)
        run.add([*response.to_input_items(), *user_messages(posts)])
    return bool(posts)


def _response(streamed: Any) -> ModelResponse:
    counts = ("input_tokens", "output_tokens", "total_tokens")
    details = ("input_tokens_details", "output_tokens_details")
    usage = {name: getattr(streamed.usage, name) for name in counts + details if streamed.usage}
    return ModelResponse(streamed.output, Usage(requests=1, **usage), streamed.id)

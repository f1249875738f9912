"""One run of a wrapped agent, followed through the agent's hooks."""

from collections.abc import Callable
from contextvars import ContextVar
from typing import Any
from weakref import WeakKeyDictionary

import attrs
from agents import AgentHooks, Model, ModelProvider, ModelResponse, RunContextWrapper, Usage
from agents.models import get_default_model

from plainhook.adapters.kit import (
    CLIENT_CALLS,
    Adapter,
    Session,
    Tokens,
    new_id,
    send_responses_input,
)
from plainhook.adapters.openai_agents._internals import runner_arguments

SessionId = str | Callable[[RunContextWrapper[Any]], str] | None


@attrs.define(eq=False)
class Run:
    """What is remembered from one turn of a run to the next."""

    session: Session
    usage: Usage
    provider: ModelProvider = attrs.field(init=False)
    resolved: dict[str | None, Model] = attrs.field(factory=dict)
    """The models that `provider` has given, by name."""
    forced_model: Any = None
    """The model of the `RunConfig`, which takes the place of every agent's."""
    owner: object = None
    """What the runner names the run by when it tells models to clean up."""
    tools: dict[int, tuple[Any, Any]] = attrs.field(factory=dict)
    busy: bool = False
    idled: bool = False
    """Whether plugins have heard that the last reply would end the run."""
    model: Any = None
    instructions: str | None = None
    input: list[Any] = attrs.field(factory=list)
    """What the runner gave for the current request."""
    _added: list[tuple[list[Any], list[Any]]] = attrs.field(factory=list)

    def add(self, added: list[Any]) -> None:
        """Put items after the current input. The SDK stores none, so later requests repeat them."""
        if added:
            self._added.append((self.input, added))

    async def request(self) -> list[Any]:
        """Begin a step, and return what is to be sent."""
        self.idled = False
        await self.session.step_started(*_names(self.model))
        whole = list(self.input)
        for earlier, added in reversed(self._added):
            if self.input[: len(earlier)] == earlier:  # Not so if the server keeps the history.
                whole[len(earlier) : len(earlier)] = added
        return await send_responses_input(self.session, self.instructions, whole)

    async def answered(self, output: list[Any], usage: Usage) -> None:
        """End a step."""
        tokens = Tokens(
            usage.input_tokens,
            usage.output_tokens,
            usage.output_tokens_details.reasoning_tokens,
            usage.input_tokens_details.cached_tokens,
            getattr(usage.input_tokens_details, "cache_write_tokens", 0) or 0,
        )
        await self.session.step_ended(tokens, not is_final(output))

    async def cut_short(self, error: BaseException | None) -> None:
        """End a run that is still going. With no error, it has paused or been handed off."""
        if self.busy:
            self.busy = False
            await (self.session.ended(error) if error else self.session.interrupted())


class Runs:
    """The runs of one `wrap`, by their context."""

    def __init__(
        self, adapter: Adapter, session_id: SessionId, provider: ModelProvider | None
    ) -> None:
        self.adapter, self._session_id, self._provider = adapter, session_id, provider
        self._default_session = new_id("ses")
        self._runs: WeakKeyDictionary[RunContextWrapper[Any], Run] = WeakKeyDictionary()
        self._current: ContextVar[Run] = ContextVar("plainhook_run")

    @property
    def current(self) -> Run:
        """The run whose turn this is. Raises `LookupError` outside a turn."""
        return self._current.get()

    def owned_by(self, owner: object) -> list[Run]:
        """The runs that the runner knows as `owner`."""
        return [run for run in list(self._runs.values()) if run.owner is owner]

    def enter(self, context: RunContextWrapper[Any], agent: Any) -> Run:
        """Make this the current run for the rest of the turn."""
        run = self._runs.get(context)
        if run is None or not run.busy:  # A paused run comes back with the same context.
            given = runner_arguments()
            key = self._session_id(context) if callable(self._session_id) else self._session_id
            session = Session(self.adapter, key or given.session_id or self._default_session)
            run = self._runs[context] = run or Run(session, context.usage)
            run.provider = self._provider or given.config.model_provider
            run.forced_model, run.owner = given.config.model, given.owner
        run.session.agent, run.model = agent.name, run.forced_model or agent.model
        self._current.set(run)
        return run


def is_final(output: list[Any]) -> bool:
    """Whether a response leaves the runner nothing to do."""
    kinds = {item["type"] if isinstance(item, dict) else item.type for item in output}
    return "message" in kinds and kinds.isdisjoint(CLIENT_CALLS)


def user_messages(texts: list[str]) -> list[Any]:
    """Posted texts as input items."""
    return [{"role": "user", "content": text} for text in texts]


def _names(model: Any) -> tuple[str, str]:
    model = getattr(model, "selection", model)
    name = getattr(model, "model", type(model).__name__) if isinstance(model, Model) else model
    provider, _, name = str(name or get_default_model()).rpartition("/")
    return provider or "openai", name


class Hooks(AgentHooks[Any]):
    """This adapter's hooks, which also call the agent's own. They fire with any model."""

    def __init__(self, runs: Runs, theirs: AgentHooks[Any] | None) -> None:
        self._runs, self._theirs = runs, theirs or AgentHooks()
        for name in ("on_start", "on_handoff", "on_tool_start", "on_tool_end"):
            setattr(self, name, getattr(self._theirs, name))

    async def on_llm_start(
        self, context: Any, agent: Any, system_prompt: str | None, input_items: list[Any]
    ) -> None:
        run = self._runs.current
        if not run.busy:
            run.busy = True
            await run.session.started()
        run.instructions, run.input = system_prompt, list(input_items)
        run.add(user_messages(run.session.posts(idle=False)))
        # The list is the runner's own for this request; the items in it are the history's.
        input_items[:] = await run.request()
        await self._theirs.on_llm_start(context, agent, system_prompt, input_items)

    async def on_llm_end(self, context: Any, agent: Any, response: ModelResponse) -> None:
        if not (run := self._runs.current).idled:
            await run.answered(response.output, response.usage)
        await self._theirs.on_llm_end(context, agent, response)

    async def on_end(self, context: Any, agent: Any, output: Any) -> None:
        if not (run := self._runs.current).idled:
            await run.session.idle()  # It is too late to go on: posts wait for the next run.
        run.busy = False
        await run.session.ended()
        await self._theirs.on_end(context, agent, output)

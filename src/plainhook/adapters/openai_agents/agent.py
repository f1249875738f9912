"""The SDK has no plugin object, so a copy of the agent gets our tools, hooks and model."""

import copy
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar

from agents import Agent, Handoff, Model, ModelProvider, RunContextWrapper, Tool

from plainhook import PlainhookError
from plainhook.adapters.kit import Adapter, Options, Root, ToolMap, report_clash
from plainhook.adapters.openai_agents._internals import handoff_target, set_handoff_target
from plainhook.adapters.openai_agents.model import HookedModel
from plainhook.adapters.openai_agents.run import Hooks, Runs, SessionId
from plainhook.adapters.openai_agents.tools import hooked, offer

A = TypeVar("A", bound=Agent[Any])

_NEED_THE_MODEL = ("reply", "retry", "experimental.idle", "event")


def wrap(
    agent: A,
    options: Options = None,
    *,
    root: Root = None,
    tools: ToolMap | None = None,
    session_id: SessionId = None,
    model_provider: ModelProvider | None = None,
) -> A:
    """A copy of `agent`, and of all that it hands off to, in which every plugin runs.

    `options` may be a ready `Host`. `tools` maps the agent's own file and shell tools.
    `session_id` is a string, or a function from a run's context to one. `model_provider` resolves
    the names of models. Both default to what the run was given.
    """
    if hasattr(agent, "_plainhook"):
        raise PlainhookError(f"the agent {agent.name!a} is wrapped already")
    runs = Runs(Adapter("openai-agents", options, root, tools), session_id, model_provider)
    wrapped: A = _Wrapping(runs).agent(agent, {})
    return wrapped


class _Wrapping:
    """What the agents of one `wrap` share."""

    def __init__(self, runs: Runs) -> None:
        self._host = runs.adapter.host
        self._runs = runs
        self._offered = [offer(tool, self._runs) for tool in self._host.tools]
        # `clone` builds a new agent of the same class, so the override has to be on a class.
        self._subclass: Callable[[type], type] = cache(self._make_subclass)

    def agent(self, agent: Any, done: dict[int, Any]) -> Any:
        """`done` holds the copies so far, since handoffs often go round in a circle."""
        if hasattr(agent, "_plainhook"):
            return agent
        if id(agent) in done:
            return done[id(agent)]
        wrapped = done[id(agent)] = copy.copy(agent)
        wrapped.__class__ = self._subclass(type(agent))
        wrapped.tools = self._with_offered(agent.tools)
        wrapped.hooks = Hooks(self._runs, agent.hooks)
        needed = self._offered or any(map(self._host.handles, _NEED_THE_MODEL))
        if needed or isinstance(agent.model, Model):
            wrapped.model = HookedModel(agent.model, self._runs)
            # The SDK picks default settings by the model's name, which it can no longer see.
            wrapped.model_settings = copy.copy(agent.model_settings)
        wrapped.handoffs = [self._handoff(each, done) for each in agent.handoffs]
        return wrapped

    def _with_offered(self, theirs: list[Tool]) -> list[Tool]:
        taken = {tool.name for tool in theirs}
        for name in taken & {tool.name for tool in self._offered}:
            report_clash(name)
        return [*theirs, *(tool for tool in self._offered if tool.name not in taken)]

    def _handoff(self, handoff: Any, done: dict[int, Any]) -> Any:
        if not isinstance(handoff, Handoff):
            return self.agent(handoff, done)
        if hasattr(handoff, "_plainhook"):
            return handoff
        target = handoff_target(handoff)

        async def invoke(context: RunContextWrapper[Any], arguments: str) -> Any:
            chosen = await handoff.on_invoke_handoff(context, arguments)
            return known if chosen is target else self.agent(chosen, {})

        wrapped: Any = copy.copy(handoff)
        wrapped.on_invoke_handoff, wrapped._plainhook = invoke, True
        if known := target and self.agent(target, done):
            set_handoff_target(wrapped, known)
        return wrapped

    def _make_subclass(self, base: Any) -> type:
        async def get_all_tools(agent: Any, context: RunContextWrapper[Any]) -> list[Tool]:
            """The runner calls this first in every turn, and it alone sees MCP tools."""
            run = self._runs.enter(context, agent)
            agent.handoffs[:] = [self._handoff(each, {}) for each in agent.handoffs]
            theirs = await base.get_all_tools(agent, context)
            # Tools are copied once for each run. The original is kept so that its id stays its own.
            for tool in theirs:
                if id(tool) not in run.tools:
                    run.tools[id(tool)] = tool, hooked(tool, run.session)
            return [run.tools[id(tool)][1] for tool in theirs]

        members = {"get_all_tools": get_all_tools, "_plainhook": True, "__module__": __name__}
        return type(base.__name__, (base,), members)

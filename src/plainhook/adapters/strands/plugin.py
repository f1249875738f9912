"""The Strands plugin, which follows each run of an agent."""

import sys
from collections.abc import AsyncGenerator
from typing import Any

from strands import Agent
from strands.hooks import (
    AfterInvocationEvent,
    AfterModelCallEvent,
    AfterToolCallEvent,
    BeforeInvocationEvent,
    BeforeModelCallEvent,
    BeforeToolCallEvent,
    HookOrder,
)
from strands.middleware import InvokeModelContext, InvokeModelStage, ModelStopReason, TypedEvent
from strands.plugins import Plugin
from strands.types.content import ContentBlock
from strands.types.exceptions import ContextWindowOverflowException

from plainhook.adapters import kit
from plainhook.adapters.strands import display, messages, tools


class Plainhook(Plugin):
    """Runs every plugin in an agent, or in several. `options` may be a ready `Host`."""

    name = "plainhook"

    def __init__(
        self,
        options: kit.Options = None,
        *,
        root: kit.Root = None,
        tools: kit.ToolMap | None = None,
    ) -> None:
        super().__init__()
        self._adapter = kit.Adapter("strands", options, root, tools)
        self.host = self._adapter.host

    def init_agent(self, agent: Agent) -> None:
        """Strands calls this as it builds the agent."""
        session = kit.Session(self._adapter, "", agent.name)
        hooks = _AgentHooks(session, tools.offer(agent, session))
        add = agent.hooks.add_callback
        add(BeforeInvocationEvent, hooks.before_run)
        add(AfterInvocationEvent, hooks.after_run)
        add(BeforeModelCallEvent, hooks.add_posts)
        add(AfterModelCallEvent, hooks.retry, order=HookOrder.SDK_LAST)
        # Early, so that whoever approves a call sees it as it will run.
        add(BeforeToolCallEvent, hooks.before_tool, order=HookOrder.INTERVENTION_OUTPUT)
        add(AfterToolCallEvent, hooks.after_tool)
        agent.add_middleware(InvokeModelStage, hooks.around_model)


class _AgentHooks:
    """The callbacks for one agent, which has one conversation and one run at a time."""

    def __init__(self, session: kit.Session, own_tools: set[str]) -> None:
        self._session, self._own_tools = session, own_tools
        self._is_running = False

    async def before_run(self, event: BeforeInvocationEvent) -> None:
        self._session.id = event.agent.session_id
        if not self._is_running:  # It fires again when a failed gate resumes the run.
            self._is_running = True
            await self._session.started()

    async def after_run(self, event: AfterInvocationEvent) -> None:
        stop_reason = event.result.stop_reason if event.result else None
        # A structured answer is a tool call, so the run then stops with `tool_use`.
        has_answered = event.result is not None and event.result.structured_output is not None
        if event.resume is None and (stop_reason == "end_turn" or has_answered):
            await self._session.idle()
            if posts := self._session.posts(idle=True):
                event.resume = [ContentBlock(text=text) for text in posts]
        if event.resume is not None:
            return
        self._is_running = False
        if stop_reason in ("interrupt", "cancelled"):
            await self._session.interrupted()
        else:
            # The event has no field for the error, but it fires while that error is being raised.
            await self._session.ended(None if event.result else sys.exception())

    def add_posts(self, event: BeforeModelCallEvent) -> None:
        """Posts join the last user message, since some providers want the roles to alternate."""
        history = event.agent.messages
        if history and history[-1]["role"] == "user" and (posts := self._session.posts(idle=False)):
            history[-1]["content"] = history[-1]["content"] + [ContentBlock(text=p) for p in posts]

    async def retry(self, event: AfterModelCallEvent) -> None:
        # Strands has its own answers to throttling and to a full context.
        error = event.exception
        if error and not (event.retry or isinstance(error, ContextWindowOverflowException)):
            event.retry = await self._session.retry(error, event.attempt_count)

    async def before_tool(self, event: BeforeToolCallEvent) -> None:
        if self._is_the_models(event):
            await tools.before(self._session, event)

    async def after_tool(self, event: AfterToolCallEvent) -> None:
        if self._is_the_models(event) and event.cancel_message is None:
            await tools.after(self._session, event)

    async def around_model(
        self, context: InvokeModelContext, call_model: Any
    ) -> AsyncGenerator[TypedEvent, None]:
        session, config = self._session, context.model.get_config()
        await session.step_started(
            model=config.get("model_id", "") if isinstance(config, dict) else ""
        )
        if session.host.handles("context"):
            context = await messages.outgoing(session, context)
        events = call_model(context)
        if session.host.handles("reply") and not context.structured_output_model:
            events = display.shown(session, events)
        async for event in events:
            if isinstance(event, ModelStopReason):
                await session.step_ended(_tokens(event), event.stop_reason == "tool_use")
            yield event

    def _is_the_models(self, event: BeforeToolCallEvent | AfterToolCallEvent) -> bool:
        """Outside a run the application is calling. A plugin's tool fires the hooks itself."""
        return self._is_running and event.tool_use["name"] not in self._own_tools


def _tokens(event: ModelStopReason) -> kit.Tokens:
    usage = event.usage
    # Providers differ on whether `inputTokens` has the cached ones in it. The total always has.
    return kit.Tokens(
        input=max(usage["inputTokens"], usage["totalTokens"] - usage["outputTokens"]),
        output=usage["outputTokens"],
        cache_read=usage.get("cacheReadInputTokens", 0),
        cache_write=usage.get("cacheWriteInputTokens", 0),
    )

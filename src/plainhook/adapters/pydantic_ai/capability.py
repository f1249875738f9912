"""The capability, which follows a run from its start to its end."""

from __future__ import annotations  # Some of these aliases are strings at run time.

import copy
from typing import Any, Self

from pydantic_ai import AgentRunResult, DeferredToolRequests, ModelRequestNode, RunContext
from pydantic_ai.capabilities import (
    AbstractCapability,
    AgentNode,
    NodeResult,
    WrapRunHandler,
    WrapToolExecuteHandler,
)
from pydantic_ai.exceptions import RetryModelRequest
from pydantic_ai.messages import ModelResponse, ToolCallPart
from pydantic_ai.models import Model, ModelRequestContext
from pydantic_ai.tools import ToolDefinition
from pydantic_ai.toolsets import FunctionToolset
from pydantic_graph import End

from plainhook.adapters.kit import Adapter, Options, Root, Session, Tokens, ToolMap
from plainhook.adapters.pydantic_ai import messages, tools
from plainhook.adapters.pydantic_ai.display import ShownModel


class Plainhook(AbstractCapability[Any]):
    """Runs every plugin in an agent. `options` may be a ready `Host`."""

    def __init__(
        self, options: Options = None, *, root: Root = None, tools: ToolMap | None = None
    ) -> None:
        self._adapter = Adapter("pydantic-ai", options, root, tools)
        self.host = self._adapter.host
        self._session = Session(self._adapter, "")
        self._offered = {tool.name for tool in self.host.tools}

    async def for_run(self, ctx: RunContext[Any]) -> Self:
        run = copy.copy(self)
        run._session = _session(self._adapter, ctx)
        return run

    def get_toolset(self) -> FunctionToolset[Any] | None:
        if not self._offered:
            return None
        return tools.toolset(self.host.tools, lambda ctx: _session(self._adapter, ctx))

    def get_wrapper_model(self, model: Model) -> Model | None:
        return ShownModel(model, self._session) if self.host.handles("reply") else None

    async def wrap_run(
        self, ctx: RunContext[Any], *, handler: WrapRunHandler
    ) -> AgentRunResult[Any]:
        await self._session.started()
        try:
            result = await handler()
        except BaseException as error:
            await self._session.ended(error)
            raise
        paused = isinstance(result.output, DeferredToolRequests)
        await (self._session.interrupted() if paused else self._session.ended())
        return result

    async def before_node_run(
        self, ctx: RunContext[Any], *, node: AgentNode[Any]
    ) -> AgentNode[Any]:
        if isinstance(node, ModelRequestNode):
            for text in self._session.posts(idle=False):
                ctx.enqueue(text)
        return node

    async def after_node_run(
        self, ctx: RunContext[Any], *, node: AgentNode[Any], result: NodeResult[Any]
    ) -> NodeResult[Any]:
        if isinstance(result, End) and not isinstance(result.data.output, DeferredToolRequests):
            await self._session.idle()
            for text in self._session.posts(idle=True):
                ctx.enqueue(text, priority="when_idle")
        return result

    async def prepare_model_request(
        self, ctx: RunContext[Any], request_context: ModelRequestContext
    ) -> ModelRequestContext:
        # Unlike `before_model_request`, this fires again on a retry, so a plugin can fix it.
        model = request_context.model
        await self._session.step_started(model.system, model.model_name)
        return await messages.outgoing(self._session, request_context)

    async def after_model_request(
        self, ctx: RunContext[Any], *, request_context: ModelRequestContext, response: ModelResponse
    ) -> ModelResponse:
        usage = response.usage
        tokens = Tokens(
            usage.input_tokens,
            usage.output_tokens,
            usage.output_reasoning_tokens,
            usage.cache_read_tokens,
            usage.cache_write_tokens,
        )
        await self._session.step_ended(tokens, bool(response.tool_calls), float(usage.cost or 0))
        return response

    async def on_model_request_error(
        self, ctx: RunContext[Any], *, request_context: ModelRequestContext, error: Exception
    ) -> ModelResponse:
        if await self._session.retry(error, request_context.attempt):
            raise RetryModelRequest from error
        raise error

    async def wrap_tool_execute(
        self,
        ctx: RunContext[Any],
        *,
        call: ToolCallPart,
        tool_def: ToolDefinition,
        args: dict[str, Any],
        handler: WrapToolExecuteHandler,
    ) -> Any:
        if call.tool_name in self._offered:
            return await handler(args)
        return await tools.execute(self._session, ctx, call, args, handler)


def _session(adapter: Adapter, ctx: RunContext[Any]) -> Session:
    name = ctx.agent.name if ctx.agent else None
    return Session(adapter, ctx.conversation_id or "", name or "")

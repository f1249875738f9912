"""The middleware. Each hook has one body, which `invoke` and `ainvoke` share."""

from collections.abc import Awaitable, Callable, Iterable
from dataclasses import replace
from functools import partial
from itertools import count
from typing import Any

from langchain.agents.middleware import (
    AgentMiddleware,
    ModelRequest,
    ModelResponse,
    ToolCallRequest,
    hook_config,
)
from langchain_core.messages import AIMessage, HumanMessage
from langchain_core.tools import BaseTool
from langgraph.config import get_config
from langgraph.errors import GraphBubbleUp

from plainhook.adapters.kit import (
    Adapter,
    Options,
    Root,
    Session,
    Tokens,
    ToolMap,
    report_clash,
    run_sync,
)
from plainhook.adapters.langchain import deepagents, display, messages
from plainhook.adapters.langchain.run_end import RUN_ENDS
from plainhook.adapters.langchain.tools import execute, execute_offered, offer

_Request = ModelRequest[Any]
_Response = ModelResponse[Any]


class PlainhookMiddleware(AgentMiddleware[Any, Any, Any]):
    """Runs every plugin in an agent. `options` may be a ready `Host`.

    `tools` maps the agent's own file and shell tools. `backend` is a deep agent's backend.
    """

    def __init__(
        self,
        options: Options = None,
        *,
        root: Root = None,
        tools: ToolMap | None = None,
        backend: Any = None,
    ) -> None:
        self._adapter = Adapter("langchain", options, root, tools)
        self.host = self._adapter.host
        self.tools = [offer(tool) for tool in self.host.tools]
        self._backend = backend

    def wrap_model_call(
        self, request: _Request, handler: Callable[[_Request], _Response]
    ) -> _Response:
        session = self._session(request.state, blocking=True)
        return run_sync(self._step(session, request, _awaitable(handler)))

    async def awrap_model_call(
        self, request: _Request, handler: Callable[[_Request], Awaitable[_Response]]
    ) -> _Response:
        return await self._step(self._session(request.state), request, handler)

    def wrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Any]
    ) -> Any:
        session = self._session(request.state, blocking=True)
        return run_sync(self._tool(session, request, _awaitable(handler)))

    async def awrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Awaitable[Any]]
    ) -> Any:
        return await self._tool(self._session(request.state), request, handler)

    @hook_config(can_jump_to=["model"])
    def after_agent(self, state: Any, runtime: Any) -> dict[str, Any] | None:
        return run_sync(_stop(self._session(state, blocking=True)))

    @hook_config(can_jump_to=["model"])
    async def aafter_agent(self, state: Any, runtime: Any) -> dict[str, Any] | None:
        return await _stop(self._session(state))

    def _session(self, state: Any, blocking: bool = False) -> Session:
        config = get_config()
        settings, history = config.get("configurable", {}), state.get("messages")
        # With no thread, a conversation is known by its first message, which keeps its id.
        key = str(settings.get("thread_id") or (history[0].id if history else ""))
        if settings.get("ls_agent_type") == "subagent":  # It inherits its parent's thread.
            key += "/" + settings.get("checkpoint_ns", "").rpartition("|")[0]
        agent = config.get("metadata", {}).get("lc_agent_name", "")
        return Session(self._adapter, key, agent, blocking)

    async def _step(
        self,
        session: Session,
        request: _Request,
        handler: Callable[[_Request], Awaitable[_Response]],
    ) -> _Response:
        if await _begin(session):
            self._report_clashes(request)
        posts = session.posts(idle=False)
        said = [HumanMessage(text) for text in posts]
        if said:
            request = request.override(messages=[*request.messages, *said])
        try:
            response = await _ask(session, request, handler)
        except BaseException:
            session.requeue(posts)
            raise
        return replace(response, result=[*said, *response.result]) if said else response

    def _report_clashes(self, request: _Request) -> None:
        """LangChain lets the agent's own tool take the place of ours, and says nothing."""
        ours = {tool.name: tool for tool in self.tools}
        for tool in request.tools:
            if isinstance(tool, BaseTool) and ours.get(tool.name, tool) is not tool:
                report_clash(tool.name)

    async def _tool(
        self,
        session: Session,
        request: ToolCallRequest,
        handler: Callable[[ToolCallRequest], Awaitable[Any]],
    ) -> Any:
        await _begin(session)  # A paused run resumes here.
        if reply := _first_reply(reversed(request.state["messages"])):
            session.message_id = reply.id or ""
        if any(request.tool is tool for tool in self.tools):
            return await execute_offered(session, request, handler)
        files = deepagents.files(request, self._backend)
        return await execute(session, deepagents.covered(request, self), handler, files)


async def _begin(session: Session) -> bool:
    """Start a turn unless one is running. A `before_agent` node would use up a recursion step."""
    if session.host.sessions.busy(session.id):
        return False
    RUN_ENDS.follow(session)
    await session.started()
    return True


def _awaitable(handler: Callable[[Any], Any]) -> Callable[[Any], Awaitable[Any]]:
    async def call(request: Any) -> Any:
        return handler(request)

    return call


async def _ask(
    session: Session, request: _Request, handler: Callable[[_Request], Awaitable[_Response]]
) -> _Response:
    if session.host.handles("reply"):
        handler = partial(display.ask, session, handler=handler)
    for attempt in count(1):
        await session.step_started(*_names(request.model))
        try:
            response = await handler(await messages.outgoing(session, request))
            break
        except Exception as error:
            if isinstance(error, GraphBubbleUp) or not await session.retry(error, attempt):
                raise
    if reply := _first_reply(response.result):
        await session.step_ended(_tokens(reply.usage_metadata or {}), bool(reply.tool_calls))
    return response


async def _stop(session: Session) -> dict[str, Any] | None:
    await session.idle()
    if posts := session.posts(idle=True):
        return {"messages": [HumanMessage(text) for text in posts], "jump_to": "model"}
    await session.ended()
    return None


def _first_reply(history: Iterable[object]) -> AIMessage | None:
    return next((message for message in history if isinstance(message, AIMessage)), None)


def _names(model: Any) -> tuple[str, str]:
    """A model's provider and id. `ChatAnthropic` from `langchain_anthropic` gives `anthropic`."""
    model = getattr(model, "bound", model)
    packages = (kind.__module__.partition(".")[0] for kind in type(model).__mro__)
    package = next((each for each in packages if each.startswith("langchain_")), "")
    names = (getattr(model, key, None) for key in ("model", "model_name", "model_id"))
    name = next((each for each in names if isinstance(each, str)), type(model).__name__)
    return package.removeprefix("langchain_"), name


def _tokens(usage: Any) -> Tokens:
    cache = usage.get("input_token_details", {})
    return Tokens(
        usage.get("input_tokens", 0),
        usage.get("output_tokens", 0),
        usage.get("output_token_details", {}).get("reasoning") or 0,
        cache.get("cache_read") or 0,
        cache.get("cache_creation") or 0,
    )

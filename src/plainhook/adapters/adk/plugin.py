"""The ADK plugin, which follows each run of an app.

A callback that returns a value makes ADK skip the application's own callbacks. So these change
what they are given in place, and return a value only to refuse a call or to retry a request.
"""

from typing import Any

import attrs
from google.adk.agents import Context
from google.adk.agents.invocation_context import InvocationContext
from google.adk.events import Event
from google.adk.models.llm_request import LlmRequest
from google.adk.models.llm_response import LlmResponse
from google.adk.plugins import BasePlugin
from google.adk.tools.base_tool import BaseTool
from google.genai import types

from plainhook import Json, Refused
from plainhook.adapters import kit
from plainhook.adapters.adk import contents, display, tools

_ENVIRONMENT_TOOLS = ("WriteFile", "EditFile", "ReadFile", "Execute")


@attrs.define
class _AgentRun:
    """One agent's part in a run. Agents may work in parallel, each on its own branch."""

    session: kit.Session
    reply: display.ShownReply | None = None
    failures: int = 0
    """How often the current request to the model has failed."""
    posts: list[str] = attrs.field(factory=list)
    """The messages that it was made to go on for. No parallel agent may take them."""


@attrs.define
class _Run:
    session: kit.Session
    agents: dict[str, _AgentRun] = attrs.field(factory=dict)
    calls: dict[str, tuple[kit.Call, bool]] = attrs.field(factory=dict)
    """The calls that await a result, by id, each with whether it runs a command."""


class Plainhook(BasePlugin):
    """Runs every plugin in all the agents of an app. `options` may be a ready `Host`."""

    def __init__(
        self,
        options: kit.Options = None,
        *,
        root: kit.Root = None,
        tools: kit.ToolMap | None = None,
    ) -> None:
        super().__init__("plainhook")
        self._adapter = kit.Adapter("adk", options, root, tools)
        self.host = self._adapter.host
        # ADK does not say where an environment keeps its files, so only the user can.
        self._environment = kit.HERE if root or options is self.host else kit.ELSEWHERE
        self._runs: dict[str, _Run] = {}

    async def before_run_callback(self, *, invocation_context: InvocationContext) -> None:
        await self._run(invocation_context).session.started()

    async def after_run_callback(self, *, invocation_context: InvocationContext) -> None:
        if run := self._take_run(invocation_context):
            was_stopped = invocation_context.is_aborted
            await (run.session.interrupted() if was_stopped else run.session.ended())

    async def on_run_error_callback(
        self, *, invocation_context: InvocationContext, error: Exception
    ) -> None:
        if run := self._take_run(invocation_context):
            await run.session.ended(error)

    async def before_model_callback(
        self, *, callback_context: Context, llm_request: LlmRequest
    ) -> None:
        agent = self._agent_run(callback_context)
        session = agent.session
        posts, agent.posts = [*agent.posts, *session.posts(idle=False)], []
        for text in posts:
            await contents.add_user_message(callback_context, llm_request, text)
        await session.step_started(model=llm_request.model or "")
        tools.offer(llm_request, session)
        display.restore_signed_text(llm_request, callback_context.session.events)
        await contents.send(session, llm_request)
        wants_reply = self.host.handles("reply") and not tools.is_constrained(llm_request.config)
        agent.reply = display.ShownReply(session) if wants_reply else None

    async def after_model_callback(
        self, *, callback_context: Context, llm_response: LlmResponse
    ) -> None:
        agent, calls = self._agent_run(callback_context), llm_response.get_function_calls()
        if agent.reply:
            agent.reply.rewrite(llm_response)
        if llm_response.partial or any(call.name == tools.CONTINUE for call in calls):
            return
        agent.failures = 0
        await agent.session.step_ended(_tokens(llm_response), bool(calls))
        content = llm_response.content
        is_final = all(call.name == tools.ANSWER for call in calls)
        if content and is_final and not llm_response.error_code:
            await agent.session.idle()
            if posts := agent.session.posts(idle=True):
                agent.posts += posts  # For the request that the added call brings about.
                content.parts = tools.continued(content.parts or [])

    async def on_model_error_callback(
        self, *, callback_context: Context, llm_request: LlmRequest, error: Exception
    ) -> LlmResponse | None:
        if await self._ended_by_cancelling(callback_context, error):
            return None
        agent = self._agent_run(callback_context)
        agent.failures += 1
        if not await agent.session.retry(error, agent.failures):
            return None
        return LlmResponse(content=types.Content(role="model", parts=[tools.continuing_call()]))

    async def before_tool_callback(
        self, *, tool: BaseTool, tool_args: Json, tool_context: Context
    ) -> Json | None:
        if isinstance(tool, tools.OwnTool):
            return None
        files = self._environment if tool.name in _ENVIRONMENT_TOOLS else kit.HERE
        call_id = tool_context.function_call_id or kit.new_id("call")
        call = kit.Call(self._agent_run(tool_context).session, call_id, files)
        try:
            arguments = await call.before(tool.name, tool_args)
        except Refused as refusal:
            return {"error": str(refusal)}
        tool_args.clear()
        tool_args.update(arguments)
        is_command = self._adapter.tools.find(tool.name, arguments).tool == "shell"
        self._run(tool_context).calls[call_id] = call, is_command
        return None

    async def on_tool_error_callback(
        self, *, tool: BaseTool, tool_args: Json, tool_context: Context, error: Exception
    ) -> None:
        await self._ended_by_cancelling(tool_context, error)

    async def on_event_callback(
        self, *, invocation_context: InvocationContext, event: Event
    ) -> None:
        """Take tool results through the plugins, once the application's callbacks have run."""
        run = self._runs.get(invocation_context.invocation_id)
        if not run or event.partial:
            return
        for response in event.get_function_responses():
            if response.id in run.calls:
                call, is_command = run.calls.pop(response.id)
                result = kit.JsonResult(response.response or {}, is_command=is_command)
                if (output := await call.after(result.output)).changed:
                    response.response = result.changed_to(output)

    def _run(self, context: Context | InvocationContext) -> _Run:
        fresh = _Run(kit.Session(self._adapter, context.session.id))
        return self._runs.setdefault(context.invocation_id, fresh)

    def _take_run(self, context: Context | InvocationContext) -> _Run | None:
        """Forget a run that is over, and queue again the messages that no request carried."""
        run = self._runs.pop(context.invocation_id, None)
        for agent in run.agents.values() if run else ():
            agent.session.requeue(agent.posts)
        return run

    def _agent_run(self, context: Context) -> _AgentRun:
        fresh = _AgentRun(kit.Session(self._adapter, context.session.id, context.agent_name))
        return self._run(context).agents.setdefault(f"{context.branch} {context.agent_name}", fresh)

    async def _ended_by_cancelling(self, context: Context, error: Any) -> bool:
        """End the run if `error` is a cancellation, of which no other callback hears."""
        if isinstance(error, Exception):
            return False
        if run := self._take_run(context):
            await run.session.interrupted()
        return True


def _tokens(response: LlmResponse) -> kit.Tokens:
    usage = response.usage_metadata or types.GenerateContentResponseUsageMetadata()
    thoughts = usage.thoughts_token_count or 0
    return kit.Tokens(
        input=usage.prompt_token_count or 0,
        output=(usage.candidates_token_count or 0) + thoughts,
        reasoning=thoughts,
        cache_read=usage.cached_content_token_count or 0,
    )

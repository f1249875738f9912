"""The agent's tools go through the hooks, and the plugins' tools are offered to the agent."""

from collections.abc import Awaitable, Callable
from contextvars import ContextVar
from dataclasses import replace
from typing import Any

from langchain.agents.middleware import ToolCallRequest
from langchain_core.messages import ToolCall, ToolMessage
from langchain_core.tools import StructuredTool
from langgraph.errors import GraphBubbleUp
from langgraph.types import Command

from plainhook._plugins.dispatch import run_sync
from plainhook._tools.types import Tool
from plainhook.adapters.kit.calls import Call
from plainhook.adapters.kit.exit_status import with_exit_status
from plainhook.adapters.kit.session import Session
from plainhook.adapters.langchain import deepagents as deep
from plainhook.errors import Refused, explain

_Handler = Callable[[ToolCallRequest], Awaitable[Any]]

# A tool with a plain JSON Schema is given no runtime, and loses an argument named `config`.
_running: ContextVar[tuple[Session, ToolCall]] = ContextVar("plainhook_call")


def offer(tool: Tool) -> StructuredTool:
    async def run(**_: Any) -> ToolMessage:
        session, call = _running.get()
        result = await session.call_tool(tool.name, call["args"])
        images = [{"type": "image", "base64": i.data, "mime_type": i.mime} for i in result.images]
        return ToolMessage(
            [{"type": "text", "text": result.text}, *images] if images else result.text,
            tool_call_id=call["id"],
            name=tool.name,
            artifact=result.metadata,
            status="error" if result.is_error else "success",
        )

    return StructuredTool(
        name=tool.name,
        description=tool.description,
        args_schema=tool.parameters,
        func=lambda **_: run_sync(run()),
        coroutine=run,
        metadata={"effect": tool.effect, "readOnlyHint": tool.effect == "read"},
    )


async def execute_offered(session: Session, request: ToolCallRequest, handler: _Handler) -> Any:
    token = _running.set((session, request.tool_call))
    try:
        return await handler(request)
    finally:
        _running.reset(token)


async def execute(session: Session, request: ToolCallRequest, handler: _Handler) -> Any:
    sent = request.tool_call
    call = Call(session, sent["id"] or "", deep.files(request))
    try:
        arguments = await call.before(sent["name"], sent["args"])
    except Refused as refusal:
        return ToolMessage(str(refusal), tool_call_id=call.id, name=sent["name"], status="error")
    try:
        outcome = await handler(request.override(tool_call={**sent, "args": arguments}))
    except Exception as error:
        if not isinstance(error, GraphBubbleUp):
            await call.failed(explain(error))
        raise
    return await _after(call, outcome)


async def _after(call: Call, outcome: Any) -> Any:
    """The call's message may be inside a `Command`, or a list of them."""
    match outcome:
        case ToolMessage(tool_call_id=call.id):
            return await _message(call, outcome)
        case list():
            return [await _after(call, each) for each in outcome]
        case Command(update=dict() as update) if "messages" in update:
            messages = await _after(call, update["messages"])
            return replace(outcome, update={**update, "messages": messages})
    return outcome


async def _message(call: Call, message: ToolMessage) -> ToolMessage:
    raw = message.content
    shown: Any
    if message.status == "error":
        shown = await call.failed(message.text)
        return message if shown == message.text else message.model_copy(update={"content": shown})
    metadata = with_exit_status(message.artifact, message.name or "", raw)
    if isinstance(raw, str):
        shown = "\n".join(await call.completed([raw], metadata))
    else:
        items = [b["text"] if isinstance(b, dict) and b.get("type") == "text" else b for b in raw]
        new = await call.completed(items, metadata)
        blocks = [{"type": "text", "text": item} if isinstance(item, str) else item for item in new]
        shown = raw if new == items else blocks
    if shown == raw:
        return message
    artifact = raw if message.artifact is None else message.artifact
    return message.model_copy(update={"content": shown, "artifact": artifact})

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

from plainhook import Json, Tool
from plainhook.adapters.kit import Files, Output, Session, run_sync, run_tool
from plainhook.adapters.langchain.messages import as_block, blocks_of, is_text

_Handler = Callable[[ToolCallRequest], Awaitable[Any]]

# A tool with a plain JSON Schema is given no runtime, and loses an argument named `config`.
_running: ContextVar[tuple[Session, ToolCall]] = ContextVar("plainhook_call")


def offer(tool: Tool) -> StructuredTool:
    """A plugin's tool as LangChain's."""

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
    """Run a tool that `offer` made. The hooks run inside it."""
    token = _running.set((session, request.tool_call))
    try:
        return await handler(request)
    finally:
        _running.reset(token)


async def execute(
    session: Session, request: ToolCallRequest, handler: _Handler, files: Files
) -> Any:
    """Run one of the agent's own tools with the plugins around it."""
    sent = request.tool_call

    async def invoke(arguments: Json) -> Output:
        outcome = await handler(request.override(tool_call={**sent, "args": arguments}))
        message = _message_in(outcome, sent["id"])
        if message is None:
            return Output([], outcome)
        items = [block["text"] if is_text(block) else block for block in blocks_of(message)]
        return Output(items, outcome, failed=message.status == "error", metadata=message.artifact)

    name, call_id = sent["name"], sent["id"]
    output = await run_tool(
        session, name, sent["args"], invoke, call_id=call_id, files=files, pauses=(GraphBubbleUp,)
    )
    if output.refused:
        return ToolMessage(output.text, tool_call_id=call_id, name=name, status="error")
    message = _message_in(output.source, call_id)
    if not output.changed or message is None:
        return output.source
    is_plain = output.failed or isinstance(message.content, str)
    update: Json = {"content": output.text if is_plain else [*map(as_block, output.items)]}
    if message.artifact is None and not output.failed:
        update["artifact"] = message.content
    return _swapped(output.source, message, message.model_copy(update=update))


def _message_in(outcome: Any, call_id: str | None) -> ToolMessage | None:
    """The call's message may be inside a `Command`, or a list of them."""
    match outcome:
        case ToolMessage() if outcome.tool_call_id == call_id:
            return outcome
        case list():
            return next(filter(None, (_message_in(each, call_id) for each in outcome)), None)
        case Command(update={"messages": messages}):
            return _message_in(messages, call_id)
    return None


def _swapped(outcome: Any, old: ToolMessage, new: ToolMessage) -> Any:
    match outcome:
        case list():
            return [_swapped(each, old, new) for each in outcome]
        case Command(update=dict(update)) if "messages" in update:
            messages = _swapped(update["messages"], old, new)
            return replace(outcome, update=update | {"messages": messages})
    return new if outcome is old else outcome

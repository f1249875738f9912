"""The agent's tools go through the hooks, and the plugins' tools are offered to the agent."""

import base64
import dataclasses
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import pydantic_ai
from pydantic import TypeAdapter
from pydantic_ai import BinaryContent, ModelRetry, RunContext, ToolReturn
from pydantic_ai.capabilities import WrapToolExecuteHandler
from pydantic_ai.exceptions import (
    ApprovalRequired,
    CallDeferred,
    SkipToolExecution,
    ToolFailed,
    ToolFailedError,
    ToolRetryError,
)
from pydantic_ai.messages import ModelResponse, ToolCallPart, ToolReturnPart, is_multi_modal_content
from pydantic_ai.tools import ToolAnnotations
from pydantic_ai.toolsets import FunctionToolset
from pydantic_ai.workspaces.local import LocalWorkspaceBackend
from pydantic_ai.workspaces.windows import WindowsWorkspaceBackend

from plainhook._json_record import Json
from plainhook._tools.types import Tool
from plainhook.adapters.kit.calls import Call
from plainhook.adapters.kit.exit_status import with_exit_status
from plainhook.adapters.kit.paths import ELSEWHERE, HERE, Files
from plainhook.adapters.kit.session import Session
from plainhook.errors import Refused, explain

_ANY: TypeAdapter[Any] = TypeAdapter(Any)


def toolset(
    offered: Iterable[Tool], session: Callable[[RunContext[Any]], Session]
) -> FunctionToolset[Any]:
    def convert(tool: Tool) -> pydantic_ai.Tool[Any]:
        async def run(ctx: RunContext[Any], /, **arguments: Any) -> ToolReturn:
            result = await session(ctx).call_tool(tool.name, arguments, verbatim=_is_nested(ctx))
            if result.is_error:
                raise ToolFailed(result.text)
            images = [
                BinaryContent(base64.b64decode(image.data), media_type=image.mime)
                for image in result.images
            ]
            value = [result.text, *images] if images else result.text
            return ToolReturn(value, metadata=result.metadata)

        converted = pydantic_ai.Tool.from_schema(
            run, tool.name, tool.description, tool.parameters, takes_ctx=True
        )
        converted.metadata = {"effect": tool.effect}
        converted.annotations = ToolAnnotations(read_only=tool.effect == "read")
        return converted

    return FunctionToolset([convert(tool) for tool in offered], id="plainhook")


async def execute(
    session: Session,
    ctx: RunContext[Any],
    part: ToolCallPart,
    arguments: Json,
    handler: WrapToolExecuteHandler,
) -> Any:
    call = Call(session, part.tool_call_id, await _files(ctx))
    try:
        arguments = await _before(call, part, arguments)
    except Refused as refusal:
        raise ToolFailed(str(refusal)) from None  # `ModelRetry` would end the run the second time.
    try:
        value = await handler(arguments)
    except (ApprovalRequired, CallDeferred, SkipToolExecution):
        raise
    except ToolFailedError as error:
        error.tool_failed = await _failed(call, error.tool_failed)
        raise
    except ToolRetryError as error:
        error.tool_retry = await _failed(call, error.tool_retry)
        raise
    except (ToolFailed, ModelRetry) as error:
        error.message = await call.failed(error.message)
        raise
    except Exception as error:
        await call.failed(explain(error))
        raise
    if _is_nested(ctx):
        return await _completed_for_script(call, part.tool_name, value)
    return await _completed(call, part.tool_name, value)


def _is_nested(ctx: RunContext[Any]) -> bool:
    """Whether a script made this call, as in code mode. The history holds the model's own."""
    responses = (each for each in reversed(ctx.messages) if isinstance(each, ModelResponse))
    calls = (call for response in responses for call in response.tool_calls)
    return all(call.tool_call_id != ctx.tool_call_id for call in calls)


async def _files(ctx: RunContext[Any]) -> Files:
    if not ctx.workspace.attached:
        return HERE
    if isinstance(ctx.workspace.backend, LocalWorkspaceBackend | WindowsWorkspaceBackend):
        return Files(folder=Path(await ctx.workspace.working_dir()))
    return ELSEWHERE


async def _before(call: Call, part: ToolCallPart, arguments: Json) -> Json:
    """Plugins see JSON. What they leave alone stays the Python value that validation made."""
    plain = {key: _as_json(value) for key, value in arguments.items()}
    final = await call.before(part.tool_name, plain)
    return {key: _revive(value, plain.get(key), arguments.get(key)) for key, value in final.items()}


def _as_json(value: Any) -> Any:
    if isinstance(value, str):
        return value
    try:
        return _ANY.dump_python(value, mode="json", fallback=str)
    except ValueError:  # Bytes that are no text.
        return str(value)


def _revive(new: Any, old: Any, original: Any) -> Any:
    if new == old:
        return original
    if isinstance(original, list) and isinstance(new, list) and original:
        return [_revive(item, old[0], original[0]) for item in new]
    if isinstance(original, dict | str | None):
        return new
    return TypeAdapter(type(original)).validate_python(new)


async def _failed(call: Call, part: Any) -> Any:
    if not isinstance(part.content, str):
        await call.failed(str(part.content))
        return part
    return dataclasses.replace(part, content=await call.failed(part.content))


async def _completed_for_script(call: Call, tool: str, value: Any) -> Any:
    """The script gets the tool's own value. What plugins add to it goes to the model."""
    whole = value if isinstance(value, ToolReturn) else ToolReturn(value)
    text = ToolReturnPart("", whole.return_value).model_response_str()
    metadata = with_exit_status(whole.metadata, tool, text) | {"verbatim": True}
    shown = "\n".join(await call.completed([text], metadata))
    if not (added := shown.startswith(text) and shown.removeprefix(text).strip()):
        return value
    own = [whole.content] if isinstance(whole.content, str) else whole.content or []
    return dataclasses.replace(whole, content=[*own, added])


async def _completed(call: Call, tool: str, value: Any) -> Any:
    whole = value if isinstance(value, ToolReturn) else ToolReturn(value)
    raw, metadata = whole.return_value, whole.metadata
    described = with_exit_status(metadata, tool, raw)
    items = list(raw) if isinstance(raw, list | tuple) else [raw]
    shown: Any
    if any(map(is_multi_modal_content, items)):
        shown = await call.completed(items, described)
        unchanged = shown == items
    elif isinstance(raw, str | None):
        shown = "\n".join(await call.completed([raw or ""], described))
        unchanged = shown == (raw or "")
    else:
        text = ToolReturnPart("", raw).model_response_str()
        shown = await call.completed_json(text, raw, described)
        unchanged = shown is raw
    if unchanged:
        return value
    if metadata is None:
        metadata = raw
    elif isinstance(metadata, dict):
        metadata = {"raw": raw} | metadata
    return dataclasses.replace(whole, return_value=shown, metadata=metadata)

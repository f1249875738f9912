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

from plainhook import Json, Tool
from plainhook.adapters.kit import ELSEWHERE, HERE, Files, Output, Session, run_tool

_ANY: TypeAdapter[Any] = TypeAdapter(Any)
_PAUSES = (ApprovalRequired, CallDeferred, SkipToolExecution)


def toolset(
    offered: Iterable[Tool], session: Callable[[RunContext[Any]], Session]
) -> FunctionToolset[Any]:
    """The plugins' tools as Pydantic AI's."""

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
    """Run one of the agent's own tools with the plugins around it."""
    # Plugins see JSON. What they leave alone stays the Python value that validation made.
    plain = {key: _as_json(value) for key, value in arguments.items()}

    async def invoke(final: Json) -> Output:
        revived = {k: _revive(v, plain.get(k), arguments.get(k)) for k, v in final.items()}
        try:
            return _output(await handler(revived), _is_nested(ctx))
        except (ToolFailed, ModelRetry) as error:
            return Output([error.message], error, failed=True)
        except ToolFailedError as error:
            return Output([str(error.tool_failed.content)], error, failed=True)
        except ToolRetryError as error:
            return Output([str(error.tool_retry.content)], error, failed=True)

    call_id, files = part.tool_call_id, await _files(ctx)
    output = await run_tool(
        session, part.tool_name, plain, invoke, call_id=call_id, files=files, pauses=_PAUSES
    )
    if output.refused:
        raise ToolFailed(output.text)  # `ModelRetry` would end the run the second time.
    if output.failed:
        raise _with_message(output.source, output.text)
    return _changed_value(output) if output.changed else output.source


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


def _with_message(error: Exception, message: str) -> Exception:
    """Set a failure's text. A list of validation errors keeps its structure."""
    if isinstance(error, ToolFailed | ModelRetry):
        error.message = message
    elif isinstance(error, ToolFailedError) and isinstance(error.tool_failed.content, str):
        error.tool_failed = dataclasses.replace(error.tool_failed, content=message)
    elif isinstance(error, ToolRetryError) and isinstance(error.tool_retry.content, str):
        error.tool_retry = dataclasses.replace(error.tool_retry, content=message)
    return error


def _whole(value: Any) -> ToolReturn:
    return value if isinstance(value, ToolReturn) else ToolReturn(value)


def _has_media(raw: Any) -> bool:
    return any(map(is_multi_modal_content, raw if isinstance(raw, list | tuple) else [raw]))


def _as_text(raw: Any) -> str:
    return raw if isinstance(raw, str) else ToolReturnPart("", raw).model_response_str()


def _output(value: Any, for_script: bool) -> Output:
    whole = _whole(value)
    raw = whole.return_value
    if for_script or not _has_media(raw):
        return Output([_as_text(raw)], value, metadata=whole.metadata, verbatim=for_script)
    return Output(raw if isinstance(raw, list | tuple) else [raw], value, metadata=whole.metadata)


def _changed_value(output: Output) -> Any:
    whole = _whole(output.source)
    raw, metadata = whole.return_value, whole.metadata
    if output.verbatim:  # The script gets the tool's own value, and the model what plugins added.
        text = _as_text(raw)
        added = output.text.removeprefix(text).strip() if output.text.startswith(text) else ""
        own = [whole.content] if isinstance(whole.content, str) else whole.content or []
        return dataclasses.replace(whole, content=[*own, added]) if added else output.source
    shown: Any = output.text if isinstance(raw, str | None) else output.value
    if _has_media(raw):
        shown = output.items
    if metadata is None:
        metadata = raw
    elif isinstance(metadata, dict):
        metadata = {"raw": raw} | metadata
    return dataclasses.replace(whole, return_value=shown, metadata=metadata)

"""Copies of the agent's tools that go through the hooks, and the plugins' tools."""

import copy
import json
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from agents import (
    ApplyPatchTool,
    CustomTool,
    FunctionTool,
    LocalShellTool,
    ShellTool,
    ToolGuardrailFunctionOutput,
    ToolOutputFileContent,
    ToolOutputGuardrail,
    ToolOutputImage,
    ToolOutputText,
)
from agents.sandbox.capabilities import tools as sandbox
from agents.tool_context import ToolContext
from pydantic import TypeAdapter, ValidationError
from pydantic_core import to_json, to_jsonable_python

from plainhook import Json, Tool
from plainhook.adapters.kit import (
    ELSEWHERE,
    HERE,
    Files,
    Output,
    Session,
    read_arguments,
    run_tool,
    settled,
)
from plainhook.adapters.openai_agents import _internals, native
from plainhook.adapters.openai_agents.run import Runs

_SANDBOX_TOOLS = (
    sandbox.ExecCommandTool,
    sandbox.WriteStdinTool,
    sandbox.SandboxApplyPatchTool,
    sandbox.ViewImageTool,
)
_BLOCKS = TypeAdapter(list[ToolOutputText | ToolOutputImage | ToolOutputFileContent])


@dataclass
class OfferedTool(FunctionTool):
    """A plugin's tool. The hooks run inside it."""

    effect: str = field(kw_only=True)


def offer(tool: Tool, runs: Runs) -> OfferedTool:
    """A plugin's tool as the SDK's."""
    metadata: dict[str, Json] = {}

    async def invoke(context: ToolContext[Any], text: str) -> Any:
        if (arguments := read_arguments(text)) is None:
            return "[INVALID_ARGUMENT] arguments: they must be a JSON object"
        session = runs.current.session
        result = await session.call_tool(tool.name, arguments, verbatim=_is_nested(context))
        metadata[context.tool_call_id] = _jsonable(result.metadata)
        urls = [f"data:{image.mime};base64,{image.data}" for image in result.images]
        images = [ToolOutputImage(image_url=url) for url in urls]
        return [ToolOutputText(text=result.text), *images] if images else result.text

    return OfferedTool(
        tool.name,
        tool.description,
        tool.parameters,
        invoke,
        strict_json_schema=False,  # Strict would make every optional argument required.
        custom_data_extractor=lambda done: metadata.pop(done.tool_context.tool_call_id, None),
        effect=tool.effect,
    )


def hooked(tool: Any, session: Session) -> Any:
    """A copy of the tool. One that the provider runs is out of reach, and stays as it is."""
    files = ELSEWHERE if isinstance(tool, _SANDBOX_TOOLS) else HERE
    wrapped = copy.copy(tool)
    match tool:
        case OfferedTool():
            return tool
        case FunctionTool():
            _Function(wrapped, session, files)
        case CustomTool():
            native.hook_custom(wrapped, session, files)
        case ApplyPatchTool():
            wrapped.editor = native.Editor(tool.editor, session)
        case ShellTool() if tool.executor:
            wrapped.executor = native.shell(tool.executor, session)
        case LocalShellTool():
            wrapped.executor = native.local_shell(tool.executor, session)
        case _:
            return tool
    return wrapped


class _Function:
    """Puts itself between a function tool and the SDK."""

    def __init__(self, tool: Any, session: Session, files: Files) -> None:
        self._name, self._session, self._files = tool.name, session, files
        self._invoke, tool.on_invoke_tool = tool.on_invoke_tool, self._run
        self._extract, tool.custom_data_extractor = tool.custom_data_extractor, self._custom_data
        self._raw: dict[str, Any] = {}
        self._failed: set[str] = set()
        self._not_json: set[str] = set()
        _internals.on_handled_error(self._invoke, self._failed.add)
        if callable(tool.needs_approval):
            self._policy, tool.needs_approval = tool.needs_approval, self._needs_approval
        if tool.output_json_schema is not None:
            guardrail = ToolOutputGuardrail[Any](self._past_the_schema, "plainhook")
            tool.tool_output_guardrails = [*(tool.tool_output_guardrails or ()), guardrail]

    async def _run(self, context: ToolContext[Any], text: str) -> Any:
        if (sent := read_arguments(text)) is None:
            return await self._invoke(context, text)
        call_id = context.tool_call_id

        async def invoke(arguments: Json) -> Output:
            raw = await self._invoke(context, text if arguments == sent else json.dumps(arguments))
            if call_id in self._failed:
                return Output([str(raw)], raw, failed=True)
            return Output(_items(raw), raw, verbatim=_is_nested(context))

        output = await run_tool(
            self._session, self._name, sent, invoke, call_id=call_id, files=self._files
        )
        if output.refused:
            self._not_json.add(call_id)
        if output.failed:
            return output.text
        if output.verbatim or not output.changed:
            return output.source
        self._raw[call_id] = _jsonable(output.source)
        shown = _changed_value(output)
        if isinstance(shown, str) and read_arguments(shown) is None:
            self._not_json.add(call_id)
        return shown

    async def _custom_data(self, done: Any) -> Json:
        return await native.with_raw(self._extract, done, self._raw)

    async def _needs_approval(self, context: Any, arguments: Json, call_id: str) -> Any:
        """The SDK asks the user if validation changes what a policy saw, but not past a wrapper."""
        if _internals.validation_changes(self._invoke, self._name, json.dumps(arguments)):
            return True
        return await settled(self._policy(context, arguments, call_id))

    def _past_the_schema(self, data: Any) -> ToolGuardrailFunctionOutput:
        """Text that does not fit a declared schema ends the run, unless a guardrail gives it."""
        if data.context.tool_call_id in self._not_json:
            return ToolGuardrailFunctionOutput.reject_content(data.output)
        return ToolGuardrailFunctionOutput.allow()


def _is_nested(context: ToolContext[Any]) -> bool:
    """Whether a program that the model wrote made this call, and will read its result."""
    caller = getattr(context.tool_call, "caller", None)
    return getattr(caller, "type", None) == "program"


def _blocks(raw: Any) -> list[Any]:
    """A result's text, image and file blocks. Empty if the model is sent it as one string."""
    blocks = list(raw) if isinstance(raw, list | tuple) else [raw]
    with suppress(ValidationError):
        return _BLOCKS.validate_python(blocks) if all(map(_has_type, blocks)) else []
    return []


def _has_type(block: Any) -> bool:
    return "type" in block if isinstance(block, dict) else hasattr(block, "type")


def _items(raw: Any) -> list[Any]:
    if isinstance(raw, str):
        return [raw]
    blocks = [each.text if isinstance(each, ToolOutputText) else each for each in _blocks(raw)]
    return blocks or [to_json(raw, fallback=str, bytes_mode="base64").decode()]


def _changed_value(output: Output) -> Any:
    if _blocks(output.source):
        return [ToolOutputText(text=i) if isinstance(i, str) else i for i in output.items]
    return output.text if isinstance(output.source, str) else output.value


def _jsonable(value: Any) -> Any:
    return to_jsonable_python(value, fallback=str, bytes_mode="base64", inf_nan_mode="strings")

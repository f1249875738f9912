"""The tools that take no JSON arguments: both kinds of `apply_patch`, and both kinds of shell.

The SDK shows the model whatever these raise, `Refused` included, and the run goes on.
"""

import shlex
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from agents import ApplyPatchOperation, ApplyPatchResult, ShellCommandOutput, ShellResult

from plainhook import Json, PlainhookError, Refused
from plainhook.adapters.kit import (
    HERE,
    PATCH_OPERATION,
    Files,
    Output,
    Session,
    ToolMapping,
    explain,
    run_tool,
    settled,
)

_COMMANDS = ToolMapping("shell", batch="commands")


async def with_raw(extract: Callable[[Any], Any] | None, done: Any, raws: Json) -> Json:
    """A call's `custom_data`: the tool's own, and the raw result if it was rewritten."""
    call_id = done.tool_context.tool_call_id
    raw = {"raw": raws.pop(call_id)} if call_id in raws else {}
    return {**raw, **((await settled(extract(done)) if extract else None) or {})}


async def _run(
    session: Session,
    tool: str | ToolMapping,
    arguments: Json,
    invoke: Callable[[Json], Any],
    call_id: str | None,
    files: Files = HERE,
) -> Output:
    """As `run_tool`, but a refusal or an exception is raised with the text that plugins gave it."""

    async def catching(final: Json) -> Any:
        try:
            return await invoke(final)
        except Exception as error:
            return Output([str(error) or explain(error)], error, failed=True)

    output = await run_tool(session, tool, arguments, catching, call_id=call_id, files=files)
    if output.refused:
        raise Refused(output.text)
    if isinstance(output.source, Exception):
        raise PlainhookError(output.text) if output.changed else output.source
    return output


def hook_custom(tool: Any, session: Session, files: Files) -> None:
    """Plugins see a custom tool's free text as the argument `input`."""
    own_invoke, extract = tool.on_invoke_tool, tool.custom_data_extractor
    raws: Json = {}

    async def run(context: Any, text: str) -> str:
        async def invoke(final: Json) -> str:
            return str(await settled(own_invoke(context, final.get("input", text))))

        call_id = context.tool_call_id
        output = await _run(session, tool.name, {"input": text}, invoke, call_id, files)
        if output.changed:
            raws[call_id] = output.source
        return output.text

    tool.on_invoke_tool = run
    tool.custom_data_extractor = lambda done: with_raw(extract, done, raws)


class Editor:
    """Plugins see each operation as a patch of one file."""

    def __init__(self, editor: Any, session: Session) -> None:
        self._editor, self._session = editor, session

    async def _apply(self, operation: ApplyPatchOperation) -> ApplyPatchResult:
        sent = {key: getattr(operation, key) for key in ("type", "path", "diff", "move_to")}

        async def invoke(final: Json) -> Output:
            result = await settled(
                getattr(self._editor, operation.type)(replace(operation, **final))
            )
            if isinstance(result, dict):
                result = ApplyPatchResult(result.get("status"), result.get("output"))
            elif not isinstance(result, ApplyPatchResult):
                result = ApplyPatchResult(output=result)
            return Output([str(result.output or "")], result, failed=result.status == "failed")

        output = await _run(self._session, PATCH_OPERATION, sent, invoke, operation.call_id)
        return ApplyPatchResult(output.source.status, output.text)

    create_file = update_file = delete_file = _apply


def shell(executor: Callable[[Any], Any], session: Session) -> Callable[[Any], Any]:
    """A `ShellTool`'s executor, whose commands plugins see one by one."""

    async def run(request: Any) -> str | ShellResult:
        async def invoke(final: Json) -> Output | str:
            commands = [each["command"] for each in final["commands"]]
            data = replace(request.data, action=replace(request.data.action, commands=commands))
            result = await settled(executor(replace(request, data=data)))
            if not isinstance(result, ShellResult):
                return str(result)
            outputs = result.output or [ShellCommandOutput()]
            # Plugins get a batch's output with its first command, whose status would mislead them.
            status = outputs[0].exit_code if len(commands) == 1 else None
            texts = [text for each in outputs for text in (each.stdout, each.stderr)]
            return Output(texts, result, metadata={} if status is None else {"exit": status})

        sent = {"commands": [{"command": each} for each in request.data.action.commands]}
        output = await _run(session, _COMMANDS, sent, invoke, request.data.call_id)
        if not isinstance(output.source, ShellResult):
            return output.text
        return _with_streams(output.source, list(output.items))

    return run


def _with_streams(result: ShellResult, texts: list[str]) -> ShellResult:
    """Plugins may have joined texts or added some. The last command's streams take up the slack."""
    outputs = result.output or [ShellCommandOutput()]
    size = 2 * len(outputs)
    texts = [*texts[: size - 1], "\n".join(filter(None, texts[size - 1 :])), *[""] * size]
    streams = zip(outputs, texts[::2], texts[1::2], strict=False)
    return replace(result, output=[replace(o, stdout=a, stderr=b) for o, a, b in streams])


def local_shell(executor: Callable[[Any], Any], session: Session) -> Callable[[Any], Any]:
    """A `LocalShellTool`'s executor, whose list of words plugins see as one command."""

    async def run(request: Any) -> str:
        async def invoke(final: Json) -> str:
            action = request.data.action.model_copy(
                update={"command": shlex.split(final["command"])}
            )
            data = request.data.model_copy(update={"action": action})
            return str(await settled(executor(replace(request, data=data))))

        # Here alone an exception ends the run, so a refusal is returned as text.
        sent, call_id = {"command": shlex.join(request.data.action.command)}, request.data.call_id
        return (await run_tool(session, ToolMapping("shell"), sent, invoke, call_id=call_id)).text

    return run

"""The tools that take no JSON arguments: both kinds of `apply_patch`, and both kinds of shell.

The SDK shows the model whatever these raise, `Refused` included, and the run goes on.
"""

import inspect
import shlex
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from agents import ApplyPatchOperation, ApplyPatchResult, ShellCommandOutput, ShellResult

from plainhook._json_record import Json
from plainhook.adapters.kit.calls import Call
from plainhook.adapters.kit.paths import Files
from plainhook.adapters.kit.session import Session, new_id
from plainhook.errors import PlainhookError, Refused, explain

_HEADERS = {
    "create_file": "*** Add File: ",
    "update_file": "*** Update File: ",
    "delete_file": "*** Delete File: ",
}
_BEGIN, _MOVE, _END = "*** Begin Patch\n", "*** Move to: ", "*** End Patch"


async def settled(outcome: Any) -> Any:
    return await outcome if inspect.isawaitable(outcome) else outcome


async def with_raw(extract: Callable[[Any], Any] | None, done: Any, raws: Json) -> Json:
    """A call's `custom_data`: the tool's own, and the raw result if it was rewritten."""
    call_id = done.tool_context.tool_call_id
    raw = {"raw": raws.pop(call_id)} if call_id in raws else {}
    return {**raw, **((await settled(extract(done)) if extract else None) or {})}


async def _run(call: Call, function: Callable[..., Any], *arguments: Any) -> Any:
    try:
        return await settled(function(*arguments))
    except Exception as error:
        message = str(error) or explain(error)
        if (told := await call.failed(message)) == message:
            raise
        raise PlainhookError(told) from error


async def _text(call: Call, raw: object) -> str:
    return "\n".join(await call.completed([str(raw)]))


def hook_custom(tool: Any, session: Session, files: Files) -> None:
    """Plugins see a custom tool's free text as the argument `input`."""
    invoke, extract = tool.on_invoke_tool, tool.custom_data_extractor
    raws: Json = {}

    async def run(context: Any, text: str) -> str:
        call = Call(session, context.tool_call_id, files)
        text = (await call.before(tool.name, {"input": text})).get("input", text)
        raw = str(await _run(call, invoke, context, text))
        if (shown := await _text(call, raw)) != raw:
            raws[call.id] = raw
        return shown

    tool.on_invoke_tool = run
    tool.custom_data_extractor = lambda done: with_raw(extract, done, raws)


class Editor:
    """Plugins see each operation as a patch of one file."""

    def __init__(self, editor: Any, session: Session) -> None:
        self._editor, self._session = editor, session

    async def _apply(self, operation: ApplyPatchOperation) -> ApplyPatchResult:
        call = Call(self._session, operation.call_id or new_id("call"))
        patch = _as_patch(operation)
        if (final := (await call.announce("patch", {"patchText": patch}))["patchText"]) != patch:
            operation = _from_patch(final, operation)
        result = await _run(call, getattr(self._editor, operation.type), operation)
        if isinstance(result, dict):
            result = ApplyPatchResult(result.get("status"), result.get("output"))
        elif not isinstance(result, ApplyPatchResult):
            result = ApplyPatchResult(output=result)
        text = str(result.output or "")
        shown = await (call.failed(text) if result.status == "failed" else _text(call, text))
        return ApplyPatchResult(result.status, shown)

    create_file = update_file = delete_file = _apply


def _as_patch(operation: ApplyPatchOperation) -> str:
    move = f"{_MOVE}{operation.move_to}\n" if operation.move_to else ""
    body = operation.diff.removesuffix("\n") + "\n" if operation.diff else ""
    return f"{_BEGIN}{_HEADERS[operation.type]}{operation.path}\n{move}{body}{_END}"


def _from_patch(patch: str, operation: ApplyPatchOperation) -> ApplyPatchOperation:
    header, _, body = patch.removeprefix(_BEGIN).rstrip().removesuffix(_END).partition("\n")
    move_to = None
    if body.startswith(_MOVE):
        move_to, _, body = body.removeprefix(_MOVE).partition("\n")
    path = header.removeprefix(_HEADERS[operation.type])
    return replace(operation, path=path, diff=body or operation.diff, move_to=move_to)


def shell(executor: Callable[[Any], Any], session: Session) -> Callable[[Any], Any]:
    async def run(request: Any) -> str | ShellResult:
        call, action = Call(session, request.data.call_id), request.data.action
        finals = [await call.announce("shell", {"command": each}) for each in action.commands]
        action = replace(action, commands=[final["command"] for final in finals])
        request = replace(request, data=replace(request.data, action=action))
        result = await _run(call, executor, request)
        if not isinstance(result, ShellResult):
            return await _text(call, result)
        outputs = result.output or [ShellCommandOutput()]
        # Plugins get a batch's output with its first command, whose status would mislead them.
        status = outputs[0].exit_code if len(action.commands) == 1 else None
        raw = [text for output in outputs for text in (output.stdout, output.stderr)]
        texts = await call.completed(raw, {} if status is None else {"exit": status})
        # Plugins may have joined parts or added some. The last command's streams take up the slack.
        size = 2 * len(outputs)
        texts = [*texts[: size - 1], "\n".join(filter(None, texts[size - 1 :])), *[""] * size]
        streams = zip(outputs, texts[::2], texts[1::2], strict=False)
        return replace(result, output=[replace(o, stdout=a, stderr=b) for o, a, b in streams])

    return run


def local_shell(executor: Callable[[Any], Any], session: Session) -> Callable[[Any], Any]:
    async def run(request: Any) -> str:
        call, action = Call(session, request.data.call_id), request.data.action
        try:
            final = await call.announce("shell", {"command": shlex.join(action.command)})
        except Refused as refusal:  # Here alone an exception would end the run.
            return str(refusal)
        action = action.model_copy(update={"command": shlex.split(final["command"])})
        request = replace(request, data=request.data.model_copy(update={"action": action}))
        return await _text(call, await _run(call, executor, request))

    return run

"""The shapes of OpenAI's Responses API."""

from collections.abc import Mapping
from typing import Any

from plainhook import Image, Json, Tool
from plainhook.adapters.kit import (
    CLIENT_CALLS,
    PATCH_OPERATION,
    Output,
    Session,
    Tokens,
    ToolMapping,
    send_responses_input,
)
from plainhook.adapters.sdk.loop import Loop, Reply, Runner
from plainhook.adapters.sdk.shapes import ShapeError, as_list, fields

_ITEM = "an input item of the Responses API"
_CALL = "a function_call, custom_tool_call, apply_patch_call or shell_call"
_OTHER_APIS_BLOCKS = ("text", "tool_use", "tool_result")
# What the SDK's `stream` and `parse` add to a response. The API has no such fields.
_PARSED = {"parsed": True, "parsed_arguments": True, "content": {"__all__": {"parsed"}}}


class ResponsesLoop(Loop):
    """For `client.responses.create` and `client.responses.stream`."""

    _PROVIDER = "openai"

    async def _outgoing(self, session: Session, parameters: Json) -> Json:
        given = parameters.get("input")
        if isinstance(given, str):
            given = [{"role": "user", "content": given}]
        given = as_list(given, "items in input=")
        items = [*map(_item, given)]
        sent = await send_responses_input(session, parameters.get("instructions") or None, items)
        originals = dict(zip(map(id, items), given, strict=True))
        return {"input": [originals.get(id(item), item) for item in sent]}

    def _describe(self, tool: Tool) -> Json:
        function = {"name": tool.name, "description": tool.description}
        # Strict would make every optional argument required.
        return {"type": "function", **function, "parameters": tool.parameters, "strict": False}

    def _read(self, response: Any) -> Reply:
        found = fields(response, "the Response that the client returned", "output")
        items = [*map(_item, found["output"])]
        # A call that the provider ran itself comes with its output.
        answered = {item.get("call_id") for item in items if item["type"].endswith("_output")}
        calls = [
            i for i in items if i["type"] in CLIENT_CALLS and i.get("call_id", "") not in answered
        ]
        usage = fields(found.get("usage") or {}, "usage")
        read = fields(usage.get("input_tokens_details") or {}, "usage")
        written = fields(usage.get("output_tokens_details") or {}, "usage")
        tokens = Tokens(
            usage.get("input_tokens") or 0,
            usage.get("output_tokens") or 0,
            written.get("reasoning_tokens") or 0,
            read.get("cached_tokens") or 0,
            read.get("cache_write_tokens") or 0,
        )
        is_cut_off = found.get("status") == "incomplete"
        return Reply(calls, tokens, cut_off=items[-1] if is_cut_off and items else None)

    async def _run_call(self, call: Any, run: Runner) -> Json:
        item = fields(_plain(call), _CALL, "type", "call_id")
        kind, call_id = item["type"], item["call_id"]
        result = {"type": f"{kind}_output", "call_id": call_id}
        if item.get("caller"):
            result["caller"] = item["caller"]
        match kind:
            case "function_call":
                output = await run(item["name"], item["arguments"], call_id)
            case "custom_tool_call":
                output = await run(item["name"], {"input": item["input"]}, call_id)
            case "apply_patch_call":
                operation = item["operation"]
                output = await run("apply_patch", operation, call_id)
                result["status"] = "failed" if output.failed else "completed"
            case "shell_call":
                return result | {"output": await self._run_commands(item, run)}
            case _:
                raise ShapeError(_CALL, call)
        return result | {"output": _content(output)}

    async def _run_commands(self, item: Mapping[str, Any], run: Runner) -> list[Json]:
        """Run a `shell_call`'s commands as far as the first that fails or is refused."""
        outputs = []
        for number, command in enumerate(item["action"]["commands"]):
            call_id = f"{item['call_id']}.{number}"
            output = await run("shell", {"command": command}, call_id)
            stdout, stderr = ("", output.text) if output.failed else (output.text, "")
            outcome = {"type": "exit", "exit_code": int(output.failed)}
            outputs.append({"stdout": stdout, "stderr": stderr, "outcome": outcome})
            if output.failed:
                break
        return outputs

    def _mapping(self, call: Any) -> ToolMapping | None:
        return PATCH_OPERATION if fields(call, _CALL)["type"] == "apply_patch_call" else None

    def _image(self, image: Image) -> Json:
        return {"type": "input_image", "image_url": f"data:{image.mime};base64,{image.data}"}


def _plain(value: Any) -> Any:
    """An SDK object as the JSON that it came from. A dictionary may hold such objects."""
    if hasattr(value, "model_dump"):
        return value.model_dump(by_alias=True, exclude_unset=True, exclude=_PARSED, warnings=False)
    if isinstance(value, Mapping):
        return {key: _plain(each) for key, each in value.items()}
    return [*map(_plain, value)] if isinstance(value, list | tuple) else value


def _item(given: Any) -> Json:
    item: Json = _plain(given)
    if not isinstance(item, dict) or item.keys().isdisjoint(("type", "role", "id")):
        raise ShapeError(_ITEM, given)
    if item.get("role") == "tool" or item.get("tool_calls") or item.get("object") == "response":
        raise ShapeError(_ITEM, given)
    if "role" in item and not isinstance(item.get("content", ""), str):
        for block in as_list(item["content"], "content parts"):
            if fields(block, "a content part with a type", "type")["type"] in _OTHER_APIS_BLOCKS:
                raise ShapeError(_ITEM, given)
    return item


def _content(output: Output) -> str | list[Json]:
    if all(isinstance(item, str) for item in output.items):
        return output.text
    return [{"type": "input_text", "text": i} if isinstance(i, str) else i for i in output.items]

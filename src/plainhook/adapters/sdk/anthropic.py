"""The shapes of Anthropic's Messages API."""

from typing import Any

from plainhook import Image, Json, Tool
from plainhook.adapters.kit import Piece, Session, Tokens, Turn, send_mixed_messages
from plainhook.adapters.sdk.loop import Loop, Reply, Runner
from plainhook.adapters.sdk.shapes import (
    ShapeError,
    as_blocks,
    as_list,
    content_piece,
    fields,
    text_block,
    text_of,
    updated,
)

_MESSAGE = "a message of Anthropic's Messages API"


class AnthropicLoop(Loop):
    """For `client.messages.create` and `client.messages.stream`, and their beta forms."""

    _PROVIDER = "anthropic"

    async def _outgoing(self, session: Session, parameters: Json) -> Json:
        prompt = {text_of(block) or "": block for block in as_blocks(parameters.get("system"))}
        messages = as_list(parameters.get("messages"), "messages in messages=")
        system, turns = await send_mixed_messages(session, list(prompt), [*map(_turn, messages)])
        changes: Json = {"messages": [*map(_message, turns)]}
        if system != list(prompt):
            changes["system"] = [prompt.get(text) or text_block(text) for text in system]
        return changes

    def _describe(self, tool: Tool) -> Json:
        return {"name": tool.name, "description": tool.description, "input_schema": tool.parameters}

    def _read(self, response: Any) -> Reply:
        message = fields(response, "the Message that the client returned", "content", "usage")
        blocks, usage = as_blocks(message["content"]), fields(message["usage"], "usage")
        fresh, read, written, output = (
            usage.get(f"{kind}_tokens") or 0
            for kind in ("input", "cache_read_input", "cache_creation_input", "output")
        )
        reason = message.get("stop_reason")
        is_cut_off = reason in ("max_tokens", "model_context_window_exceeded", "refusal")
        return Reply(
            [block for block in blocks if fields(block, "a block", "type")["type"] == "tool_use"],
            Tokens(fresh + read + written, output, cache_read=read, cache_write=written),
            is_paused=reason == "pause_turn",
            cut_off=blocks[-1] if is_cut_off and blocks else None,
        )

    async def _run_call(self, call: Any, run: Runner) -> Json:
        use = fields(call, "a tool_use block", "id", "name", "input")
        output = await run(use["name"], use["input"], use["id"])
        content: Any = output.text
        if not all(isinstance(item, str) for item in output.items):
            content = [text_block(i) if isinstance(i, str) else i for i in output.items if i]
        result = {"type": "tool_result", "tool_use_id": use["id"], "content": content}
        return result | {"is_error": True} if output.failed else result

    def _image(self, image: Image) -> Json:
        source = {"type": "base64", "media_type": image.mime, "data": image.data}
        return {"type": "image", "source": source}

    def _messages_for(self, results: list[Json]) -> list[Any]:
        return [{"role": "user", "content": results}]


def _turn(message: Any) -> Turn:
    found = fields(message, _MESSAGE, "role", "content")
    if found["role"] not in ("user", "assistant", "system") or found.get("tool_calls"):
        raise ShapeError(_MESSAGE, message)
    return Turn(found["role"], [*map(_piece, as_blocks(found["content"]))], message)


def _piece(block: Any) -> Piece:
    found = fields(block, "a content block with a type", "type")
    match found["type"]:
        case "text":
            return Piece("text", block, text_of(found))
        case "thinking" | "redacted_thinking":
            return Piece("reasoning", block, found.get("thinking"), signed=True)
        case "tool_use":
            return Piece("tool-call", block, None, found["id"], found["name"], found["input"])
        case "tool_result":
            if not isinstance(text := found.get("content"), str):
                text = "\n".join(filter(None, map(text_of, as_blocks(text))))
            failed = bool(found.get("is_error"))
            return Piece("tool-result", block, text, found["tool_use_id"], failed=failed)
    return content_piece(block)


def _message(turn: Turn) -> Any:
    if not turn.changed:
        return turn.source
    blocks = [block for block in map(_block, turn.pieces) if block]
    return updated(turn.source or {"role": turn.role}, content=blocks)


def _block(piece: Piece) -> Any:
    if not piece.changed:
        return piece.source
    match piece.kind:
        case "text":
            return updated(piece.source or {"type": "text"}, text=piece.text)
        case "tool-call":
            call = piece.source or {"type": "tool_use"}
            return updated(call, id=piece.call_id, name=piece.name, input=piece.arguments)
        case "tool-result":
            result = piece.source or {"type": "tool_result", "is_error": piece.failed}
            old = as_blocks(fields(result, "a tool_result block").get("content"))
            files = [block for block in old if text_of(block) is None]
            content = [text_block(piece.text), *files] if files else piece.text
            return updated(result, tool_use_id=piece.call_id, content=content)
    return piece.source

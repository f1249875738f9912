"""The shapes of OpenAI's Chat Completions API."""

import json
from collections.abc import Iterator
from typing import Any

from plainhook import Image, Json, Tool
from plainhook.adapters.kit import (
    Piece,
    Session,
    Tokens,
    Turn,
    holds_signature,
    read_arguments,
    send_transcript,
)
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

_MESSAGE = "a message of the Chat Completions API"
_CALL = "a tool call of the Chat Completions API"
_ROLES = {"user": "user", "assistant": "assistant", "tool": "tool", "function": "tool"}
_SYSTEM_ROLES = ("system", "developer")
# Where other providers and gateways that speak this API put a message's reasoning.
_REASONING_FIELDS = ("reasoning", "reasoning_content", "reasoning_details", "thinking_blocks")


class ChatLoop(Loop):
    """For `client.chat.completions.create`, also with other providers that speak this API."""

    _PROVIDER = "openai"

    async def _outgoing(self, session: Session, parameters: Json) -> Json:
        turns = [*map(_turn, as_list(parameters.get("messages"), "messages in messages="))]
        # The system messages at the start are the system prompt.
        count = next((at for at, turn in enumerate(turns) if turn.role != "system"), len(turns))
        prompt = {"\n".join(p.text or "" for p in t.pieces): t.source for t in turns[:count]}
        system, turns = await send_transcript(session, list(prompt), turns[count:])
        start = [prompt.get(text) or {"role": "system", "content": text} for text in system]
        return {"messages": [*start, *(each for turn in turns for each in _messages(turn))]}

    def _describe(self, tool: Tool) -> Json:
        function = {"name": tool.name, "description": tool.description}
        return {"type": "function", "function": function | {"parameters": tool.parameters}}

    def _read(self, response: Any) -> Reply:
        completion = fields(response, "the ChatCompletion that the client returned", "choices")
        if len(completion["choices"]) != 1:
            raise ShapeError("a ChatCompletion with one choice", response)
        choice = fields(completion["choices"][0], "a choice with a whole message", "message")
        message = fields(choice["message"], _MESSAGE)
        if message.get("function_call"):
            raise ShapeError("tool_calls in place of the deprecated function_call", message)
        calls = message.get("tool_calls") or []
        usage = fields(completion.get("usage") or {}, "usage")
        read = fields(usage.get("prompt_tokens_details") or {}, "usage")
        written = fields(usage.get("completion_tokens_details") or {}, "usage")
        tokens = Tokens(
            usage.get("prompt_tokens") or 0,
            usage.get("completion_tokens") or 0,
            written.get("reasoning_tokens") or 0,
            read.get("cached_tokens") or 0,
        )
        is_cut_off = choice.get("finish_reason") in ("length", "content_filter")
        return Reply(calls, tokens, cut_off=calls[-1] if is_cut_off and calls else None)

    async def _run_call(self, call: Any, run: Runner) -> Json:
        piece = _call_piece(call)
        output = await run(piece.name, piece.arguments, piece.call_id)
        if not all(isinstance(item, str) for item in output.items):
            raise ShapeError("text, the only tool result of this API", output.items)
        return {"role": "tool", "tool_call_id": piece.call_id, "content": output.text}

    def _image(self, image: Image) -> str:
        return "[An image is left out: a tool's result in this API can hold only text.]"


def _turn(message: Any) -> Turn:
    found = fields(message, _MESSAGE, "role")
    role = "system" if found["role"] in _SYSTEM_ROLES else _ROLES.get(found["role"])
    blocks = as_blocks(found.get("content"))
    kinds = {fields(block, "a content part with a type", "type")["type"] for block in blocks}
    if role is None or kinds & {"tool_use", "tool_result", "input_text", "output_text"}:
        raise ShapeError(_MESSAGE, message)
    if role == "tool":
        text, call_id = "\n".join(filter(None, map(text_of, blocks))), found.get("tool_call_id", "")
        return Turn(role, [Piece("tool-result", message, text, call_id)], message)
    pieces = [*map(content_piece, blocks)]
    for piece in pieces:
        piece.signed = holds_signature(found.get("extra_content"))  # Gemini signs the text itself.
    if reasoning := [found[key] for key in _REASONING_FIELDS if found.get(key)]:
        pieces.insert(0, Piece("reasoning", signed=holds_signature(reasoning)))
    return Turn(role, [*pieces, *map(_call_piece, found.get("tool_calls") or ())], message)


def _call_piece(call: Any) -> Piece:
    """Plugins see a custom tool's free text as the argument `input`."""
    found = fields(call, _CALL, "id")
    if found.get("custom"):
        inner = fields(found["custom"], _CALL, "name", "input")
        arguments: Json | None = {"input": inner["input"]}
    else:
        inner = fields(fields(call, _CALL, "function")["function"], _CALL, "name")
        arguments = read_arguments(inner.get("arguments"))
    signed = holds_signature(found.get("extra_content"))
    return Piece("tool-call", call, None, found["id"], inner["name"], arguments, signed=signed)


def _messages(turn: Turn) -> Iterator[Any]:
    if not turn.changed:
        yield turn.source
        return
    if turn.role == "tool":
        for piece in turn.pieces:
            result = piece.source or {"role": "tool", "tool_call_id": piece.call_id}
            yield updated(result, content=piece.text)
        return
    message = turn.source or {"role": turn.role, "content": ""}
    blocks = [*filter(None, map(_block, turn.pieces))]
    changes: Json = {"content": blocks}
    found = fields(message, _MESSAGE)
    if isinstance(found.get("content"), str | None):  # Some providers take only a string.
        changes["content"] = "\n".join(block["text"] for block in blocks) if blocks else None
    calls = [_call(piece) for piece in turn.pieces if piece.kind == "tool-call"]
    if calls or found.get("tool_calls"):
        changes["tool_calls"] = calls or None
    if not any(piece.kind == "reasoning" for piece in turn.pieces):
        changes |= {key: None for key in _REASONING_FIELDS if found.get(key)}
    yield updated(message, **changes)


def _block(piece: Piece) -> Any:
    if piece.kind == "text":
        return updated(piece.source or text_block(""), text=piece.text)
    return piece.source if piece.kind == "opaque" else None


def _call(piece: Piece) -> Any:
    if not piece.changed:
        return piece.source
    function = {"name": piece.name, "arguments": json.dumps(piece.arguments)}
    return {"id": piece.call_id, "type": "function", "function": function}

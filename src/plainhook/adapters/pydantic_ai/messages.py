"""Pydantic AI's messages as V2's, and back. Parts are shared with the history: never mutate one."""

import operator
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from typing import Any

from pydantic_ai.messages import (
    CompactionPart,
    InstructionPart,
    ModelMessage,
    ModelRequest,
    ModelResponse,
    SystemPromptPart,
    TextPart,
    ThinkingPart,
    ToolCallPart,
    ToolReturnPart,
    UserPromptPart,
)
from pydantic_ai.models import ModelRequestContext

from plainhook.adapters import transcript
from plainhook.adapters.session import Session
from plainhook.adapters.transcript import Piece, Turn
from plainhook.dispatch import Retell
from plainhook.records import Json


async def outgoing(session: Session, request: ModelRequestContext) -> ModelRequestContext:
    if retell := session.retell:
        request.messages = [_retold(message, retell) for message in request.messages]
        return request
    parameters = request.model_request_parameters
    instructions = {part.content: part for part in parameters.instruction_parts or ()}
    turns = [turn for message in request.messages for turn in _turns(message)]
    system, new_turns = await transcript.send(session, list(instructions), turns)
    if system != list(instructions):
        parts = [instructions.get(text) or InstructionPart(text) for text in system]
        request.model_request_parameters = replace(parameters, instruction_parts=parts)
    if new_turns != turns:
        runs = groupby(new_turns, lambda turn: id(turn.source or turn))
        request.messages = [_message(list(run)) for _, run in runs]
    return request


def _retold(message: ModelMessage, retell: Retell) -> ModelMessage:
    parts: list[Any] = list(message.parts)
    for at, part in enumerate(parts):
        said = isinstance(part, TextPart) or (isinstance(part, CompactionPart) and _is_open(part))
        if said and (text := retell(part.content)) != part.content:
            parts[at] = replace(part, content=text)
    return _with_parts(message, parts)


def _is_open(summary: CompactionPart) -> bool:
    """One that its provider encrypted or signed must go back as it came."""
    signed = "signature" in (summary.provider_details or ())
    return bool(summary.content) and not (summary.encrypted_content or signed)


def _turns(message: ModelMessage) -> Iterator[Turn]:
    """One request may hold both tool results and the user's words, which V2 keeps apart."""
    if isinstance(message, ModelResponse):
        yield Turn("assistant", [Piece(_json(part), part) for part in message.parts], message)
        return
    if not message.parts:
        yield Turn("user", [], message)
    for role, parts in groupby(message.parts, _role):
        yield Turn(role, [Piece(_json(part), part) for part in parts], message)


def _role(part: object) -> str:
    if isinstance(part, ToolReturnPart):
        return "tool"
    return "system" if isinstance(part, SystemPromptPart) else "user"


def _json(part: Any) -> Json:
    match part:
        case ToolCallPart():
            arguments = transcript.read_arguments(part.args)
            return transcript.call_part(part.tool_call_id, part.tool_name, arguments)
        case ToolReturnPart():
            text, failed = part.model_response_str(wrap_if_error=False), part.outcome != "success"
            return transcript.result_part(part.tool_call_id, part.tool_name, text, failed)
        case TextPart() | SystemPromptPart() | UserPromptPart(content=str()):
            return {"type": "text", "text": part.content}
        case ThinkingPart():
            return {"type": "reasoning", "text": part.content}
        case CompactionPart() if _is_open(part):
            return {"type": "compaction", "text": part.content}
    return {"type": "opaque"}


def _message(turns: list[Turn]) -> ModelMessage:
    source, assistant = turns[0].source, turns[0].role == "assistant"
    made = (_part(piece, assistant) for turn in turns for piece in turn.pieces)
    parts = [part for part in made if part is not None]
    if source is None:
        return ModelResponse(parts) if assistant else ModelRequest(parts)
    return _with_parts(source, parts)


def _with_parts(message: Any, parts: list[Any]) -> ModelMessage:
    same = len(parts) == len(message.parts) and all(map(operator.is_, parts, message.parts))
    new: ModelMessage = message if same else replace(message, parts=parts)
    return new


def _part(piece: Piece, assistant: bool) -> Any:
    part, source = piece.part, piece.source
    if not piece.changed:
        return source
    match part.get("type"):
        case "text" | "compaction" if source:
            return replace(source, content=part.get("text", ""))
        case "text":
            return (TextPart if assistant else UserPromptPart)(part.get("text", ""))
        case "tool-call":
            call = source or ToolCallPart("", tool_call_id=part["id"])
            return replace(call, tool_name=part["name"], args=part["input"])
        case "tool-result":
            text, failed = transcript.read_result(part)
            if source:
                return replace(source, content=[text, *source.files] if source.files else text)
            return ToolReturnPart(
                part.get("name", ""), text, part["id"], outcome="failed" if failed else "success"
            )
    return source

"""Pydantic AI's messages as V2's, and back. Parts are shared with the history: never mutate one."""

import operator
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from typing import Any

from pydantic_ai.messages import (
    Citation,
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

from plainhook._json_record import Json
from plainhook.adapters.kit import transcript
from plainhook.adapters.kit.citations import Offsets
from plainhook.adapters.kit.session import Session
from plainhook.adapters.kit.transcript import Piece, Turn
from plainhook.events import holds_signature


async def outgoing(session: Session, request: ModelRequestContext) -> ModelRequestContext:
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


def is_signed(part: object) -> bool:
    """Gemini signs text and tool calls too, and Pydantic AI keeps that among their details."""
    if isinstance(part, ThinkingPart) and part.signature:
        return True
    signable = isinstance(part, ThinkingPart | TextPart | ToolCallPart)
    return signable and holds_signature(getattr(part, "provider_details", None))


def with_text(part: TextPart, text: str) -> TextPart:
    """A copy with other text, whose citations still point at the same words."""
    if text == part.content:
        return part
    offsets = Offsets(part.content, text)
    details = moved_details(part.provider_details, part.provider_name, offsets)
    citations = moved_citations(part.citations, offsets)
    return replace(part, content=text, citations=citations, provider_details=details)


def moved_citations(citations: list[Citation] | None, offsets: Offsets) -> list[Citation] | None:
    def moved(citation: Citation) -> Citation:
        if not (anchor := citation.anchor):
            return citation
        start, end = offsets.start(anchor.start), offsets.end(anchor.end)
        return replace(
            citation, anchor=replace(anchor, start=start, end=end) if start < end else None
        )

    return citations and [*map(moved, citations)]


def moved_details(details: Json | None, provider: str | None, offsets: Offsets) -> Json | None:
    """OpenAI's own annotations are sent back from here. Google's count bytes, and are not."""
    annotations = (details or {}).get("citations")
    if not (details and isinstance(annotations, list)) or "google" in (provider or ""):
        return details
    return details | {"citations": [*map(offsets.annotation, annotations)]}


def _is_open(summary: CompactionPart) -> bool:
    """One that its provider encrypted or signed must go back as it came."""
    signed = "signature" in (summary.provider_details or ())
    return bool(summary.content) and not (summary.encrypted_content or signed)


def _turns(message: ModelMessage) -> Iterator[Turn]:
    """One request may hold both tool results and the user's words, which V2 keeps apart."""
    if isinstance(message, ModelResponse):
        pieces = [Piece(transcript.signed(_json(p), is_signed(p)), p) for p in message.parts]
        yield Turn("assistant", pieces, message)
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
        case "text" if isinstance(source, TextPart):
            return with_text(source, part.get("text", ""))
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

"""Pydantic AI's messages as V2's, and back. Parts are shared with the history: never mutate one."""

import operator
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from typing import Any, cast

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

from plainhook import Json
from plainhook.adapters.kit import (
    Offsets,
    Piece,
    Session,
    Turn,
    holds_signature,
    read_arguments,
    send_transcript,
)


async def outgoing(session: Session, request: ModelRequestContext) -> ModelRequestContext:
    """The request, with its instructions and messages as plugins want them sent."""
    parameters = request.model_request_parameters
    instructions = {part.content: part for part in parameters.instruction_parts or ()}
    turns = [turn for message in request.messages for turn in _turns(message)]
    system, new_turns = await send_transcript(session, list(instructions), turns)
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
    if not (part.citations or part.provider_details):
        return replace(part, content=text)
    offsets = Offsets(part.content, text)
    details = moved_details(part.provider_details, part.provider_name, offsets)
    citations = moved_citations(part.citations, offsets)
    return replace(part, content=text, citations=citations, provider_details=details)


def moved_citations(citations: list[Citation] | None, offsets: Offsets) -> list[Citation] | None:
    """The citations, pointing at the same words in the rewritten text."""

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
        yield Turn("assistant", [*map(_piece, message.parts)], message)
        return
    if not message.parts:
        yield Turn("user", [], message)
    for role, parts in groupby(message.parts, _role):
        yield Turn(role, [*map(_piece, parts)], message)


def _role(part: object) -> str:
    if isinstance(part, ToolReturnPart):
        return "tool"
    return "system" if isinstance(part, SystemPromptPart) else "user"


def _piece(part: Any) -> Piece:
    match part:
        case ToolCallPart():
            piece = Piece("tool-call", part, call_id=part.tool_call_id, name=part.tool_name)
            piece.arguments = read_arguments(part.args)
        case ToolReturnPart():
            text, failed = part.model_response_str(wrap_if_error=False), part.outcome != "success"
            piece = Piece(
                "tool-result", part, text, part.tool_call_id, part.tool_name, failed=failed
            )
        case TextPart() | SystemPromptPart() | UserPromptPart(content=str()):
            piece = Piece("text", part, str(part.content))
        case ThinkingPart():
            piece = Piece("reasoning", part, part.content)
        case CompactionPart() if _is_open(part):
            piece = Piece("compaction", part, part.content)
        case _:
            piece = Piece("opaque", part)
    piece.signed = is_signed(part)
    return piece


def _message(turns: list[Turn]) -> ModelMessage:
    source, assistant = turns[0].source, turns[0].role == "assistant"
    made = (_part(piece, assistant) for turn in turns for piece in turn.pieces)
    parts = [part for part in made if part is not None]
    if source is None:
        return ModelResponse(parts) if assistant else ModelRequest(parts)
    is_same = len(parts) == len(source.parts) and all(map(operator.is_, parts, source.parts))
    return cast(ModelMessage, source if is_same else replace(source, parts=parts))


def _part(piece: Piece, assistant: bool) -> Any:
    source, text = piece.source, piece.text or ""
    if not piece.changed:
        return source
    match piece.kind:
        case "text" if isinstance(source, TextPart):
            return with_text(source, text)
        case "text" | "compaction" if source:
            return replace(source, content=text)
        case "text":
            return TextPart(text) if assistant else UserPromptPart(text)
        case "tool-call":
            call = source or ToolCallPart("", tool_call_id=piece.call_id)
            return replace(call, tool_name=piece.name, args=piece.arguments)
        case "tool-result" if source:
            return replace(source, content=[text, *source.files] if source.files else text)
        case "tool-result":
            outcome: Any = "failed" if piece.failed else "success"
            return ToolReturnPart(piece.name, text, piece.call_id, outcome=outcome)
    return source

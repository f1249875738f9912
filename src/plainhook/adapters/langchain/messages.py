"""LangChain's messages as V2's, and back. The graph's state keeps the originals."""

from collections.abc import Iterator
from typing import Any

from langchain.agents.middleware import ModelRequest
from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage, ToolMessage

from plainhook import Json
from plainhook.adapters.kit import (
    Piece,
    Session,
    Turn,
    holds_signature,
    send_transcript,
    signed_length,
    with_text,
)
from plainhook.adapters.langchain._internals import GEMINI_CALL_SIGNATURES

_ROLES = {"ai": "assistant", "AIMessageChunk": "assistant", "system": "system"}
_KINDS = {"assistant": AIMessage, "system": SystemMessage}
_REASONING = {"reasoning", "thinking", "redacted_thinking", "reasoning_content"}
# All that most text and tool call blocks hold. Every request asks about every block.
_UNSIGNED_KEYS = {"type", "text", "index", "id", "name", "input", "args"}


async def outgoing(session: Session, request: ModelRequest[Any]) -> ModelRequest[Any]:
    """The request as plugins want it sent."""
    prompt = _pieces(request.system_message) if request.system_message else []
    blocks = {piece.text: piece.source for piece in prompt if piece.text is not None}
    turns = [_turn(message) for message in request.messages]
    system, new_turns = await send_transcript(session, list(blocks), turns)
    if system != list(blocks):
        content = [as_block(blocks.get(text, text)) for text in system]
        request = request.override(system_message=SystemMessage(content))
    if new_turns != turns:
        request = request.override(messages=[m for turn in new_turns for m in _messages(turn)])
    return request


def fixed_length(message: BaseMessage) -> int:
    """How many of a reply's first content blocks must go back to the provider as they came."""
    blocks = blocks_of(message)
    if _has_signed_call(message) or _counts_bytes(message):
        return len(blocks)
    return signed_length(map(_is_signed, blocks))


def blocks_of(message: BaseMessage) -> list[Any]:
    """A message's content as a new list, whether it is a string or a list."""
    return [message.content] if isinstance(message.content, str) else list(message.content)


def _is_signed(block: Any) -> bool:
    if not isinstance(block, dict) or block.keys() <= _UNSIGNED_KEYS:
        return False
    block = block.get("value", block) if block.get("type") == "non_standard" else block
    if block.get("type") == "redacted_thinking":
        return True
    # In a tool call, `signature` could be the name of an argument.
    is_signable = block.get("type") in (*_REASONING, "text", "function_call_signature")
    return holds_signature(block if is_signable else block.get("extras"))


def _has_signed_call(message: BaseMessage) -> bool:
    return bool(message.additional_kwargs.get(GEMINI_CALL_SIGNATURES))


def _counts_bytes(message: BaseMessage) -> bool:
    """Gemini cites by bytes, in places that are its own, so cited text is left as it is."""
    metadata = message.response_metadata
    if "google" not in str(metadata.get("model_provider")):
        return False
    is_annotated = any(is_text(block) and block.get("annotations") for block in blocks_of(message))
    return is_annotated or bool(metadata.get("grounding_metadata"))


def is_text(block: Any) -> bool:
    """Whether a content block is a dictionary that holds text."""
    return isinstance(block, dict) and block.get("type") == "text" and "text" in block


def as_block(block: Any) -> Any:
    """A content block, where a bare string has become one of type `text`."""
    return {"type": "text", "text": block} if isinstance(block, str) else block


def _turn(message: BaseMessage) -> Turn:
    if isinstance(message, ToolMessage):
        text = message.content if isinstance(message.content, str) else str(message.text)
        piece = Piece("tool-result", message, text, message.tool_call_id, message.name or "")
        piece.failed = message.status == "error"
        return Turn("tool", [piece], message)
    calls = [
        Piece("tool-call", call, None, call["id"] or "", call["name"], call["args"])
        for call in (message.tool_calls if isinstance(message, AIMessage) else ())
    ]
    return Turn(_ROLES.get(message.type, "user"), _pieces(message) + calls, message)


def _pieces(message: BaseMessage) -> list[Piece]:
    fixed = fixed_length(message) if isinstance(message, AIMessage) else 0
    return [_piece(block, at < fixed) for at, block in enumerate(blocks_of(message)) if block]


def _piece(block: str | Json, signed: bool) -> Piece:
    if isinstance(block, str):
        return Piece("text", block, block, signed=signed)
    if block.get("type") == "text":
        return Piece("text", block, block.get("text", ""), signed=signed)
    return Piece("reasoning" if block.get("type") in _REASONING else "opaque", block, signed=signed)


def _messages(turn: Turn) -> Iterator[Any]:
    if not turn.changed:
        yield turn.source
        return
    blocks: list[Any] = []
    calls = []
    for piece in turn.pieces:
        source, text = piece.source, piece.text or ""
        match piece.kind:
            case "tool-result":
                yield _result(piece) if piece.changed else source
            case "tool-call":
                call = {"id": piece.call_id, "name": piece.name, "args": piece.arguments}
                calls.append({**(source or {}), **call, "type": "tool_call"})
            case "text":
                blocks.append(with_text(source, text) if isinstance(source, dict) else text)
            case _ if source:
                blocks.append(source)
    if turn.role != "tool":
        bare = len(blocks) < 2 and all(isinstance(block, str) for block in blocks)
        update: Json = {"content": "".join(blocks) if bare else [*map(as_block, blocks)]}
        if turn.role == "assistant":
            update["tool_calls"] = calls
        yield (turn.source or _KINDS.get(turn.role, HumanMessage)("")).model_copy(update=update)


def _result(piece: Piece) -> ToolMessage:
    source: ToolMessage | None = piece.source
    if source is None:
        status = "error" if piece.failed else "success"
        return ToolMessage(piece.text, tool_call_id=piece.call_id, name=piece.name, status=status)
    files = [each.source for each in _pieces(source) if each.kind != "text"]
    content = [as_block(piece.text), *files] if files else piece.text
    return source.model_copy(update={"content": content})

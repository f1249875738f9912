"""LangChain's messages as V2's, and back. The graph's state keeps the originals."""

from collections.abc import Iterator
from typing import Any, TypeVar

from langchain.agents.middleware import ModelRequest
from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage, ToolMessage

from plainhook.adapters import transcript
from plainhook.adapters.session import Session
from plainhook.adapters.transcript import Piece, Turn
from plainhook.dispatch import Retell
from plainhook.records import Json

M = TypeVar("M", bound=BaseMessage)

_ROLES = {"ai": "assistant", "AIMessageChunk": "assistant", "system": "system"}
_KINDS = {"assistant": AIMessage, "system": SystemMessage}
_REASONING = {"reasoning", "thinking", "redacted_thinking", "reasoning_content"}


async def outgoing(session: Session, request: ModelRequest[Any]) -> ModelRequest[Any]:
    if not session.host.handles("context"):
        return request
    if retell := session.retell:
        return request.override(messages=[retold(each, retell) for each in request.messages])
    prompt = _pieces(request.system_message) if request.system_message else []
    blocks = {piece.part["text"]: piece.source for piece in prompt if "text" in piece.part}
    turns = [_turn(message) for message in request.messages]
    system, new_turns = await transcript.send(session, list(blocks), turns)
    if system != list(blocks):
        content = [_as_block(blocks.get(text, text)) for text in system]
        request = request.override(system_message=SystemMessage(content))
    if new_turns != turns:
        request = request.override(messages=[m for turn in new_turns for m in _messages(turn)])
    return request


def retold(message: M, retell: Retell) -> M:
    """The message itself, or a copy of an assistant's with its texts changed."""
    if not isinstance(message, AIMessage):
        return message
    content = _retold(message.content, retell)
    return (
        message if content == message.content else message.model_copy(update={"content": content})
    )


def _retold(content: Any, retell: Retell) -> Any:
    if isinstance(content, str):
        return retell(content)
    if isinstance(content, list):
        return [_retold(block, retell) for block in content]
    return {**content, "text": retell(content["text"])} if is_text(content) else content


def is_text(block: Any) -> bool:
    return isinstance(block, dict) and block.get("type") == "text" and "text" in block


def _turn(message: BaseMessage) -> Turn:
    if isinstance(message, ToolMessage):
        text = message.content if isinstance(message.content, str) else str(message.text)
        failed = message.status == "error"
        part = transcript.result_part(message.tool_call_id, message.name or "", text, failed)
        return Turn("tool", [Piece(part, message)], message)
    calls = [
        Piece(transcript.call_part(call["id"], call["name"], call["args"]), call)
        for call in getattr(message, "tool_calls", ())
    ]
    return Turn(_ROLES.get(message.type, "user"), _pieces(message) + calls, message)


def _pieces(message: BaseMessage) -> list[Piece]:
    blocks = [message.content] if isinstance(message.content, str) else message.content
    return [Piece(_json(block), block) for block in blocks if block]


def _json(block: str | Json) -> Json:
    if isinstance(block, str):
        return transcript.text_part(block)
    if block.get("type") == "text":
        return transcript.text_part(block.get("text", ""))
    return {"type": "reasoning" if block.get("type") in _REASONING else "opaque"}


def _messages(turn: Turn) -> Iterator[Any]:
    if not turn.changed:
        yield turn.source
        return
    blocks: list[Any] = []
    calls = []
    for piece in turn.pieces:
        part, source = piece.part, piece.source
        match part.get("type"):
            case "tool-result":
                yield _result(part, source) if piece.changed else source
            case "tool-call":
                call = {"id": part["id"], "name": part["name"], "args": part["input"]}
                calls.append({**(source or {}), **call, "type": "tool_call"})
            case "text":
                text = part.get("text", "")
                blocks.append({**source, "text": text} if isinstance(source, dict) else text)
            case _ if source:
                blocks.append(source)
    if turn.role != "tool":
        bare = len(blocks) < 2 and all(isinstance(block, str) for block in blocks)
        update: Json = {"content": "".join(blocks) if bare else [*map(_as_block, blocks)]}
        if turn.role == "assistant":
            update["tool_calls"] = calls
        yield (turn.source or _KINDS.get(turn.role, HumanMessage)("")).model_copy(update=update)


def _result(part: Json, source: ToolMessage | None) -> ToolMessage:
    text, failed = transcript.read_result(part)
    if source is None:
        status = "error" if failed else "success"
        return ToolMessage(text, tool_call_id=part["id"], name=part.get("name"), status=status)
    files = [piece.source for piece in _pieces(source) if piece.part["type"] != "text"]
    return source.model_copy(update={"content": [_as_block(text), *files] if files else text})


def _as_block(block: Any) -> Any:
    return {"type": "text", "text": block} if isinstance(block, str) else block

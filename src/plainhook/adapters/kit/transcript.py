"""Takes a framework's outgoing messages through the `context` hook, and tracks what came back."""

import json
from collections.abc import Iterable, Sequence
from typing import Any

import attrs

from plainhook import Json
from plainhook.adapters.kit.session import Session

_MARK = "plainhookSource"  # Unknown fields come back as they went, wherever plugins move them.


# Neither class is frozen, which would make it slower to build: each request builds hundreds.
@attrs.define
class Piece:
    """One part of a message: `text`, `reasoning`, `tool-call`, `tool-result` or `opaque`."""

    kind: str
    source: Any = None
    """The framework's own object. A piece that a plugin added has none."""
    text: str | None = None
    call_id: str = ""
    name: str = ""
    """The tool's name, in a call or a result."""
    arguments: Json | None = None
    failed: bool = False
    signed: bool = False
    """Whether the provider signed it. Plugins leave it, and all before it in its turn, alone."""
    changed: bool = False
    """Whether plugins changed or added it. If not, send `source` as it is."""


@attrs.define
class Turn:
    """One message, whose `role` is `user`, `assistant`, `system` or `tool`."""

    role: str
    pieces: list[Piece]
    source: Any = None
    """The framework's own object. A turn that a plugin added has none."""
    changed: bool = False
    """Whether plugins changed or added it. If not, send `source` as it is."""


async def send_transcript(
    session: Session, system: Sequence[str], turns: Sequence[Turn]
) -> tuple[list[str], list[Turn]]:
    """Return the system prompt's texts and the turns, as plugins want them sent to the model.

    Plugins may change, add, drop or move any of them. No `source` is read or changed.
    """
    sent: list[tuple[Piece, Json]] = []
    messages = []
    for index, turn in enumerate(turns):
        parts = []
        for piece in turn.pieces:
            part = _to_part(piece)
            part[_MARK] = len(sent)
            sent.append((piece, part))
            parts.append(part)
        messages.append({"role": turn.role, "content": parts, _MARK: index})

    def returned_piece(part: Json) -> Piece:
        if _MARK not in part:
            return _from_part(part, None)
        piece, sent_part = sent[part[_MARK]]
        return piece if part == sent_part else _from_part(part, piece.source)

    def returned_turn(message: Json) -> Turn:
        index = message.get(_MARK)
        if index is not None and message == messages[index]:
            return turns[index]
        source = None if index is None else turns[index].source
        pieces = [returned_piece(part) for part in message.get("content", ())]
        return Turn(message.get("role", ""), pieces, source, changed=True)

    prompt = [{"type": "text", "text": text} for text in system]
    request = {"model": session.model, "system": prompt, "messages": messages}
    event = await session.fire("context", request)
    texts = [part["text"] for part in event["system"] if "text" in part]
    return texts, [returned_turn(message) for message in event["messages"]]


def signed_length(signatures: Iterable[object]) -> int:
    """How many of a message's first parts a signature covers, given which parts have one.

    For example, `[False, True, False]` gives 2.
    """
    return max((at + 1 for at, has_signature in enumerate(signatures) if has_signature), default=0)


def read_arguments(sent: object) -> Json | None:
    """Return a call's arguments, which may still be JSON text. None if they are no JSON object."""
    try:
        arguments = json.loads(sent or "{}") if isinstance(sent, str | None) else sent
    except ValueError:
        return None
    return arguments if isinstance(arguments, dict) else None


def _to_part(piece: Piece) -> Json:
    part: Json = {"type": piece.kind}
    if piece.kind == "tool-call":
        part |= {"id": piece.call_id, "name": piece.name, "input": piece.arguments}
    elif piece.kind == "tool-result":
        result: Json = {"type": "text", "value": piece.text}
        if piece.failed:
            error = {"type": "tool.execution", "message": piece.text}
            result = {"type": "error", "value": {"error": error, "content": []}}
        part |= {"id": piece.call_id, "name": piece.name, "result": result}
    elif piece.text is not None:
        part["text"] = piece.text
    if piece.signed:
        part["providerMetadata"] = {"signature": True}  # The signature itself stays in the source.
    return part


def _from_part(part: Json, source: Any) -> Piece:
    text, result = part.get("text", ""), part.get("result", {})
    match result:
        case {"type": "content", "value": blocks}:
            text = "\n".join(block["text"] for block in blocks if "text" in block)
        case {"value": {"error": dict(error)}}:
            text = error.get("message", "")
        case {"value": value}:
            text = str(value)
    return Piece(
        part.get("type", "opaque"),
        source,
        text,
        call_id=part.get("id", ""),
        name=part.get("name", ""),
        arguments=part.get("input"),
        failed=result.get("type") == "error",
        changed=True,
    )

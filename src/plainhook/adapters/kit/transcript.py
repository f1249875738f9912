"""Takes a framework's outgoing messages through the `context` hook, and tracks what came back."""

import json
from collections.abc import Iterable, Sequence
from typing import Any

import attrs

from plainhook._json_record import Json
from plainhook.adapters.kit.session import Session

_MARK = "plainhookSource"  # Unknown fields come back as they went, wherever plugins move them.


# Neither is frozen, which would make them slower to build: each request builds hundreds.
@attrs.define
class Piece:
    """A V2 part, and what it stands for in the framework. One that a plugin added has no source."""

    part: Json
    source: Any = None
    changed: bool = False


@attrs.define
class Turn:
    """A V2 message, likewise."""

    role: str
    pieces: list[Piece]
    source: Any = None
    changed: bool = False


async def send(
    session: Session, system: Sequence[str], turns: Sequence[Turn]
) -> tuple[list[str], list[Turn]]:
    """The system prompt and the turns as plugins want them sent. It marks the given parts."""
    pieces: list[Piece] = []
    messages = []
    for at, turn in enumerate(turns):
        content = []
        for each in turn.pieces:
            each.part[_MARK] = len(pieces)
            pieces.append(each)
            content.append(each.part)
        messages.append({"role": turn.role, "content": content, _MARK: at})

    def piece(part: Json) -> Piece:
        if (at := part.get(_MARK)) is None:
            return Piece(part, None, True)
        sent: Piece = pieces[at]
        return sent if part == sent.part else Piece(part, sent.source, True)

    def returned(message: Json) -> Turn:
        at = message.get(_MARK)
        if at is not None and message == messages[at]:
            return turns[at]
        source = None if at is None else turns[at].source
        return Turn(
            message.get("role", ""), [*map(piece, message.get("content", ()))], source, True
        )

    prompt = [text_part(text) for text in system]
    request = {"model": session.model, "system": prompt, "messages": messages}
    event = await session.fire("context", request)
    texts = [part["text"] for part in event["system"] if "text" in part]
    return texts, [returned(message) for message in event["messages"]]


def text_part(text: str) -> Json:
    return {"type": "text", "text": text}


def signed(part: Json, has_signature: object) -> Json:
    """Marks a part as V2 marks one that its provider signed. The signature stays in the source."""
    return part | {"providerMetadata": {"signature": True}} if has_signature else part


def signed_length(signatures: Iterable[object]) -> int:
    """How many of a message's first parts a signature covers, given which parts have one."""
    return max((at + 1 for at, has_signature in enumerate(signatures) if has_signature), default=0)


def call_part(call_id: str | None, name: str, arguments: object) -> Json:
    return {"type": "tool-call", "id": call_id, "name": name, "input": arguments}


def result_part(call_id: str, name: str, text: str, failed: bool = False) -> Json:
    error = {"error": {"type": "tool.execution", "message": text}, "content": []}
    result = {"type": "error", "value": error} if failed else {"type": "text", "value": text}
    return {"type": "tool-result", "id": call_id, "name": name, "result": result}


def read_result(part: Json) -> tuple[str, bool]:
    """The text of a `tool-result` part, and whether it tells of a failure."""
    result = part.get("result", {})
    value = result.get("value", "")
    if result.get("type") == "content":
        value = "\n".join(each["text"] for each in value if "text" in each)
    elif isinstance(value, dict) and isinstance(error := value.get("error"), dict):
        value = error.get("message", "")
    return str(value), result.get("type") == "error"


def read_arguments(sent: object) -> Json | None:
    """A call's arguments, which may still be JSON text. None if they are no JSON object."""
    try:
        arguments = json.loads(sent or "{}") if isinstance(sent, str | None) else sent
    except ValueError:
        return None
    return arguments if isinstance(arguments, dict) else None

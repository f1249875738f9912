"""Takes a framework's outgoing messages through the `context` hook, and tracks what came back."""

import json
from collections.abc import Iterable, Sequence
from operator import attrgetter
from threading import Lock
from typing import Any

import attrs

from plainhook import Json
from plainhook.adapters.kit.adapter import warn_once
from plainhook.adapters.kit.session import Session

_MARK = "plainhookSource"  # Unknown fields come back as they went, wherever plugins move them.
_ROLES = ("user", "assistant", "system", "tool")
_KINDS = ("text", "reasoning", "tool-call", "tool-result", "compaction", "opaque")
MAX_REMEMBERED_SESSIONS = 64
_remembering = Lock()
_seen_fields = attrgetter("kind", "text", "call_id", "name", "arguments", "failed", "signed")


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

    Plugins may change, add, drop or move any of them. No `source` is read or changed. If they are
    `incremental`, they see only the turns that the session's last request did not begin with.
    """
    if isinstance(system, str):
        system = [system]
    keys: list[object] = [(session.agent, session.model, _key(turn)) for turn in turns]
    answers = _earlier_answers(session, keys)
    new = range(len(answers), len(turns))
    messages = {index: _to_message(turns[index], index) for index in new}
    prompt = [{"type": "text", "text": text} for text in system]
    request = {"model": session.model, "system": prompt, "messages": list(messages.values())}
    event = await session.fire("context", request)
    answers += [_read_answer(message, messages) for message in event["messages"]]

    is_one_for_one = [answer.index for answer in answers] == list(range(len(turns)))
    if is_one_for_one and session.host.is_incremental:
        _remember(session, keys, answers)
    texts = [part["text"] for part in event["system"] if "text" in part]
    return texts, [answer.applied_to(turns) for answer in answers]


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


@attrs.frozen
class _Answer:
    """What plugins made of one turn. It holds no `source`, so it also fits a later equal turn."""

    index: int | None
    """The turn that it came from, if any."""
    role: str = ""
    parts: list[tuple[Any, Piece | None]] | None = None
    """For each piece, the turn and position that it came from, and its new form if it changed."""

    def applied_to(self, turns: Sequence[Turn]) -> Turn:
        if self.index is not None and self.parts is None:
            return turns[self.index]
        pieces = []
        for origin, new in self.parts or ():
            old = turns[origin[0]].pieces[origin[1]] if origin else Piece("opaque")
            pieces.append(_with_source(new, old.source) if new else old)
        source = None if self.index is None else turns[self.index].source
        return Turn(self.role, pieces, source, changed=True)


def _key(turn: Turn) -> object:
    """All that plugins see of a turn."""
    return turn.role, [*map(_seen_fields, turn.pieces)]


def _earlier_answers(session: Session, keys: list[object]) -> list[_Answer]:
    """The answers for the turns that the session's last request also began with."""
    old_keys, answers = session.adapter.transcripts.get(session.id, ([], []))
    count = 0
    for old, new in zip(old_keys, keys, strict=False):
        if old != new:
            break
        count += 1
    return list(answers[:count])


def _remember(session: Session, keys: list[object], answers: list[_Answer]) -> None:
    transcripts = session.adapter.transcripts
    with _remembering:
        transcripts.pop(session.id, None)
        transcripts[session.id] = keys, answers
        if len(transcripts) > MAX_REMEMBERED_SESSIONS:
            del transcripts[next(iter(transcripts))]


def _to_message(turn: Turn, index: int) -> Json:
    if turn.role not in _ROLES:
        warn_once(f"plugins pass over a turn whose role is {turn.role!a}; use one of {_ROLES}")
    parts = [_to_part(piece) | {_MARK: (index, at)} for at, piece in enumerate(turn.pieces)]
    return {"role": turn.role, "content": parts, _MARK: index}


def _read_answer(message: Json, sent: dict[int, Json]) -> _Answer:
    index = message.get(_MARK)
    if index is not None and message == sent[index]:
        return _Answer(index)
    parts = []
    for part in message.get("content", ()):
        origin = part.get(_MARK)
        is_same = origin and part == sent[origin[0]]["content"][origin[1]]
        parts.append((origin, None if is_same else _from_part(part)))
    return _Answer(index, message.get("role", ""), parts)


def _with_source(piece: Piece, source: Any) -> Piece:
    kind, *others = _seen_fields(piece)
    return Piece(kind, source, *others, changed=True)  # type: ignore[misc]


def _to_part(piece: Piece) -> Json:
    if piece.kind not in _KINDS:
        warn_once(f"plugins pass over a piece whose kind is {piece.kind!a}; use one of {_KINDS}")
    elif piece.kind == "text" and piece.text is None and isinstance(piece.source, str):
        warn_once("plugins pass over a text piece that has only a `source`; give it `text=`")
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


def _from_part(part: Json) -> Piece:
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
        text=text,
        call_id=part.get("id", ""),
        name=part.get("name", ""),
        arguments=part.get("input"),
        failed=result.get("type") == "error",
    )

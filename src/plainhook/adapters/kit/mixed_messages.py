"""Sends a transcript whose user messages also hold tool results, which plugins expect apart."""

from collections.abc import Sequence
from itertools import groupby

from plainhook.adapters.kit.session import Session
from plainhook.adapters.kit.transcript import Turn, send_transcript


async def send_mixed_messages(
    session: Session, system: Sequence[str], messages: Sequence[Turn]
) -> tuple[list[str], list[Turn]]:
    """As `send_transcript`, for a framework that has no role `tool`."""
    turns = []
    for message in messages:
        runs = groupby(message.pieces, lambda piece: piece.kind == "tool-result")
        split = [
            Turn("tool" if is_result else message.role, [*run], message) for is_result, run in runs
        ]
        turns += split or [Turn(message.role, [], message)]
    texts, turns = await send_transcript(session, system, turns)
    by_message = groupby(turns, lambda turn: id(turn.source or turn))
    return texts, [_joined([*parts]) for _, parts in by_message]


def _joined(parts: list[Turn]) -> Turn:
    """One message from the turns that it was split into, or from a turn that a plugin added."""
    message: Turn | None = parts[0].source
    pieces = [piece for turn in parts for piece in turn.pieces]
    if message and pieces == message.pieces:
        return message
    role = "user" if parts[0].role == "tool" else parts[0].role
    return Turn(role, pieces, message and message.source, changed=True)

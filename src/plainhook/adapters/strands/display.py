"""Takes a model's stream of events through the `reply_text` hook."""

import copy
from collections.abc import AsyncIterator
from typing import Any

from strands.middleware import ModelStopReason, TypedEvent

from plainhook.adapters import kit
from plainhook.adapters.strands.messages import is_signed


async def shown(session: kit.Session, events: AsyncIterator[Any]) -> AsyncIterator[TypedEvent]:
    """The same events, with the text that the user is to see.

    Strands reports each piece of text twice: as the provider's chunk, and then as `data`.
    """
    text = kit.ShownText(session)
    pair: list[Any] = []  # The events of the latest piece.
    async for event in events:
        ready, is_text = "", True
        match event:
            case {"event": {"contentBlockDelta": {"delta": {"text": _}}}}:
                pair = [event]
            case {"data": str(chunk)}:
                pair = [*(each for each in pair if "data" not in each), event]
                ready = text.feed(chunk)
            case {"event": {"contentBlockStop": _} | {"messageStop": _}} | {"stop": _}:
                ready, is_text, text = text.finish(), False, kit.ShownText(session)
            case _:
                is_text = False
        for each in pair if ready else ():
            yield _with_text(each, ready)
        if not is_text:
            yield _with_shown_text(session, event) if isinstance(event, ModelStopReason) else event


def _with_text(event: TypedEvent, text: str) -> TypedEvent:
    """A copy of either kind of text event, with other text."""
    changed = copy.copy(event)
    if "data" in event:
        changed.update(data=text, delta={"text": text})
    else:
        block = event["event"]["contentBlockDelta"] | {"delta": {"text": text}}
        changed["event"] = {"contentBlockDelta": block}
    return changed


def _with_shown_text(session: kit.Session, event: ModelStopReason) -> ModelStopReason:
    """The last event has the whole message, which the agent stores and returns."""
    blocks: list[Any] = event.message["content"]
    signed = kit.signed_length(map(is_signed, blocks))
    content: Any = [
        block | {"text": session.shown(block["text"])}
        if "text" in block and at >= signed
        else block
        for at, block in enumerate(blocks)
    ]
    message: Any = {**event.message, "content": content}
    return ModelStopReason(event.stop_reason, message, event.usage, event.metrics)

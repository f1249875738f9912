"""Where the assistant's text is in OpenAI chat, OpenAI Responses and Anthropic messages.

An event is known by its shape, not by its provider, since many providers speak each format.
"""

from collections.abc import Iterator

import attrs

from plainhook import Json

DISPENSABLE = ("response.output_text.done", "response.content_part.done")
"""Events that only say what a later one says again."""
_FINAL = ("response.completed", "response.incomplete", "response.failed")
_AFTER_TEXT = (
    *("content_block_start", "content_block_stop", "message_delta", "message_stop", "error"),
    *("response.output_item.added", "response.output_item.done", "response.content_part.added"),
    "response.refusal.delta",
    *DISPENSABLE,
    *_FINAL,
)
_RESPONSES_ADDRESS = ("type", "item_id", "output_index", "content_index", "sequence_number")
_CHAT_ADDRESS = ("id", "object", "created", "model")


@attrs.frozen
class Delta:
    """A piece of text in an event, at `holder[key]`."""

    holder: Json
    key: str
    carrier: Json
    """An event that would add text in the same place, and do nothing else."""
    last: bool = False


def delta_in(event: Json) -> Delta | None:
    """The piece of reply text in a provider's event, or None if it has none."""
    match event:
        case {"choices": [{"delta": {"content": str(text)} as holder} as choice, *_]} if text:
            carrier = _pick(event, _CHAT_ADDRESS)
            carrier["choices"] = [{"index": choice.get("index", 0), "delta": {"content": text}}]
            last = bool(choice.get("finish_reason") or holder.get("tool_calls"))
            return Delta(holder, "content", carrier, last)
        case {"type": "response.output_text.delta", "delta": str(text)}:
            return Delta(event, "delta", _pick(event, _RESPONSES_ADDRESS) | {"delta": text})
        case {"type": "content_block_delta", "delta": {"type": "text_delta"} as holder} | {
            "type": "content_block_start",
            "content_block": {"type": "text"} as holder,
        } if isinstance(text := holder.get("text"), str) and text:
            carrier = {"type": "content_block_delta", **_pick(event, ("index",))}
            return Delta(holder, "text", carrier | {"delta": {"type": "text_delta", "text": text}})
    return None


def ends_text(event: Json) -> bool:
    """Whether held text must go out before an event that has none. Pings, say, end nothing."""
    match event:
        case {"choices": [{"finish_reason": reason}, *_]} if reason:
            return True
        case {"error": error} if error:
            return True
        case {"choices": [{"delta": dict(delta)}, *_]}:
            return any(value for key, value in delta.items() if key != "role")
    return not event or event.get("type") in _AFTER_TEXT


def is_signature(event: Json) -> bool:
    """Whether an event signs a block of Anthropic's reasoning, and with it the text before."""
    match event:
        case {"delta": {"type": "signature_delta"}} | {
            "content_block": {"type": "redacted_thinking"}
        }:
            return True
    return False


def may_be_signed(event: Json) -> bool:
    """Whether the event is Anthropic's, whose later reasoning block may sign the text before it."""
    return str(event.get("type")).startswith("content_block_")


def repeated_texts(event: Json) -> Iterator[Json]:
    """The objects whose `text` repeats a whole part. From Responses, OpenCode stores these."""
    match event:
        case {"type": "response.output_text.done" | "output_text", "text": str()}:
            yield event
        case {"type": "response.content_part.done", "part": inner} | {
            "type": "response.output_item.done",
            "item": inner,
        }:
            yield from repeated_texts(inner)
        case {"type": "message", "content": list(parts)}:
            for part in parts:
                yield from repeated_texts(part)
        case {"type": kind, "response": {"output": list(items)}} if kind in _FINAL:
            for item in items:
                yield from repeated_texts(item)


def _pick(event: Json, keys: tuple[str, ...]) -> Json:
    return {key: event[key] for key in keys if key in event}

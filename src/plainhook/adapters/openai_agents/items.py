"""The Responses API's items as V2's messages, and back."""

import json
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Any

from plainhook import Json
from plainhook.adapters.kit import (
    Piece,
    Session,
    Turn,
    holds_signature,
    read_arguments,
    send_transcript,
    with_text,
)

_TEXTS = ("output_text", "input_text")
_RUN_HERE = {
    *("function_call", "custom_tool_call", "apply_patch_call", "shell_call", "local_shell_call"),
    *("computer_call", "mcp_approval_request"),
}


def is_final(output: Iterable[Any]) -> bool:
    """Whether a response leaves the runner nothing to do."""
    kinds = {item["type"] if isinstance(item, dict) else item.type for item in output}
    return "message" in kinds and kinds.isdisjoint(_RUN_HERE)


def said(texts: Iterable[str], role: str = "user") -> list[Any]:
    return [{"role": role, "content": text} for text in texts]


async def outgoing(session: Session, instructions: str | None, items: list[Any]) -> list[Any]:
    turns = []
    for role, run in groupby(items, _role):
        # A reply's reasoning, text and calls are items of their own here, but one message in V2.
        for group in [list(run)] if role == "assistant" else [[item] for item in run]:
            turns.append(Turn(role, [piece for item in group for piece in _pieces(item)], group))
    system, turns = await send_transcript(session, [instructions] if instructions else [], turns)
    added = said((text for text in system if text != instructions), "system")
    return added + [item for turn in turns for item in _items(turn)]


def is_signed(item: Json) -> bool:
    """Through LiteLLM or Gemini's own endpoint, a signature is in an item's `provider_data`."""
    is_encrypted = item.get("type") == "reasoning" and item.get("encrypted_content")
    return bool(is_encrypted) or holds_signature(item.get("provider_data"))


def _role(item: Json) -> str:
    if "role" in item:
        return "system" if item["role"] == "developer" else str(item["role"])
    return "tool" if item.get("type", "").endswith("_output") else "assistant"


def _pieces(item: Json) -> Iterator[Piece]:
    """A piece's source is its item, and its block if the item has a list of them."""
    kind, content, signed = item.get("type", ""), item.get("content"), is_signed(item)
    whole = item, None
    if "role" in item and isinstance(content, list) and content:
        for block in content:
            text = block["text"] if block.get("type") in _TEXTS else None
            yield Piece("opaque" if text is None else "text", (item, block), text, signed=signed)
    elif "role" in item and isinstance(content, str):
        yield Piece("text", whole, content, signed=signed)
    elif kind == "function_call":
        arguments = read_arguments(item["arguments"])
        yield Piece(
            "tool-call", whole, None, item["call_id"], item["name"], arguments, signed=signed
        )
    elif kind == "function_call_output":
        output = item["output"]
        texts = [output] if isinstance(output, str) else [b["text"] for b in output if "text" in b]
        yield Piece("tool-result", whole, "\n".join(texts), item["call_id"])
    else:
        yield Piece("reasoning" if kind == "reasoning" else "opaque", whole, signed=signed)


def _items(turn: Turn) -> Iterator[Any]:
    if not turn.changed:
        yield from turn.source
        return
    for _, run in groupby(turn.pieces, lambda p: id(p.source[0] if p.source else p)):
        pieces = list(run)
        item, block = pieces[0].source or ({}, None)
        if block is not None:
            yield {**item, "content": [*map(_block, pieces)]}
        elif new := _item(turn.role, pieces[0], item) if pieces[0].changed else item:
            yield new


def _block(piece: Piece) -> Json:
    block: Json = piece.source[1]
    return with_text(block, piece.text or "") if piece.kind == "text" else block


def _item(role: str, piece: Piece, item: Json) -> Json:
    match piece.kind:
        case "text":
            return item | {"role": item.get("role", role), "content": piece.text}
        case "tool-call":
            call = {"name": piece.name, "arguments": json.dumps(piece.arguments)}
            return item | {"type": "function_call", "call_id": piece.call_id, **call}
        case "tool-result":
            old = item.get("output", "")
            files = [] if isinstance(old, str) else [b for b in old if "text" not in b]
            output = [{"type": "input_text", "text": piece.text}, *files] if files else piece.text
            return item | {
                "type": "function_call_output",
                "call_id": piece.call_id,
                "output": output,
            }
    return item

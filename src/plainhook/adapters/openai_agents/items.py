"""The Responses API's items as V2's messages, and back."""

import json
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Any

from plainhook._json_record import Json
from plainhook.adapters.kit import transcript
from plainhook.adapters.kit.citations import with_text
from plainhook.adapters.kit.session import Session
from plainhook.adapters.kit.transcript import Piece, Turn
from plainhook.events import holds_signature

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
    system, turns = await transcript.send(session, [instructions] if instructions else [], turns)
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
    kind, content = item.get("type", ""), item.get("content")
    if "role" in item and isinstance(content, list) and content:
        for block in content:
            is_text = block.get("type") in _TEXTS
            part = transcript.text_part(block["text"]) if is_text else {"type": "opaque"}
            yield Piece(transcript.signed(part, is_signed(item)), (item, block))
        return
    if "role" in item and isinstance(content, str):
        part = transcript.text_part(content)
    elif kind == "function_call":
        arguments = transcript.read_arguments(item["arguments"])
        part = transcript.call_part(item["call_id"], item["name"], arguments)
    elif kind == "function_call_output":
        output = item["output"]
        texts = [output] if isinstance(output, str) else [b["text"] for b in output if "text" in b]
        part = transcript.result_part(item["call_id"], "", "\n".join(texts))
    else:
        part = {"type": "reasoning" if kind == "reasoning" else "opaque"}
    yield Piece(transcript.signed(part, is_signed(item)), (item, None))


def _items(turn: Turn) -> Iterator[Any]:
    if not turn.changed:
        yield from turn.source
        return
    for _, run in groupby(turn.pieces, lambda p: id(p.source[0] if p.source else p)):
        pieces = list(run)
        item, block = pieces[0].source or ({}, None)
        if block is not None:
            yield {**item, "content": [*map(_block, pieces)]}
        elif new := _item(turn.role, pieces[0].part, item) if pieces[0].changed else item:
            yield new


def _block(piece: Piece) -> Json:
    block: Json = piece.source[1]
    return with_text(block, piece.part["text"]) if "text" in piece.part else block


def _item(role: str, part: Json, item: Json) -> Json:
    match part.get("type"):
        case "text":
            return item | {"role": item.get("role", role), "content": part.get("text", "")}
        case "tool-call":
            call = {"name": part["name"], "arguments": json.dumps(part["input"])}
            return item | {"type": "function_call", "call_id": part["id"], **call}
        case "tool-result":
            text, old = transcript.read_result(part)[0], item.get("output", "")
            files = [] if isinstance(old, str) else [b for b in old if "text" not in b]
            output = [{"type": "input_text", "text": text}, *files] if files else text
            return item | {"type": "function_call_output", "call_id": part["id"], "output": output}
    return item

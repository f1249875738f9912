"""OpenAI's Responses API, which more than one adapter speaks: its items and its patches."""

import json
from collections.abc import Iterator
from itertools import groupby
from typing import Any

from plainhook import Json
from plainhook.adapters.kit.citations import with_text
from plainhook.adapters.kit.session import Session
from plainhook.adapters.kit.tool_mapping import ToolMapping
from plainhook.adapters.kit.transcript import Piece, Turn, read_arguments, send_transcript
from plainhook.events import holds_signature

CLIENT_CALLS = {
    *("function_call", "custom_tool_call", "apply_patch_call", "shell_call", "local_shell_call"),
    *("computer_call", "mcp_approval_request"),
}
"""The types of the output items that the client has to answer."""

_TEXTS = ("output_text", "input_text")
_HEADERS = {
    "create_file": "*** Add File: ",
    "update_file": "*** Update File: ",
    "delete_file": "*** Delete File: ",
}
_BEGIN, _MOVE, _END = "*** Begin Patch\n", "*** Move to: ", "*** End Patch"


class _PatchOperation(ToolMapping):
    def to_v2(self, arguments: Json) -> Json:
        header = _HEADERS[arguments["type"]] + arguments["path"]
        move = f"{_MOVE}{arguments['move_to']}\n" if arguments.get("move_to") else ""
        body = arguments["diff"].removesuffix("\n") + "\n" if arguments.get("diff") else ""
        return {"patchText": f"{_BEGIN}{header}\n{move}{body}{_END}"}

    def from_v2(self, given: Json, arguments: Json) -> Json:
        if given == self.to_v2(arguments):
            return arguments
        section = given["patchText"].removeprefix(_BEGIN).rstrip().removesuffix(_END)
        header, _, body = section.partition("\n")
        changes = {"path": header.removeprefix(_HEADERS[arguments["type"]])}
        if body.startswith(_MOVE):
            changes["move_to"], _, body = body.removeprefix(_MOVE).partition("\n")
        return arguments | changes | ({"diff": body} if body else {})


PATCH_OPERATION: ToolMapping = _PatchOperation("patch")
"""Shows plugins the `operation` of an `apply_patch_call` as a patch of one file."""


async def send_responses_input(
    session: Session, instructions: str | None, items: list[Json]
) -> list[Any]:
    """As `send_transcript`, for a request's `input`. Added instructions become system messages."""
    turns = []
    for role, run in groupby(items, _role):
        # A reply's reasoning, text and calls are items of their own here, but one message in V2.
        for group in [list(run)] if role == "assistant" else [[item] for item in run]:
            turns.append(Turn(role, [piece for item in group for piece in _pieces(item)], group))
    system, turns = await send_transcript(session, [instructions] if instructions else [], turns)
    added = [{"role": "system", "content": text} for text in system if text != instructions]
    return added + [item for turn in turns for item in _items(turn)]


def is_signed_item(item: Json) -> bool:
    """Whether an item is signed. LiteLLM and Gemini put a signature in `provider_data`."""
    is_encrypted = item.get("type") == "reasoning" and item.get("encrypted_content")
    return bool(is_encrypted) or (
        "provider_data" in item and holds_signature(item["provider_data"])
    )


def _role(item: Json) -> str:
    if "role" in item:
        return "system" if item["role"] == "developer" else str(item["role"])
    return "tool" if item.get("type", "").endswith("_output") else "assistant"


def _pieces(item: Json) -> Iterator[Piece]:
    """A piece's source is its item, and its block if the item has a list of them."""
    kind, content, signed = item.get("type", ""), item.get("content"), is_signed_item(item)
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

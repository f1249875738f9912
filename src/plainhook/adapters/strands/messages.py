"""Strands' outgoing messages as the kit's turns, and back."""

from typing import Any

from strands.middleware import InvokeModelContext

from plainhook.adapters import kit
from plainhook.adapters.strands.tools import result_text


async def outgoing(session: kit.Session, context: InvokeModelContext) -> InvokeModelContext:
    """The request, with its system prompt and messages as plugins want them sent."""
    prompt = context.system_prompt or []
    blocks: list[Any] = [{"text": prompt}] if isinstance(prompt, str) else prompt
    system = [block["text"] for block in blocks if "text" in block]
    messages = [
        kit.Turn(message["role"], [*map(_piece, message["content"])], message)
        for message in context.messages
    ]
    texts, turns = await kit.send_mixed_messages(session, system, messages)
    if texts != system:
        context = context.replace(system_prompt=_with_texts(blocks, texts))
    return context.replace(messages=[_message(turn) for turn in turns])


def is_signed(block: Any) -> bool:
    """Whether the provider signed a block. Gemini's signature is on a tool call."""
    if "toolUse" in block:
        return "reasoningSignature" in block["toolUse"]
    return kit.holds_signature(block.get("reasoningContent"))


def _with_texts(blocks: list[Any], texts: list[str]) -> list[Any]:
    """A system prompt with new texts. Its cache points keep their places."""
    rest = list(texts)
    kept = [
        block | {"text": rest.pop(0)} if "text" in block else block
        for block in blocks
        if rest or "text" not in block
    ]
    return [*kept, *({"text": text} for text in rest)]


def _piece(block: Any) -> kit.Piece:
    match block:
        case {"toolUse": use}:
            arguments = kit.read_arguments(use["input"])
            piece = kit.Piece("tool-call", block, None, use["toolUseId"], use["name"], arguments)
        case {"toolResult": result}:
            piece = kit.Piece("tool-result", block, result_text(result), result["toolUseId"])
            piece.failed = result.get("status") == "error"
        case {"text": text}:
            piece = kit.Piece("text", block, text)
        case {"reasoningContent": {"reasoningText": {"text": text}}}:
            piece = kit.Piece("reasoning", block, text)
        case _:
            piece = kit.Piece("opaque", block)
    piece.signed = is_signed(block)
    return piece


def _message(turn: kit.Turn) -> Any:
    if not turn.changed:
        return turn.source
    content = [_block(piece) if piece.changed else piece.source for piece in turn.pieces]
    return (turn.source or {}) | {"role": turn.role, "content": [*filter(None, content)]}


def _block(piece: kit.Piece) -> Any:
    source = piece.source or {}
    match piece.kind:
        case "text":
            return source | {"text": piece.text}
        case "tool-call":
            use = {"toolUseId": piece.call_id, "name": piece.name, "input": piece.arguments}
            return {"toolUse": source.get("toolUse", {}) | use}
        case "tool-result":
            old = source.get("toolResult", {}).get("content", ())
            media = [block for block in old if not block.keys() & {"text", "json"}]
            status = "error" if piece.failed else "success"
            content = [{"text": piece.text}, *media]
            return {
                "toolResult": {"toolUseId": piece.call_id, "status": status, "content": content}
            }
    return source

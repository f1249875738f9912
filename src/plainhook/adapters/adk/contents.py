"""ADK's outgoing contents as the kit's turns, and back. Parts are shared with the history."""

import re

from google.adk.agents import Context
from google.adk.events import Event
from google.adk.models.llm_request import LlmRequest
from google.genai import types

from plainhook.adapters import kit
from plainhook.adapters.adk.tools import CONTINUE

# How ADK quotes a call and its result to another agent: "[coder] called tool `NAME` with ..."
_QUOTED_CONTINUE = re.compile(rf"\[[^\]\n]*\] (called tool )?`{CONTINUE}` ")


async def add_user_message(context: Context, request: LlmRequest, text: str) -> None:
    """Store a posted message in the session, and add it to the request that is being built."""
    run = context.get_invocation_context()
    content = types.Content(role="user", parts=[types.Part(text=text)])
    event = Event(invocation_id=run.invocation_id, author="user", content=content)
    event.branch, event.isolation_scope = run.branch, run.isolation_scope
    await run.session_service.append_event(run.session, event)
    request.contents.append(content)


async def send(session: kit.Session, request: LlmRequest) -> None:
    """Take a request's system prompt and contents through the plugins."""
    request.contents = [kept for each in request.contents if (kept := _without_continuing(each))]
    if not session.host.handles("context"):
        return
    instruction = request.config.system_instruction
    system = [instruction] if instruction and isinstance(instruction, str) else []
    messages = _turns(request.contents)
    texts, turns = await kit.send_mixed_messages(session, system, messages)
    if texts != system and isinstance(instruction, str | None):  # ADK itself only makes a string.
        request.config.system_instruction = "\n\n".join(texts)
    request.contents = [_content(turn) for turn in turns if turn.pieces or not turn.changed]


def _without_continuing(content: types.Content) -> types.Content | None:
    """The content less our own `CONTINUE` calls and their results, or None if that is all of it."""
    parts = content.parts or []
    kept = [part for part in parts if not _is_continuing(part)]
    if len(kept) == len(parts):
        return content
    is_quotation = any(_QUOTED_CONTINUE.match(part.text or "") for part in parts)
    if not kept or (is_quotation and len(kept) == 1):  # A quotation opens with ADK's preamble.
        return None
    return types.Content(role=content.role, parts=kept)


def _is_continuing(part: types.Part) -> bool:
    if named := part.function_call or part.function_response:
        return named.name == CONTINUE
    return bool(_QUOTED_CONTINUE.match(part.text or ""))


def _turns(contents: list[types.Content]) -> list[kit.Turn]:
    turns = []
    counts = {"tool-call": 0, "tool-result": 0}
    for content in contents:
        pieces = [_piece(part) for part in content.parts or ()]
        for piece in pieces:
            # ADK drops the ids that it made itself. The nth result then answers the nth call.
            if piece.kind in counts and not piece.call_id:
                counts[piece.kind] += 1
                piece.call_id = f"{piece.name}#{counts[piece.kind]}"
        turns.append(kit.Turn("assistant" if content.role == "model" else "user", pieces, content))
    return turns


def _piece(part: types.Part) -> kit.Piece:
    if call := part.function_call:
        piece = kit.Piece("tool-call", part, None, call.id or "", call.name or "", call.args or {})
    elif response := part.function_response:
        output = kit.JsonResult(response.response or {}, is_command=False).output
        piece = kit.Piece("tool-result", part, output.text, response.id or "", response.name or "")
        piece.failed = output.failed
    elif part.text is not None:
        piece = kit.Piece("reasoning" if part.thought else "text", part, part.text)
    else:
        piece = kit.Piece("opaque", part)
    piece.signed = bool(part.thought_signature)
    return piece


def _content(turn: kit.Turn) -> types.Content:
    source: types.Content = turn.source
    if not turn.changed:
        return source
    parts = [_part(piece) if piece.changed else piece.source for piece in turn.pieces]
    return types.Content(role="model" if turn.role == "assistant" else "user", parts=parts)


def _part(piece: kit.Piece) -> types.Part:
    part: types.Part = piece.source or types.Part()
    made_up_name, is_made_up, _ = piece.call_id.partition("#")
    named = {
        "id": None if is_made_up else piece.call_id,
        "name": piece.name or (made_up_name if is_made_up else None),
    }
    if piece.kind == "tool-call":
        call = (part.function_call or types.FunctionCall()).model_copy(update=named)
        call.args = piece.arguments
        return part.model_copy(update={"function_call": call})
    if piece.kind == "tool-result":
        response = (part.function_response or types.FunctionResponse()).model_copy(update=named)
        response.response = {"error" if piece.failed else "result": piece.text}
        return part.model_copy(update={"function_response": response})
    return part.model_copy(update={"text": piece.text}) if piece.kind != "opaque" else part

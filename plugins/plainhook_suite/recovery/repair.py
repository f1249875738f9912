"""Repairs an outgoing transcript. The stored session is left as it is."""

import json
from collections.abc import Collection, Mapping
from itertools import dropwhile, takewhile
from typing import Any

import attrs

from plainhook import Message, ModelRequest, Part
from plainhook_suite.recovery.errors import Kind, error_text

_NO_RESULT = "Tool result missing: the call was interrupted. Check its effect before repeating it."
_GO_ON = "Continue from where you stopped."
_BE_BRIEF = (
    "The context limit was reached, so earlier tool results have been shortened. Summarize your "
    "recent progress in a few lines, then continue with minimal output."
)
_FIRST_CUT, _MIN_CUT = 4000, 250


@attrs.define
class Repairer:
    """One session's repairs.

    Each applies to the parts that were there when the provider objected, and from then on in every
    request: a prompt cache needs the same bytes each time, and later parts have done no harm.
    """

    _errors: list[tuple[Kind, str]] = attrs.field(factory=list)
    _drops_orphans: bool = False
    _thinks_first: bool = False
    _dropped: set[int] = attrs.field(factory=set)
    _cuts: dict[str, int] = attrs.field(factory=dict)
    """The characters that a tool result may keep, by its call's id."""
    _reminders: dict[tuple[int, str], str] = attrs.field(factory=dict)
    """A user's message to put in after the message with this index and identity."""

    def note_error(self, kind: Kind, error: Mapping[str, Any]) -> None:
        """Note a provider's error, so that the next request is repaired for it."""
        self._errors.append((kind, error_text(error)))

    def repair(self, request: ModelRequest) -> None:
        """Apply every repair so far to a request, and pair each tool call with a result."""
        while self._errors and request.messages:
            self._plan(*self._errors.pop(0), request.messages)
        messages = []
        for index, message in enumerate(request.messages):
            had_content = bool(message.content)
            self._repair_parts(message)
            if message.content or not had_content:
                messages.append(message)
            if reminder := self._reminders.get((index, _identity(message))):
                messages.append(Message("user", [Part("text", reminder)]))
        request.messages = _paired(messages, keep_orphans=not self._drops_orphans)

    def _plan(self, kind: Kind, text: str, messages: list[Message]) -> None:
        parts = [part for message in messages for part in message.content]
        end = len(messages) - 1, _identity(messages[-1])
        if kind == "tool_result_missing":
            self._drops_orphans = True
        elif kind == "context_limit":
            for call in (part.extra.get("id", "") for part in parts if part.type == "tool-result"):
                self._cuts[call] = max(self._cuts.get(call, 4 * _FIRST_CUT) // 4, _MIN_CUT)
            self._reminders[end] = _BE_BRIEF
        elif kind in ("thinking_order", "thinking_disabled"):
            beyond_order = any(word in text for word in ("signature", "modified", "final block"))
            if kind == "thinking_disabled" or beyond_order or self._thinks_first:
                self._dropped |= {_part_key(part) for part in parts if part.type == "reasoning"}
            self._thinks_first |= kind == "thinking_order"
            # Only the turn in progress must open with thinking, and a user's message ends it.
            if kind == "thinking_order" and messages[-1].role != "user":
                self._reminders[end] = _GO_ON

    def _repair_parts(self, message: Message) -> None:
        def is_dropped(part: Part) -> bool:
            return part.type == "reasoning" and _part_key(part) in self._dropped

        message.content = [part for part in message.content if not is_dropped(part)]
        if self._thinks_first and message.content and message.content[0].type != "reasoning":
            message.content.sort(key=lambda part: part.type != "reasoning")
        for part in message.content:
            if part.type == "tool-result" and (limit := self._cuts.get(part.extra.get("id", ""))):
                _shorten(part, limit)


def _identity(message: Message) -> str:
    """A key for a message, which changes if compaction puts another in its place."""
    ids = [each.extra.get("id", "") for each in (message, *message.content)]
    return f"{message.role} {ids[0]} {ids[-1]}"


def _part_key(part: Part) -> int:
    """A key for a reasoning part. Encrypted ones have no text, and differ only in metadata."""
    return hash((part.text, str(part.extra.get("providerMetadata"))))


def _shorten(part: Part, limit: int) -> None:
    result = part.extra.get("result") or {}
    value = result.get("value", "")
    if result.get("type") == "content":
        text = "\n".join(each.get("text", "[attachment removed]") for each in value)
    else:
        text = value if isinstance(value, str) else json.dumps(value)
    if len(text) > limit:
        gap = f"\n[{len(text) - limit} characters cut to fit the context; ask again for less]\n"
        text = text[: limit // 2] + gap + text[-limit // 2 :]
    elif result.get("type") != "content":
        return
    kind = "error" if result.get("type") == "error" else "text"
    part.extra["result"] = {"type": kind, "value": text}


def _paired(messages: list[Message], *, keep_orphans: bool) -> list[Message]:
    """Have each tool call followed by its one result.

    A result with no call is sound where the provider holds the history, so it goes only once the
    provider has objected.
    """
    paired: list[Message] = []
    unanswered: dict[str, Part] = {}

    def answer(ahead: list[Message]) -> None:
        for call_id, call in unanswered.items():
            paired.append(Message("tool", [_take_result(call_id, ahead) or _missing_result(call)]))
        unanswered.clear()

    for index, message in enumerate(messages):
        if message.role == "tool":
            message.content = [
                part
                for part in message.content
                if not _is_ours(part, "tool-result")
                or unanswered.pop(part.extra.get("id", ""), None) is not None
                or keep_orphans
            ]
            if not message.content:
                continue
        elif unanswered and not _results_follow(unanswered, messages[index:]):
            answer(messages[index:])
        paired.append(message)
        if message.role == "assistant":
            unanswered |= {p.extra["id"]: p for p in message.content if _is_ours(p, "tool-call")}
    answer([])
    return paired


def _results_follow(calls: Collection[str], ahead: list[Message]) -> bool:
    """Whether results of `calls` come right after the reply, which may be several messages."""
    after_reply = dropwhile(lambda message: message.role == "assistant", ahead)
    results = takewhile(lambda message: message.role == "tool", after_reply)
    return any(part.extra.get("id") in calls for message in results for part in message.content)


def _is_ours(part: Part, kind: str) -> bool:
    """Whether a part is a call or result of ours. The provider answers those that it runs."""
    is_hosted = part.extra.get("providerExecuted")
    return part.type == kind and bool(part.extra.get("id")) and not is_hosted


def _take_result(call_id: str, ahead: list[Message]) -> Part | None:
    """Remove and return a call's result that has strayed behind later messages."""
    for message in ahead:
        for part in message.content:
            if part.extra.get("id") != call_id:
                continue
            if not _is_ours(part, "tool-result") or message.role != "tool":
                return None  # Some providers use an id again for a later call.
            message.content.remove(part)
            return part
    return None


def _missing_result(call: Part) -> Part:
    failure = {"error": {"type": "tool.result-missing", "message": _NO_RESULT}, "content": []}
    names = {"id": call.extra["id"], "name": call.extra.get("name", "")}
    return Part("tool-result", extra=names | {"result": {"type": "error", "value": failure}})

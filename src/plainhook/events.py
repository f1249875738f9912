"""What event hooks receive and change in place. The shapes are those of OpenCode V2."""

import re
from typing import Any

import attrs

from plainhook._json_record import Json, Record, wire
from plainhook.files.notes import Note

# As in `signature`, `thoughtSignature`, `reasoningEncryptedContent` and `redactedData`.
_SIGNATURE_KEY = re.compile("signature|encrypted(?!.?index)|redacted", re.IGNORECASE)


def holds_signature(value: object) -> bool:
    """Whether a provider's own data about a part has a signature or encrypted reasoning in it."""
    if isinstance(value, list):
        return any(map(holds_signature, value))
    return isinstance(value, dict) and any(
        inner and (_SIGNATURE_KEY.search(str(key)) or holds_signature(inner))
        for key, inner in value.items()
    )


@attrs.define
class Part(Record):
    """A piece of a message or result: `text`, `reasoning`, `tool-call`, `file` and so on."""

    type: str = wire(str)
    text: str | None = wire(str, default=None)

    @property
    def signed(self) -> bool:
        """Whether the provider signed it. Gemini also signs text and tool calls."""
        return holds_signature(self.extra.get("providerMetadata"))


@attrs.define
class Message(Record):
    """One turn of the transcript, whose `role` is `user`, `assistant` or `tool`."""

    role: str = wire(str)
    content: list[Part] = wire(list, of=Part)

    @property
    def signed_length(self) -> int:
        """How many of the first parts must not change: a signature covers all that precedes it."""
        return max((at + 1 for at, part in enumerate(self.content) if part.signed), default=0)


@attrs.define
class Event(Record):
    """Something that happens in a session."""

    session_id: str = wire(str, key="sessionID")
    agent: str = wire(str)


@attrs.define
class ModelRequest(Event):
    """A request on its way to the model. It is a copy: the stored session does not change."""

    model: Json = wire(dict)
    system: list[Part] = wire(list, of=Part)
    messages: list[Message] = wire(list, of=Message)
    tools: Json = wire(dict)
    continued: bool = wire(bool)
    """Whether the provider holds the earlier messages, and is sent only what follows them."""


@attrs.define
class ToolEvent(Event):
    """A tool call, in V2's vocabulary. `input` is not validated yet, so fields may be missing."""

    tool: str = wire(str)
    input: Json = wire(dict)
    id: str = wire(str)
    message_id: str = wire(str, key="messageID")
    notes: list[Note] = attrs.field(factory=list)
    """What became of the call's text. The before hooks add to it and the after hooks read it."""


class BeforeTool(ToolEvent):
    """A tool call that is about to run."""


@attrs.define
class Result(Record):
    """What a tool returned. The model sees `content` alone."""

    content: list[Part] = wire(list, of=Part)
    output: Any = wire(object, default=None)
    metadata: Json = wire(dict)

    @property
    def verbatim(self) -> bool:
        """Whether its text must stay byte for byte: the tool asks it, or a program reads it."""
        return self.metadata.get("verbatim") is True


@attrs.define
class Failure(Record):
    """Why a tool call or a model request failed."""

    message: str = wire(str)


@attrs.define
class AfterTool(ToolEvent):
    """A tool call that has run: `completed` with a `result`, or `error` with an `error`."""

    status: str = wire(str)
    result: Result = wire(Result)
    error: Failure = wire(Failure)

    @property
    def failed(self) -> bool:
        """Whether the call has an `error` and no `result`."""
        return self.status == "error"


@attrs.define
class ReplyText(Event):
    """Whole lines of a reply that is streaming; only its last piece may lack a line end."""

    text: str = wire(str)
    state: Json = wire(dict)
    """Kept from one piece of a reply to the next. Use your plugin's name as the key."""
    more: bool = wire(bool)
    """Whether more text may follow."""
    hold: bool = wire(bool)
    """Set it, if there is `more`, to show nothing yet.

    Every plugin's changes to this event are dropped, and its text comes again with the next lines.
    """


@attrs.define
class ContextShown(Event):
    """Text that the model is given and did not write: a prompt, an attachment, instructions."""

    text: str = wire(str)


class Idle(Event):
    """A session is about to stop, having finished its turn."""


@attrs.define
class Retry(Event):
    """A model request has failed. `attempt` is the number that the next try would have."""

    model: Json = wire(dict)
    error: Failure = wire(Failure)
    attempt: int = wire(int)
    decision: Json = wire(dict)
    """`{"retry": True, "delay": milliseconds}` or `{"retry": False}`."""


@attrs.define
class PermissionCheck(Event):
    """The agent host's rules have come to an `effect`: `allow` or `ask`."""

    action: str = wire(str)
    resources: list[str] = wire(list)
    effect: str = wire(str)
    message: str = wire(str)


@attrs.define
class BusEvent(Record):
    """Something that has happened in this project, such as `session.step.ended`."""

    type: str = wire(str)
    id: str = wire(str)
    data: Json = wire(dict)

    @property
    def session_id(self) -> str:
        """The session that the event is about, or "" if there is none."""
        return str(self.data.get("sessionID", ""))

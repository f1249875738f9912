"""A tool, a call of it, and its result."""

import threading
from collections.abc import Awaitable, Callable
from typing import Literal, Self

import attrs

from plainhook._json_record import Json


class ToolError(Exception):
    """Ends a tool call with an error result. The model reads the message as it is."""


@attrs.frozen
class Image:
    """A picture for the model, in base64."""

    data: str = attrs.field(repr=False)
    mime: str = "image/png"


@attrs.frozen
class ToolResult:
    """The outcome of a tool call. The model sees `text` and `images`; programs read `metadata`."""

    text: str
    is_error: bool = False
    metadata: Json = attrs.field(factory=dict)
    verbatim: bool = attrs.field(default=False, kw_only=True)
    """The text must reach the model byte for byte, as a preview of exact bytes must."""
    images: tuple[Image, ...] = attrs.field(default=(), kw_only=True)

    def to_json(self) -> Json:
        """The `result` of an `execute.after` event."""
        files = [
            {"type": "file", "uri": f"data:{image.mime};base64,{image.data}", "mime": image.mime}
            for image in self.images
        ]
        metadata = self.metadata | ({"verbatim": True} if self.verbatim else {})
        return {"content": [{"type": "text", "text": self.text}, *files], "metadata": metadata}

    @classmethod
    def from_json(cls, result: Json) -> Self:
        """The reverse of `to_json`."""
        parts, metadata = result["content"], dict(result["metadata"])
        verbatim = metadata.pop("verbatim", False)
        text = "\n".join(part["text"] for part in parts if part["type"] == "text")
        images = [Image(p["uri"].partition(",")[2], p["mime"]) for p in parts if "mime" in p]
        return cls(text, False, metadata, verbatim=verbatim, images=tuple(images))


@attrs.frozen
class ToolCall:
    """One call of a tool. Its `arguments` fit the tool's schema and have its defaults filled in."""

    name: str
    arguments: Json
    session_id: str = ""
    agent: str = ""
    id: str = ""
    message_id: str = ""
    cancelled: threading.Event = attrs.field(factory=threading.Event, eq=False, repr=False)
    """Set when the caller gives up. An async tool is also cancelled in the usual way."""


@attrs.frozen
class Tool:
    """A tool that every agent host can offer. A `run` that is not async gets its own thread."""

    name: str
    description: str
    parameters: Json
    """A JSON Schema of type `object`."""
    run: Callable[[ToolCall], ToolResult | str | Awaitable[ToolResult | str]]
    effect: Literal["read", "write", "command"] = attrs.field(
        default="write", kw_only=True, validator=attrs.validators.in_(("read", "write", "command"))
    )
    """The most that it does. A `command` tool takes its shell text in the argument `command`."""
    replaces: bool = attrs.field(default=False, kw_only=True)
    """It is meant to take the place of the agent host's own tool of this name."""

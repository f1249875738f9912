"""Reads and copies what the SDKs take: dictionaries and their own pydantic objects alike."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from plainhook import Json, PlainhookError
from plainhook.adapters.kit import Piece, warn_once


class ShapeError(PlainhookError, TypeError):
    """A message, reply or tool call is not in the shape of the API that the loop is for."""

    def __init__(self, expected: str, value: object) -> None:
        super().__init__(f"expected {expected}, not {type(value).__name__} {value!a:.120}")


def fields(value: Any, expected: str, *required: str) -> Mapping[str, Any]:
    """The fields of a dictionary or an SDK object. Raises `ShapeError` if it lacks one."""
    found = value
    if not isinstance(value, dict) and hasattr(value, "model_extra"):
        found = vars(value) | (value.model_extra or {})
    if not isinstance(found, (dict, Mapping)) or None in map(found.get, required):
        raise ShapeError(expected, value)
    return found


def as_list(values: Any, expected: str) -> list[Any]:
    """Any iterable that an SDK takes for a list. Raises `ShapeError` for a single value."""
    is_single = isinstance(values, str | bytes | Mapping) or hasattr(values, "model_copy")
    if is_single or not isinstance(values, Iterable):
        raise ShapeError(f"a list of {expected}", values)
    return list(values)


def as_blocks(content: Any) -> list[Any]:
    """A message's content as a list, in which a bare string is one text block."""
    if isinstance(content, list):
        return content
    if isinstance(content, str):
        return [text_block(content)]
    if isinstance(content, Iterator):  # Reading it would empty it in the caller's history.
        raise ShapeError("a list of content blocks", content)
    return as_list(content or [], "content blocks")


def text_block(text: str | None) -> Json:
    """A text block of the Messages and the Chat Completions API."""
    return {"type": "text", "text": text}


def text_of(block: Any) -> str | None:
    """A text block's text. None for any other block, with a warning if that has text too."""
    found = fields(block, "a content block with a type", "type")
    if found["type"] == "text":
        return str(fields(found, "a text block with text", "text")["text"])
    if isinstance(found.get("text"), str):
        warn_once(f"a block of the unknown type {found['type']!a} is sent as it is")
    return None


def content_piece(block: Any) -> Piece:
    """A block that is either text or must pass as it is."""
    text = text_of(block)
    return Piece("opaque" if text is None else "text", block, text)


def updated(source: Any, **changes: Any) -> Any:
    """A copy of a dictionary or an SDK object. An object stays one, for the SDK to serialise."""
    return source.model_copy(update=changes) if hasattr(source, "model_copy") else source | changes

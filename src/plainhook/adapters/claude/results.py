"""Finds the text in a tool's response, which Claude Code takes back only in the same shape."""

from collections.abc import Iterator
from typing import Any

_TEXT_KEYS = ("stdout", "stderr", "result", "content", "file")

Slot = tuple[Any, str]
"""A table, and the key under which it holds text for the model."""


def slots(holder: dict[str, Any], key: str) -> Iterator[Slot]:
    match holder.get(key):
        case str(text) if text:
            yield holder, key
        case list(blocks):
            for block in blocks:
                if isinstance(block, dict) and block.get("type") == "text":
                    yield from slots(block, "text")
        case {"isImage": True} | {"structuredPatch": _}:
            pass  # An image as base64, or a changed file that the model is not shown.
        case dict(table):
            for inner in _TEXT_KEYS:
                yield from slots(table, inner)


def exit_status(response: object) -> dict[str, int]:
    """Metadata for a command's response. Most failures go to `PostToolUseFailure` instead."""
    match response:
        case {"interrupted": True} | {"backgroundTaskId": str()}:
            return {}
        case {"stdout": str(), "returnCodeInterpretation": str()}:
            return {"exit": 1}  # Claude Code forgives this status from `grep`, `diff` and `test`.
        case {"stdout": str()}:
            return {"exit": 0}
    return {}

"""Warns of an event in a provider's own shape, which every plugin would pass over in silence."""

import logging
from functools import cache

from plainhook._json_record import Json

log = logging.getLogger("plainhook")

_PROVIDERS_PARTS = ("output_text", "tool_use", "tool_result")


def check_request(request: Json) -> None:
    """Warn of a model request that holds an SDK's objects, or messages in its API's shape."""
    messages = request.get("messages") or []
    is_ours = isinstance(messages, list) and not any(map(_is_providers_message, messages))
    if not is_ours or (not messages and isinstance(request.get("input"), list)):
        _warn("messages")


def check_call(call: Json) -> None:
    """Warn of a tool call that has a `name` or a `function` where V2's has a `tool`."""
    if "tool" not in call and ("name" in call or "function" in call):
        _warn("tool calls")


def _is_providers_message(message: object) -> bool:
    if not isinstance(message, dict) or "tool_calls" in message:
        return True
    content = message.get("content") or ""
    if not isinstance(content, list):
        return not isinstance(content, str)
    return any(map(_is_providers_part, content))


def _is_providers_part(part: object) -> bool:
    return part.get("type") in _PROVIDERS_PARTS if isinstance(part, dict) else part is not None


@cache
def _warn(what: str) -> None:
    log.warning(
        "Host.dispatch was given %s that are not in OpenCode V2's shape, which plugins cannot "
        "read; for the anthropic or openai SDK, use plainhook.adapters.sdk",
        what,
    )

"""Which of a provider's errors can be recovered from, and how long to wait first."""

import math
import random
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, Literal

Kind = Literal[
    "tool_result_missing",
    "thinking_order",
    "thinking_disabled",
    "context_limit",
    "rate_limit",
    "transient",
]

_FIRST_PAUSE_MS, _MAX_PAUSE_MS, _AT_ONCE_MS = 1000, 30_000, 1
_MAX_TEXT_LENGTH = 4000
_UNITS = {"ms": 1, "milli": 1, "s": 1000, "m": 60_000, "h": 3_600_000}
_NUMBER = r"\d{1,15}(?:\.\d+)?"
_SPAN = rf"({_NUMBER}) ?({'|'.join(_UNITS)})"
_PERMANENT_TYPE = re.compile(r"abort|auth|quota|content-filter|permission|(?:free|chatgpt)-limit")
_PERMANENT = re.compile(
    r"insufficient.(?:quota|balance)|exceeded your current quota|credit balance|user abort"
    r"|aborted by (?:the )?user|messageabortederror"
)
# The first that fits counts: errors about thinking name tool results, and throttling names tokens.
_PATTERNS: dict[Kind, str] = {
    "thinking_disabled": r"thinking.*(?:is disabled|not enabled)|cannot contain .?thinking",
    "thinking_order": (
        r"thinking.*(?:first block|must start|preced|final block|be modified|order|signature)"
        r"|(?:expected|signature|must start|first block|final block).*thinking"
        r"|reasoning.*without its required"
    ),
    "tool_result_missing": (
        r"tool_use.*tool_result|tool_result.*tool_use|tool.result.(?:is )?missing"
        r"|missing.tool.result|tool_calls.*(?:followed by|did not have response)"
        r"|role .{1,2}tool.{1,2} must be a response|no tool (?:output|call) found"
        r"|function response (?:parts|turn)|toolresult blocks"
    ),
    "rate_limit": r"rate.?limit|too many requests|throttl|resource.exhausted|tokens, please wait",
    "context_limit": (
        r"(?:prompt|input) is too long|context.(?:length|window|limit|size)|maximum context"
        r"|too many tokens|token limit|input token count|(?:request|payload|entity).too.large"
    ),
}
_TRANSIENT = re.compile(
    r"econn(?:reset|refused|aborted)|etimedout|epipe|eai_again|timed out|overloaded"
    r"|(?:connection|socket) (?:reset|error|closed|refused|lost|hang|timeout)|network error"
    r"|(?:service|temporarily) unavailable|bad gateway|internal server error|fetch failed"
)
_TRANSIENT_TYPES = ("provider.transport", "provider.internal", "provider.timeout")


def error_text(error: Mapping[str, Any]) -> str:
    """The start of an error's message and response body, in lower case."""
    body = (error.get("response") or {}).get("body", "")
    return f"{error.get('message', '')} {body}"[:_MAX_TEXT_LENGTH].lower()


def classify(error: Mapping[str, Any]) -> Kind | None:
    """An error's kind, as `context_limit` for "prompt is too long". None if no retry helps."""
    text, status, label = error_text(error), error.get("status") or 0, str(error.get("type", ""))
    if status in (401, 402, 403) or _PERMANENT_TYPE.search(label) or _PERMANENT.search(text):
        return None
    if status == 429 or label == "provider.rate-limit":  # Its text often speaks of tokens too.
        return "rate_limit"
    if status == 413:
        return "context_limit"
    for kind, words in _PATTERNS.items():
        if re.search(words, text):
            return kind
    if status == 408 or status >= 500 or label in _TRANSIENT_TYPES or _TRANSIENT.search(text):
        return "transient"
    # A request that was turned down may have these words as the name of a parameter.
    return "transient" if status < 400 and re.search("socket|time ?out", text) else None


def backoff_ms(kind: Kind, error: Mapping[str, Any], attempt: int) -> int:
    """The pause before an attempt: growing, with jitter, or none for a repaired request."""
    pause: float = _AT_ONCE_MS
    if kind in ("rate_limit", "transient"):
        pause = min(_FIRST_PAUSE_MS * 2 ** (attempt - 1), _MAX_PAUSE_MS)
        pause *= random.uniform(1, 1.25)
    return math.ceil(max(pause, _asked_pause_ms(error)))


def _asked_pause_ms(error: Mapping[str, Any]) -> float:
    """The pause that the provider asks for, in Retry-After or as "try again in 20s", or 0."""
    from email.utils import parsedate_to_datetime

    sent = (error.get("response") or {}).get("headers") or {}
    headers = {name.lower(): value for name, value in sent.items()}
    after = str(headers.get("retry-after", ""))
    exact = str(error.get("retryAfterMs", headers.get("retry-after-ms")))
    for text, unit in ((exact, "ms"), (after, "s")):
        if re.fullmatch(_NUMBER, text):
            return float(text) * _UNITS[unit]
    with suppress(ValueError):
        return (parsedate_to_datetime(after).timestamp() - time.time()) * 1000
    hint = re.search(rf"(?:try again|retry) (?:in|after) ((?:{_SPAN})+)", error_text(error))
    return sum(float(n) * _UNITS[unit] for n, unit in re.findall(_SPAN, hint[1])) if hint else 0

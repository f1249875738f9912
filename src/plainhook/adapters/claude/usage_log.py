"""Tells plugins what each request used. Hooks carry no token counts; the session's log does."""

from pathlib import Path

from plainhook import Json
from plainhook.adapters.claude.session_log import entries_after
from plainhook.adapters.hook_cli import Memory
from plainhook.adapters.kit import Session, Tokens


def begin(memory: Memory, log: Path) -> None:
    """What a resumed session's log holds already was used some other time."""
    size = log.stat().st_size if log.exists() else 0
    memory.put(f"log {log}", memory.take(f"log {log}") or [size, ""])


async def report(session: Session, memory: Memory, log: Path, *, whole: bool = False) -> None:
    """Report the requests logged since the last report, or since `begin` unless `whole`."""
    if (place := memory.take(f"log {log}")) is None and not whole:
        return
    offset, last = place or (0, "")
    messages: dict[str, Json] = {}
    entries, offset = entries_after(log, offset)
    for entry in entries:
        # A message has an entry for each of its blocks.
        if (message := _reply_in(entry)) and message["id"] != last:
            messages[message["id"]] = message
    memory.put(f"log {log}", [offset, next(reversed(messages), last)])
    for message in messages.values():
        await session.step_started("anthropic", message.get("model", ""))
        calls_tools = message.get("stop_reason") == "tool_use"
        await session.step_ended(_tokens(message["usage"]), calls_tools)


def _reply_in(entry: object) -> Json | None:
    match entry:
        case {"type": "assistant", "message": {"id": str(), "usage": dict()} as message}:
            return None if message.get("model") == "<synthetic>" else dict(message)
    return None


def _tokens(usage: Json) -> Tokens:
    fresh, read, written, output = (
        usage.get(f"{kind}_tokens") or 0
        for kind in ("input", "cache_read_input", "cache_creation_input", "output")
    )
    return Tokens(fresh + read + written, output, cache_read=read, cache_write=written)

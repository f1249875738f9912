"""Rewrites a reply that comes in numbered pieces, each of which may have a process of its own.

A piece leaves one entry for the next. If the hook was skipped, that is the event itself. If not, it
is the stream's state: under `ID INDEX` if the next hook may be skipped too, and under
`ID INDEX held` if it must run, to show the text that was held back.
"""

import time

from plainhook import Json
from plainhook.adapters.hook_cli import Hook, Memory, Outcome

_MAX_WAIT_SECONDS = 5


async def show_piece(hook: Hook) -> Outcome:
    """`delta` has some lines of the reply `message_id`, whose pieces are numbered by `index`."""
    if not hook.host.handles("reply"):
        return Outcome()
    event, pieces = hook.event, Memory(hook.host.root, "pieces")
    message, index = event.text("message_id"), event.fields.get("index") or 0
    earlier = _earlier_entries(pieces, message, index)
    if earlier is None:
        return Outcome()
    stream = hook.host.reply(hook.session.id)
    for entry in earlier:
        if "delta" in entry:
            stream.feed(entry["delta"])
            stream.held = ""  # The user has seen all of a skipped piece.
        else:
            stream.held, stream.state = entry["held"], entry["state"]
    text = stream.feed(event.text("delta"))
    key = f"{message} {index} held" if stream.held else f"{message} {index}"
    is_last = event.fields.get("final") is True
    # Text may be held back only if the next hook will find it.
    if is_last or not pieces.put(key, {"held": stream.held, "state": stream.state}):
        text += stream.finish()
    return Outcome(display=None if text == event.text("delta") else text)


def _earlier_entries(pieces: Memory, message: str, index: int) -> list[Json] | None:
    """The last saved state and the skipped pieces since, oldest first. None if one never comes."""
    entries: list[Json] = []
    deadline = time.monotonic() + _MAX_WAIT_SECONDS
    for earlier in reversed(range(index)):
        key = f"{message} {earlier}"
        # Claude Code does not wait for one hook before it starts the next.
        while not (entry := pieces.take(key) or pieces.take(f"{key} held")):
            if time.monotonic() > deadline:
                return None
            time.sleep(0.02)
        entries.insert(0, entry)
        if "state" in entry:
            break
    return entries

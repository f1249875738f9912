"""The worker's half of shim/reply.js: sends a model's streaming reply through `reply_text`.

Nothing is kept here between calls. Each answer has a `memo`, which the shim hands back with the
next piece, so a worker that was restarted goes on in mid-line.
"""

import json
from functools import partial

from plainhook import Host, Json
from plainhook.adapters.opencode.agent_host import OpenCode
from plainhook.adapters.opencode.reply import formats, sse
from plainhook.adapters.opencode.reply.relay import Relay

# A title is made from the user's own words.
_REQUEST_KINDS = ("primary", "compaction", "generate")


def attach(host: Host, opencode: OpenCode) -> Json:
    """Serve the rewriting of replies. The shim is told which kinds of request to relay."""
    opencode.channel.methods["reply.body"] = partial(rewrite_body, host)
    opencode.channel.methods["reply.frame"] = partial(rewrite_frame, host)
    return {"replies": _REQUEST_KINDS if host.handles("reply") else ()}


def rewrite_body(host: Host, params: Json) -> Json:
    """Take more `bytes` of an HTTP body, of which these may be the `last`. Bytes are Latin-1.

    The answer has the bytes that are `ready`, those of an incomplete event as `unread`, and a
    `rescue`: an event with the held text, for the shim to send if it cannot reach a worker again.
    """
    relay = Relay(host, params["sessionID"], params.get("memo"))
    blocks, unread = sse.split(params["bytes"].encode("latin-1"), params.get("last", False))
    ready = b"".join(_relay_block(relay, block) for block in blocks)
    if params.get("last") and (tail := relay.flush()):
        ready += sse.terminator(ready) + sse.block(tail)
    rescue = relay.unrewritten()
    return {
        "ready": ready.decode("latin-1"),
        "unread": unread.decode("latin-1"),
        "rescue": sse.block(rescue).decode("latin-1") if rescue else "",
        "memo": relay.memo,
        "signed": relay.signed,
    }


def rewrite_frame(host: Host, params: Json) -> Json:
    """Take one WebSocket `frame` and answer with exactly one, since OpenCode accepts no more."""
    relay = Relay(host, params["sessionID"], params.get("memo"))
    frame = params["frame"]
    tail, changed = relay.take(event := _parse(frame))
    # The held text takes the place of a frame that OpenCode does not need. Failing that, it is
    # in the frame that closes the message, which repeats the whole text.
    if tail and event.get("type") in formats.DISPENSABLE:
        frame = json.dumps(tail)
    elif changed:
        frame = json.dumps(event)
    return {"frame": frame, "memo": relay.memo, "signed": relay.signed}


def _relay_block(relay: Relay, block: bytes) -> bytes:
    if not (data := sse.data(block)):
        return block
    tail, changed = relay.take(event := _parse(data))
    return (sse.block(tail) if tail else b"") + (sse.refill(block, event) if changed else block)


def _parse(data: str | bytes) -> Json:
    """An event, which is empty for `[DONE]` and anything else that is no JSON object."""
    try:
        event = json.loads(data)
    except (ValueError, RecursionError):
        return {}
    return event if isinstance(event, dict) else {}

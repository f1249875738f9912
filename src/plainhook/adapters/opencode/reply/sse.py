"""Server-sent events, as blocks of bytes, so that those we leave alone stay exactly as they are."""

import json
import re

from plainhook import Json

# A carriage return at the very end may yet be followed by its line feed.
_BLANK_LINE = re.compile(rb"(?:\r\n|\n|\r(?=[^\n])){2}")
_DATA = re.compile(rb"(?:\A(?:\xef\xbb\xbf)?|(?<=[\r\n]))data:([^\r\n]*)")


def split(body: bytes, last: bool) -> tuple[list[bytes], bytes]:
    """The complete blocks, and the rest. At the end of a body the rest is a block too."""
    blocks, start = [], 0
    for blank in _BLANK_LINE.finditer(body):
        blocks.append(body[start : blank.end()])
        start = blank.end()
    return ([*blocks, body[start:]], b"") if last else (blocks, body[start:])


def data(block: bytes) -> bytes:
    """The payload of one server-sent event: its `data:` lines, joined."""
    return b"\n".join(_DATA.findall(block)).strip()


def block(event: Json) -> bytes:
    """An event as the bytes that a server would send for it."""
    name = f"event: {event['type']}\n" if "type" in event else ""
    return f"{name}data: {json.dumps(event)}\n\n".encode()


def refill(block: bytes, event: Json) -> bytes:
    """A block with other data. Its name and id stay."""
    first, *more = _DATA.finditer(block)
    rest = block[first.end() :]
    if more:
        rest = re.sub(rb"(?:\r\n|\r|\n)data:[^\r\n]*", b"", rest)
    return block[: first.start(1)] + b" " + json.dumps(event).encode() + rest


def terminator(blocks: bytes) -> bytes:
    """What must follow `blocks` before another can: a body may end without its blank line."""
    return b"\n\n" if blocks and not blocks.endswith((b"\n\n", b"\n\r\n")) else b""

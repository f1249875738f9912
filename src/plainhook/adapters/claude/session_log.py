"""Reads the JSON lines that Claude Code appends to a session's log."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any


def entries_after(log: Path, offset: int) -> tuple[list[Any], int]:
    """The complete entries after a byte offset, and the offset to go on from."""
    entries = []
    with suppress(FileNotFoundError), log.open("rb") as lines:
        lines.seek(offset)
        for line in lines:
            if not line.endswith(b"\n"):
                break
            offset += len(line)
            with suppress(ValueError):  # A crash can leave a line torn.
                entries.append(json.loads(line))
    return entries, offset

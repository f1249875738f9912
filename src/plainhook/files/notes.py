"""What became of a tool call's text, kept from its before hooks until its after hooks."""

import threading
from collections.abc import Sequence
from typing import Literal

import attrs

_MAX_CALLS = 1024  # An interrupted call never collects its notes, so the oldest are dropped.


@attrs.frozen
class Note:
    """`old` was substituted by `new`, escaped, restored from `new` or left, `count` times.

    A call that was `redirected` named the path `new`, and ran on `old`. A heading was `relinked`
    from the anchor `old` to `new`. An `unexamined` file has only a `reason`.
    """

    path: str
    outcome: Literal[
        "substituted", "escaped", "restored", "redirected", "relinked", "left", "unexamined"
    ]
    old: str = ""
    new: str = ""
    count: int = 1
    reason: str = ""


class CallNotes:
    """The notes of the calls that are running, by session and call id."""

    def __init__(self) -> None:
        self._notes: dict[tuple[str, str], list[Note]] = {}
        self._lock = threading.Lock()

    def put(self, session_id: str, call_id: str, notes: Sequence[Note]) -> None:
        with self._lock:
            self._notes.pop((session_id, call_id), None)
            if notes:
                self._notes[session_id, call_id] = list(notes)
            if len(self._notes) > _MAX_CALLS:
                del self._notes[next(iter(self._notes))]

    def take(self, session_id: str, call_id: str) -> list[Note]:
        with self._lock:
            return self._notes.pop((session_id, call_id), [])

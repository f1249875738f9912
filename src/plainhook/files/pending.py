"""The calls that have passed their before hooks and have not run yet."""

import threading

from plainhook._json_record import Json, copy_json
from plainhook.files.edit import FileEdit, parse_edits
from plainhook.files.text import Workspace

_MAX_CALLS = 32  # An interrupted call never reaches its after hooks, so the oldest are dropped.


class PendingCalls:
    """One host's pending file calls, so that an edit can be judged on top of an earlier one."""

    def __init__(self) -> None:
        self._calls: dict[tuple[str, str], Json] = {}
        self._lock = threading.Lock()

    def observe(self, hook: str, call: Json) -> None:
        """Take note of a tool event that the plugins have finished with."""
        if call["tool"] not in ("write", "edit", "patch"):
            return
        key = str(call.get("sessionID", "")), str(call.get("id", ""))
        with self._lock:
            self._calls.pop(key, None)
            if hook == "execute.before":
                self._calls[key] = copy_json(call)
            if len(self._calls) > _MAX_CALLS:
                del self._calls[next(iter(self._calls))]

    def edits(
        self, workspace: Workspace, session_id: str, message_id: str, call_id: str
    ) -> list[FileEdit]:
        """The pending edits of one message, except those of the call `call_id`."""
        with self._lock:
            calls = list(self._calls.items())
        return [
            edit
            for (session, other_id), call in calls
            if (session, call.get("messageID", "")) == (session_id, message_id)
            and other_id != call_id
            for edit in parse_edits(workspace, call["tool"], call.get("input", {}))
        ]

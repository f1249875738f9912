"""Cuts a streaming reply into whole lines for the `reply_text` hook."""

from collections.abc import Callable

from plainhook.records import Json


class ReplyStream:
    """One text part of a reply. It holds back the current line and nothing more."""

    def __init__(self, fire: Callable[[Json], Json], session_id: str) -> None:
        self._fire = fire
        self._event: Json = {"sessionID": session_id}
        self._held: list[str] = []

    def feed(self, chunk: str) -> str:
        """Take the next chunk and return the text that can be shown now, which may be empty."""
        lines, line_end, rest = chunk.rpartition("\n")
        self._held.append(lines + line_end if line_end else rest)
        if not line_end:
            return ""
        shown = self.finish()
        self._held.append(rest)
        return shown

    def finish(self) -> str:
        """Return what is still held back."""
        text, self._held = "".join(self._held), []
        if not text:
            return ""
        self._event = self._fire({**self._event, "text": text})
        return str(self._event["text"])

"""Cuts a streaming reply into whole lines for the `reply_text` hook."""

from collections.abc import Callable

from plainhook.records import Json


class ReplyStream:
    """One text part of a reply. It holds back the current line and nothing more.

    `held` and `state` are all that it remembers, so another stream can go on from them.
    """

    def __init__(self, fire: Callable[[Json], Json], session_id: str) -> None:
        self._fire, self._session_id = fire, session_id
        self.held = ""
        self.state: Json = {}

    def feed(self, chunk: str) -> str:
        """Take the next chunk and return the text that can be shown now, which may be empty."""
        lines, line_end, rest = chunk.rpartition("\n")
        shown = ""
        if line_end:
            self.held += lines + line_end
            shown = self.finish()
        self.held += rest
        return shown

    def finish(self) -> str:
        """Return what is still held back."""
        if not self.held:
            return ""
        # JSON may spell an emoji as two surrogates, and a chunk may end between them.
        text = self.held.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")
        event = self._fire({"sessionID": self._session_id, "text": text, "state": self.state})
        self.held, self.state = "", event["state"]
        return str(event["text"])

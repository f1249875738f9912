"""Cuts a streaming reply into whole lines for the `reply_text` hook."""

from collections.abc import Callable

from plainhook._json_record import Json


class ReplyStream:
    """One text part of a reply. It holds back the current line, and lines that plugins wait on.

    `held` and `state` are all that it remembers, so another stream can go on from them.
    """

    def __init__(self, fire: Callable[[Json], Json], session_id: str) -> None:
        self._fire, self._session_id = fire, session_id
        self.held = ""
        """Text that is not shown yet, as the model wrote it."""
        self.state: Json = {}

    def feed(self, chunk: str) -> str:
        """Take the next chunk and return the text that can be shown now, which may be empty."""
        lines, line_end, rest = chunk.rpartition("\n")
        shown = ""
        if line_end:
            self.held += lines + line_end
            shown = self._offer_held(more=True)
        self.held += rest
        return shown

    def finish(self) -> str:
        """End the text part, and return what is still held back."""
        return self._offer_held(more=False) if self.held else ""

    def _offer_held(self, *, more: bool) -> str:
        # JSON may escape an emoji as two surrogates, and a chunk may end between them.
        text = self.held.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")
        piece = {"sessionID": self._session_id, "text": text, "state": self.state, "more": more}
        event = self._fire(piece)
        if more and event.get("hold"):
            return ""
        self.held, self.state = "", event["state"]
        return str(event["text"])

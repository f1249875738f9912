"""Takes a reply through the `reply_text` hook as it streams."""

from plainhook.adapters.kit.citations import Offsets
from plainhook.adapters.kit.session import Session


class ShownText:
    """One text part of a reply: `raw` as the model wrote it, and `shown` as the user sees it."""

    def __init__(self, session: Session) -> None:
        self._stream = session.host.reply(session.id)
        self.raw = ""
        self.shown = ""

    @property
    def offsets(self) -> Offsets:
        """Maps a citation's positions in `raw` to positions in `shown`."""
        return Offsets(self.raw, self.shown)

    def feed(self, chunk: str) -> str:
        """Take the next chunk, and return what can be shown now, which may be empty."""
        ready = self._stream.feed(chunk)
        self.raw += chunk
        self.shown += ready
        return ready

    def finish(self) -> str:
        """End the part, and return what was still held back."""
        rest = self._stream.finish()
        self.shown += rest
        return rest

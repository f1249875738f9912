"""One text part of a streaming reply, as the model wrote it and as the user is shown it."""

from plainhook.adapters.kit.citations import Offsets
from plainhook.adapters.kit.session import Session


class ShownText:
    def __init__(self, session: Session) -> None:
        self._stream = session.host.reply(session.id)
        self.raw = ""
        self.shown = ""

    @property
    def offsets(self) -> Offsets:
        return Offsets(self.raw, self.shown)

    def feed(self, chunk: str) -> str:
        """Take the next chunk, and return what can be shown now."""
        self.raw += chunk
        self.shown += (ready := self._stream.feed(chunk))
        return ready

    def finish(self) -> str:
        """Return what is still held back."""
        self.shown += (rest := self._stream.finish())
        return rest

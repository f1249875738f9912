"""Carries the text of a reply's events through the host, and holds back the current line."""

from plainhook import Host, Json, copy_json
from plainhook.adapters.opencode.reply import formats


class Relay:
    """Goes on from the `memo` of an earlier relay, or begins a reply if there is none."""

    def __init__(self, host: Host, session_id: str, memo: Json | None) -> None:
        self._host, self._session_id = host, session_id
        self._stream = host.reply(session_id)
        self._carrier: Json | None = None
        self._parts: list[list[str]] = [["", ""]]
        """Each text part that a signature may yet cover, as it was shown and as it came."""
        self.signed: list[list[str]] = []
        """Those that were changed, once a signature covers them."""
        if memo:
            self._carrier, self._parts = memo["carrier"], memo["parts"]
            self._stream.held, self._stream.state = memo["held"], memo["state"]

    @property
    def memo(self) -> Json | None:
        if not self._carrier and len(self._parts) == 1:
            return None
        held, state = self._stream.held, self._stream.state
        return {"carrier": self._carrier, "parts": self._parts, "held": held, "state": state}

    def take(self, event: Json) -> tuple[Json | None, bool]:
        """Rewrite an event in place. Gives an event to send before it, and whether it changed."""
        if delta := formats.delta_in(event):
            text = delta.holder[delta.key]
            self._carrier = delta.carrier
            shown = self._stream.feed(text) + (self._end_part() if delta.last else "")
            delta.holder[delta.key] = shown
            if formats.may_be_signed(event):
                self._parts[-1] = [self._parts[-1][0] + shown, self._parts[-1][1] + text]
            return None, shown != text
        tail = self.flush() if formats.ends_text(event) else None
        if formats.is_signature(event):
            self.signed += [[shown, raw] for shown, raw in self._parts if shown != raw]
            self._parts = [["", ""]]
        changes = [self._rewrite_whole(holder) for holder in formats.repeated_texts(event)]
        return tail, any(changes)

    def flush(self) -> Json | None:
        """End the text part, and give an event with the rest of it, if there is any."""
        carrier = self._carrier
        return _carrying(carrier, self._end_part())

    def unrewritten(self) -> Json | None:
        """An event with the held text as the model sent it."""
        return _carrying(self._carrier, self._stream.held)

    def _end_part(self) -> str:
        rest = self._stream.finish()
        if self._parts[-1][1]:
            self._parts[-1][0] += rest
            self._parts.append(["", ""])
        self._stream, self._carrier = self._host.reply(self._session_id), None
        return rest

    def _rewrite_whole(self, holder: Json) -> bool:
        stream, text = self._host.reply(self._session_id), holder["text"]
        holder["text"] = stream.feed(text) + stream.finish()
        return bool(holder["text"] != text)


def _carrying(carrier: Json | None, text: str) -> Json | None:
    event = copy_json(carrier)
    if not (text and event and (delta := formats.delta_in(event))):
        return None
    delta.holder[delta.key] = text
    return dict(event)

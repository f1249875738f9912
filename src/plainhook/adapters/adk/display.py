"""Takes a reply through the `reply_text` hook.

ADK streams partial responses, and then repeats the whole text in the one that it stores. A plugin
cannot add a response, so text that it held back for the end of its line could be lost. Each chunk
is therefore judged at once by the text so far, and the stored response by the whole.

Gemini signs its replies, and ADK stores the very event that it shows. So the model's own words go
into that event's `custom_metadata`, and back into each later request.
"""

import hashlib
from collections.abc import Iterable

from google.adk.events import Event
from google.adk.models.llm_request import LlmRequest
from google.adk.models.llm_response import LlmResponse
from google.genai import types

from plainhook import copy_json
from plainhook.adapters import kit

_SIGNED_TEXT = "plainhook_signed_text"
"""The key in `custom_metadata` for `{_signed_key: the texts as the model wrote them}`."""

_MAX_UNFINISHED_CHARACTERS = 2000
"""An unfinished line or block is judged again for each chunk, so a longer one streams as it is."""
_OPENING_QUOTES = ("\N{LEFT DOUBLE QUOTATION MARK}", "\N{LEFT SINGLE QUOTATION MARK}")


class ShownReply:
    """The responses to one request."""

    def __init__(self, session: kit.Session) -> None:
        self._session = session
        self._stream = session.host.reply(session.id)
        self._first_character = ""

    def rewrite(self, response: LlmResponse) -> None:
        """Replace the text parts of a response with what the user is to see."""
        # Grounding and citations point into the text by byte.
        if not response.content or response.grounding_metadata or response.citation_metadata:
            return
        parts = response.content.parts or []
        show = self._chunk if response.partial else self._session.shown
        shown = _with_texts(parts, map(show, _texts(parts)))
        response.content = types.Content(role=response.content.role, parts=shown)
        signed = kit.signed_length(part.thought_signature for part in parts)
        if not response.partial and shown[:signed] != parts[:signed]:
            metadata = {_SIGNED_TEXT: {_signed_key(shown): _texts(parts[:signed])}}
            response.custom_metadata = (response.custom_metadata or {}) | metadata

    def _chunk(self, chunk: str) -> str:
        held = self._stream.held
        self._first_character = self._first_character or chunk.lstrip()[:1]
        is_too_long = len(held) > _MAX_UNFINISHED_CHARACTERS
        if chunk.isascii() or is_too_long or self._may_be_in_code(held + chunk):
            self._stream.feed(chunk)
            return chunk
        earlier = self._preview_held_text()
        shown = self._stream.feed(chunk) + self._preview_held_text()
        if shown.startswith(earlier):
            return shown.removeprefix(earlier)
        return shown[kit.Offsets(held + chunk, shown).end(len(held)) :]

    def _may_be_in_code(self, text: str) -> bool:
        """Whether the reply could yet turn out to be JSON, or `text` ends inside a code span."""
        last_line = text.rpartition("\n")[2]
        return self._first_character in ("{", "[") or last_line.count("`") % 2 == 1

    def _preview_held_text(self) -> str:
        """What the stream holds back, as it would be shown if the reply ended here."""
        held = self._stream.held
        # A chunk may end as `He said \u201c` does. With no word after it, that quote would stay.
        next_word = "word" if held.endswith(_OPENING_QUOTES) else ""
        preview = self._session.host.reply(self._session.id)
        preview.held, preview.state = held + next_word, copy_json(self._stream.state)
        return preview.finish().removesuffix(next_word)


def restore_signed_text(request: LlmRequest, events: Iterable[Event]) -> None:
    """Give each signed reply in a request the text that the provider signed."""
    signed: dict[str, list[str]] = {}
    for event in events:
        signed |= (event.custom_metadata or {}).get(_SIGNED_TEXT, {})
    for at, content in enumerate(request.contents if signed else ()):
        parts = content.parts or []
        if texts := signed.get(_signed_key(parts)):
            request.contents[at] = types.Content(role=content.role, parts=_with_texts(parts, texts))


def _texts(parts: list[types.Part]) -> list[str]:
    """What a reply says to the user, which leaves out its thoughts."""
    return [part.text for part in parts if part.text and not part.thought]


def _with_texts(parts: list[types.Part], texts: Iterable[str]) -> list[types.Part]:
    """The parts with new `_texts`. Those for which there is none stay as they are."""
    rest = iter(texts)
    return [
        part.model_copy(update={"text": next(rest, part.text)}) if _texts([part]) else part
        for part in parts
    ]


def _signed_key(parts: list[types.Part]) -> str:
    """A short name for the signed start of a reply, as shown. A signature alone may recur."""
    signed = parts[: kit.signed_length(part.thought_signature for part in parts)]
    signature = signed[-1].thought_signature if signed else None
    return hashlib.sha256(ascii((signature, _texts(signed))).encode()).hexdigest()[:32]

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

from plainhook.adapters import kit

_SIGNED_TEXT = "plainhook_signed_text"
"""The key in `custom_metadata` for `{_signed_key: the texts as the model wrote them}`."""


class ShownReply:
    """The responses to one request."""

    def __init__(self, session: kit.Session) -> None:
        self._session = session
        self._streamed = ""

    def rewrite(self, response: LlmResponse) -> None:
        """Replace the text parts of a response with what the user is to see."""
        # Grounding and citations point into the text by byte.
        if not response.content or response.grounding_metadata or response.citation_metadata:
            return
        parts = response.content.parts or []
        show = self._chunk if response.partial else self._session.shown
        shown = [
            part.model_copy(update={"text": show(part.text)})
            if part.text and not part.thought
            else part
            for part in parts
        ]
        response.content = types.Content(role=response.content.role, parts=shown)
        signed = kit.signed_length(part.thought_signature for part in parts)
        if not response.partial and shown[:signed] != parts[:signed]:
            texts = [part.text for part in parts[:signed] if part.text and not part.thought]
            metadata = {_SIGNED_TEXT: {_signed_key(shown): texts}}
            response.custom_metadata = (response.custom_metadata or {}) | metadata

    def _chunk(self, chunk: str) -> str:
        start, text = len(self._streamed), self._streamed + chunk
        self._streamed = text
        if chunk.isascii() or _may_be_unfinished_code(text):
            return chunk
        shown = self._session.shown(text)
        return shown[kit.Offsets(text, shown).end(start) :]


def restore_signed_text(request: LlmRequest, events: Iterable[Event]) -> None:
    """Give each signed reply in a request the text that the provider signed."""
    signed: dict[str, list[str]] = {}
    for event in events:
        signed |= (event.custom_metadata or {}).get(_SIGNED_TEXT, {})
    for at, content in enumerate(request.contents if signed else ()):
        parts = content.parts or []
        if texts := signed.get(_signed_key(parts)):
            rest = iter(texts)
            restored = [
                part.model_copy(update={"text": next(rest, part.text)})
                if part.text and not part.thought
                else part
                for part in parts
            ]
            request.contents[at] = types.Content(role=content.role, parts=restored)


def _signed_key(parts: list[types.Part]) -> str:
    """A short name for the signed start of a reply, as shown. A signature alone may recur."""
    signed = parts[: kit.signed_length(part.thought_signature for part in parts)]
    said = [part.text for part in signed if part.text and not part.thought]
    signature = signed[-1].thought_signature if signed else None
    return hashlib.sha256(ascii((signature, said)).encode()).hexdigest()[:32]


def _may_be_unfinished_code(text: str) -> bool:
    """Whether the text so far could yet turn out to be JSON, or ends inside a code span."""
    last_line = text.rpartition("\n")[2]
    return text.lstrip().startswith(("{", "[")) or last_line.count("`") % 2 == 1

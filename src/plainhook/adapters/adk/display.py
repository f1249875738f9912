"""Takes a reply through the `reply_text` hook.

ADK streams partial responses, and then repeats the whole text in the one that it stores. A plugin
cannot add a response, so text that it held back for the end of its line could be lost. Each chunk
is therefore judged at once by the text so far, and the stored response by the whole.
"""

from google.adk.models.llm_response import LlmResponse
from google.genai import types

from plainhook.adapters import kit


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
        signed = kit.signed_length(part.thought_signature for part in parts)
        show = self._chunk if response.partial else self._session.shown
        shown = [
            part.model_copy(update={"text": show(part.text)})
            if part.text and not part.thought and at >= signed
            else part
            for at, part in enumerate(parts)
        ]
        response.content = types.Content(role=response.content.role, parts=shown)

    def _chunk(self, chunk: str) -> str:
        start, text = len(self._streamed), self._streamed + chunk
        self._streamed = text
        if chunk.isascii() or _may_be_unfinished_code(text):
            return chunk
        shown = self._session.shown(text)
        return shown[kit.Offsets(text, shown).end(start) :]


def _may_be_unfinished_code(text: str) -> bool:
    """Whether the text so far could yet turn out to be JSON, or ends inside a code span."""
    last_line = text.rpartition("\n")[2]
    return text.lstrip().startswith(("{", "[")) or last_line.count("`") % 2 == 1

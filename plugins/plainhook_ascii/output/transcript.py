"""Rewrites what the assistant has said, in the copy of the transcript that goes to the model.

Each result depends on its own message alone, so a message is the same bytes in every request.
"""

from functools import lru_cache
from typing import Literal

import attrs

from plainhook import (
    Context,
    Message,
    ModelRequest,
    Part,
    Replacement,
    Trigger,
    apply_replacements,
    hookimpl,
)

MAX_CACHED_TEXTS = 4096


class Transcript:
    """Rewrites the assistant's earlier messages and summaries in each request."""

    order = 700
    project_options = True
    incremental = True

    @attrs.frozen
    class Options:
        """The `transcript` options."""

        scope: Literal["safe", "all"] = "safe"
        """`all` also rewrites code, URLs and other languages' punctuation."""
        keep_exact: bool = True
        """Whether to leave alone what a program or the provider needs back as it came."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._options: Transcript.Options = context.options
        # Every request repeats the whole transcript, and a review parses its text.
        self._rewrite = lru_cache(MAX_CACHED_TEXTS)(self._rewrite_and_count)

    @hookimpl
    def register_triggers(self) -> list[Trigger]:
        """Only a request with non-ASCII text needs this plugin."""
        return [Trigger("session_context", "non-ASCII text")]

    @hookimpl
    def session_context(self, event: ModelRequest) -> None:
        """Rewrite the text parts that the provider does not need back as they came."""
        if event.continued and self._options.keep_exact:
            return  # After any change the agent host would send the whole history again.
        for message in event.messages:
            for part in self._changeable_parts(message):
                said = message.role == "assistant" and part.type == "text"
                if part.text and (said or part.type == "compaction"):
                    part.text = self._rewrite(part.text)

    # A title request holds the user's words alone, so it needs no hook.
    session_compaction = session_generate = session_context

    def _changeable_parts(self, message: Message) -> list[Part]:
        if not self._options.keep_exact:
            return message.content
        return message.content[message.signed_length :]

    def _rewrite_and_count(self, text: str) -> str:
        rewritten = self._rewrite_uncached(text)
        self._context.count_rewrite("replies", text, rewritten)
        return rewritten

    def _rewrite_uncached(self, text: str) -> str:
        keep_exact = self._options.keep_exact
        if self._options.scope == "all" and not keep_exact:
            return self._context.rewrite(text, "transcript")
        # Trying non-ASCII text here too would send most of it through the passes twice.
        if text.isascii() and self._context.rewrite(text, "transcript") == text:
            return text
        from plainhook_ascii.output.replies.blocks import spans_outside_json  # Slow to load.

        editable = spans_outside_json(text) if keep_exact else [(0, len(text))]
        if self._options.scope == "safe":
            rewritten = self._context.review_reply(text, "transcript", editable).text
        else:
            pieces = [
                Replacement(start, end, self._context.rewrite(text[start:end], "transcript"))
                for start, end in editable
            ]
            rewritten = apply_replacements(text, pieces)
        # Providers refuse a text block that is empty.
        return text if keep_exact and not rewritten.strip() else rewritten

"""Rewrites the reply as it streams, so that what the user sees and what is stored are plain.

A line of prose is shown at once. A code fence or a table is held back from its first line that
might change, and is judged whole. So the result does not depend on how the reply was chunked.
"""

import re
from functools import lru_cache

import attrs

from plainhook import Context, ReplyText, Trigger, hookimpl

MAX_CACHED_BLOCKS = 256

# `[a label]` may name a link that is defined further on, and the two must stay alike.
_REFERENCE_LABEL = r"\[(?=[^\[\]\n]*[A-Za-z])[^\[\]\n]++\](?!\()"


class Display:
    """Rewrites each piece of a streaming reply."""

    order = 700
    project_options = True

    def __init__(self, context: Context) -> None:
        self._context = context
        # A held piece comes again, and some providers repeat a whole reply as they end it.
        self._judge = lru_cache(MAX_CACHED_BLOCKS)(self._judge_uncached)

    @hookimpl
    def register_triggers(self) -> list[Trigger]:
        """Only a reply with non-ASCII text needs this plugin."""
        return [Trigger("reply_text", "non-ASCII text")]

    @hookimpl
    def reply_text(self, event: ReplyText) -> None:
        """Show the lines whose block is complete, and hold the event while one is not."""
        # A process that only reviews a write never needs these.
        from plainhook_ascii.output.replies.blocks import BlockScanner, lines_of
        from plainhook_ascii.output.replies.streaming import EventRewriter, ReplyProgress

        saved = event.state.get(self._context.name, {"scanner": {}})
        progress = ReplyProgress(**{**saved, "scanner": BlockScanner(**saved["scanner"])})
        piece = EventRewriter(progress, self._may_change, self._judge)
        for line in lines_of(event.text):
            piece.read(line)
        if piece.waiting and event.more:
            event.hold = True
            return
        piece.end_block()
        progress.has_shown_text |= bool(piece.shown.strip())
        if event.text.strip() and not progress.has_shown_text:
            event.hold = event.more  # If nothing follows, a lone emoji is better than no reply.
            return
        self._context.count_rewrite("replies", event.text, piece.shown)
        event.text = piece.shown
        event.state[self._context.name] = attrs.asdict(progress)

    def _may_change(self, line: str) -> bool:
        return self._context.rewrite(line, "display") != line

    def _judge_uncached(self, earlier: str, block: str) -> str:
        text = earlier + block
        edges = [len(earlier)]
        for label in re.compile(_REFERENCE_LABEL).finditer(text, len(earlier)):
            edges += label.span()
        edges.append(len(text))
        editable = list(zip(edges[::2], edges[1::2], strict=True))
        return self._context.review_reply(text, "display", editable).text[len(earlier) :]

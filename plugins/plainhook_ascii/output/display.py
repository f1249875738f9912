"""Rewrites the reply as it streams, so that what the user sees and what is stored are plain.

A line of prose is shown at once. A code fence or a table is held back from its first line that
might change, and is judged whole. So the result does not depend on how the reply was chunked.
"""

import re
from collections.abc import Callable
from functools import lru_cache

import attrs

from plainhook import Context, ReplyText, Trigger, hookimpl
from plainhook_ascii.output.replies.blocks import BlockScanner, lines_of

MAX_BLOCK_LENGTH = 32_000
"""A longer block is shown as it is, since the user would wait too long for it."""
MAX_EARLIER_LENGTH = 2_000
"""How much earlier text a block is judged with. It shows the language, and any enclosing list."""
MAX_CACHED_BLOCKS = 256

# `[a label]` may name a link that is defined further on, and the two must stay alike.
_REFERENCE_LABEL = re.compile(r"\[(?=[^\[\]\n]*[A-Za-z])[^\[\]\n]++\](?!\()")


@attrs.define
class _Progress:
    """What is kept from one piece of a reply to the next."""

    scanner: BlockScanner = attrs.field(factory=BlockScanner)
    earlier: list[str] = attrs.field(factory=list)
    """The text that was shown last, as the model wrote it, cut before unindented blocks."""
    block_length: int = 0
    has_shown_text: bool = False

    def start_block(self, line: str) -> None:
        self.block_length = 0
        if not (self.earlier and line[0].isspace()):
            self.earlier.append("")
        while len(self.earlier) > 1 and sum(map(len, self.earlier)) > MAX_EARLIER_LENGTH:
            del self.earlier[0]
        if len(self.earlier[-1]) > MAX_BLOCK_LENGTH:
            self.earlier = [""]


class _EventRewriter:
    """Rewrites the lines of one event into `shown`, but for an open block, which is `waiting`."""

    def __init__(
        self,
        progress: _Progress,
        may_change: Callable[[str], bool],
        judge: Callable[[str, str], str],
    ) -> None:
        self._progress, self._may_change, self._judge = progress, may_change, judge
        self.shown = ""
        self.waiting = ""
        """The current block, from its first line that might change."""

    def read(self, line: str) -> None:
        progress, scanner = self._progress, self._progress.scanner
        if scanner.read(line):
            self.end_block()
            progress.start_block(line)
        progress.block_length += len(line)
        if scanner.is_json:
            self.shown += line
        elif progress.block_length > MAX_BLOCK_LENGTH:
            self.shown += self.waiting + line
            self.waiting, progress.earlier = "", [""]
        elif self.waiting or self._may_change(line):
            self.waiting += line
        else:
            self.shown += line
            progress.earlier[-1] += line
        if not scanner.is_open:
            self.end_block()

    def end_block(self) -> None:
        if self.waiting:
            self.shown += self._judge("".join(self._progress.earlier), self.waiting)
            self._progress.earlier[-1] += self.waiting
            self.waiting = ""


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
        return [Trigger("reply_text", "non-ASCII text")]

    @hookimpl
    def reply_text(self, event: ReplyText) -> None:
        """Show the lines whose block is complete, and hold the event while one is not."""
        saved = event.state.get(self._context.name, {"scanner": {}})
        progress = _Progress(**{**saved, "scanner": BlockScanner(**saved["scanner"])})
        piece = _EventRewriter(progress, self._may_change, self._judge)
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
        for label in _REFERENCE_LABEL.finditer(text, len(earlier)):
            edges += label.span()
        edges.append(len(text))
        editable = list(zip(edges[::2], edges[1::2], strict=True))
        return self._context.review_reply(text, "display", editable).text[len(earlier) :]

"""Decides which lines of a streaming reply can be shown, and which wait for their block's end."""

from collections.abc import Callable

import attrs

from plainhook_ascii.output.replies.blocks import BlockScanner

MAX_BLOCK_LENGTH = 32_000
"""A longer block is shown as it is, since the user would wait too long for it."""
MAX_EARLIER_LENGTH = 2_000
"""How much earlier text a block is judged with. It shows the language, and any enclosing list."""


@attrs.define
class ReplyProgress:
    """What is kept from one piece of a reply to the next."""

    scanner: BlockScanner = attrs.field(factory=BlockScanner)
    earlier: list[str] = attrs.field(factory=list)
    """The text that was shown last, as the model wrote it, cut before unindented blocks."""
    block_length: int = 0
    has_shown_text: bool = False

    def start_block(self, line: str) -> None:
        """Begin a block at this line, and forget the earlier text that no longer fits."""
        self.block_length = 0
        if not (self.earlier and line[0].isspace()):
            self.earlier.append("")
        while len(self.earlier) > 1 and sum(map(len, self.earlier)) > MAX_EARLIER_LENGTH:
            del self.earlier[0]
        if len(self.earlier[-1]) > MAX_BLOCK_LENGTH:
            self.earlier = [""]


class EventRewriter:
    """Rewrites the lines of one event into `shown`, but for an open block, which is `waiting`."""

    def __init__(
        self,
        progress: ReplyProgress,
        may_change: Callable[[str], bool],
        judge: Callable[[str, str], str],
    ) -> None:
        self._progress, self._may_change, self._judge = progress, may_change, judge
        self.shown = ""
        self.waiting = ""
        """The current block, from its first line that might change."""

    def read(self, line: str) -> None:
        """Take the next line."""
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
        """Judge the lines that are waiting, and add them to `shown`."""
        if self.waiting:
            self.shown += self._judge("".join(self._progress.earlier), self.waiting)
            self._progress.earlier[-1] += self.waiting
            self.waiting = ""

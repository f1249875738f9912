"""One file's text under review: where its findings are, and what it becomes."""

import re
from bisect import bisect_right
from collections.abc import Container
from pathlib import Path
from typing import NamedTuple

import attrs

from plainhook import FileChange, FileReview, Host, Replacement, apply_replacements
from plainhook_ascii.commands.git import Change
from plainhook_ascii.text_files import BOM

_LINE_END = re.compile(r"\r\n?|\n")
_MOST_ROUNDS = 5
_NOT_ASKED_ABOUT = ("preserve", "exclude")


class Finding(NamedTuple):
    """`old` would become `new`, unless there is a `reason` why it must stay.

    Lines and columns start at 1, and columns count code points.
    """

    line: int
    column: int
    old: str
    new: str
    reason: str = ""


@attrs.frozen
class Source:
    """A file's `text`, beside what it was `before` if only added text counts."""

    host: Host
    path: Path
    before: str
    text: str
    change: Change | None = None

    def findings(self) -> list[Finding]:
        body = self.text.removeprefix(BOM)
        review = self._review(body)
        verdicts = [(replacement, "") for replacement in review.replacements]
        verdicts += [
            (veto.replacement, veto.reason)
            for veto in review.vetoes
            if veto.plugin not in _NOT_ASKED_ABOUT
        ]
        if not verdicts:
            return []
        starts, rows, old_rows = _line_starts(body), lines(body), set(lines(self.before))
        found = []
        for (start, end, new), reason in sorted(verdicts):
            row = bisect_right(starts, start) - 1
            # A veto that came before `preserve`'s may concern old text.
            if not (reason and rows[row] in old_rows):
                found.append(
                    Finding(row + 1, start - starts[row] + 1, body[start:end], new, reason)
                )
        return found

    def fixed(self, only: Container[int] | None = None) -> tuple[str, int]:
        """The new text and how many replacements made it, in all lines or `only` some, from 0."""
        body, count = self.text.removeprefix(BOM), 0
        mark = self.text[: len(self.text) - len(body)]
        # Once a file is mended it parses, and what could not be judged before may be safe now.
        for _ in range(_MOST_ROUNDS):
            review = self._review(body)
            made = review.replacements if only is None else _within(only, body, review.replacements)
            body, count = apply_replacements(body, made), count + len(made)
            if not (made and any(veto.plugin not in _NOT_ASKED_ABOUT for veto in review.vetoes)):
                break
        return mark + body, count

    def _review(self, body: str) -> FileReview:
        return self.host.review(FileChange(self.path, self.before, body))


def lines(text: str) -> list[str]:
    """The lines as an editor shows them, which is without form feeds as line ends."""
    return _LINE_END.split(text.removeprefix(BOM))


def _line_starts(text: str) -> list[int]:
    return [0, *(match.end() for match in _LINE_END.finditer(text))]


def _within(rows: Container[int], text: str, replacements: list[Replacement]) -> list[Replacement]:
    starts = _line_starts(text)
    return [r for r in replacements if bisect_right(starts, r.start) - 1 in rows]

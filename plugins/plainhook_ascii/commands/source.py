"""One file's text under review: where its findings are, and what it becomes."""

import re
from bisect import bisect_right
from collections.abc import Container
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import attrs

from plainhook import FileChange, FileReview, Host, Replacement, Veto, apply_replacements
from plainhook.files import BOM

_LINE_END = re.compile(r"\r\n?|\n")
_MAX_ROUNDS = 8
_UNLISTED_VETOES = ("preserve", "exclude")


class Occurrence(NamedTuple):
    """`old` would become `new`, unless there is a `reason` why it must stay.

    Lines and columns start at 1, and columns count code points.
    """

    line: int
    column: int
    old: str
    new: str
    reason: str = ""
    unsafe: bool = False
    """Whether `fix` makes this replacement only with `--unsafe-fixes`."""


@attrs.frozen
class Source:
    """A file's `text`. If only added text counts, also what the file held `before`."""

    host: Host
    path: Path
    text: str
    before: str = ""
    old_lines: frozenset[str] = frozenset()
    """Lines, stripped of white space, that are not new although `before` lacks them."""
    _reviews: dict[FileChange, FileReview] = attrs.field(factory=dict, eq=False, repr=False)

    def findings(self) -> list[Occurrence]:
        """The safe fixes, the unsafe fixes and what must stay, in the order of the text."""
        body = self.text.removeprefix(BOM)
        safe = self._review(body, safe_only=True)
        verdicts = [(safe.as_proposed(each), "", False) for each in safe.replacements]
        if _listed_vetoes(safe):
            full = self._review(body, safe_only=False)
            verdicts += [(full.as_proposed(each), "", True) for each in full.replacements]
            verdicts += [(veto.replacement, veto.reason, False) for veto in _listed_vetoes(full)]
        if not verdicts:
            return []
        starts, rows, rows_before = _line_starts(body), lines(body), set(lines(self.before))
        found: dict[int, Occurrence] = {}
        for replacement, reason, unsafe in verdicts:
            start, end, new = _without_context(body, replacement)
            row = bisect_right(starts, start) - 1
            # A veto that came before `preserve`'s may concern old text.
            if not (reason and rows[row] in rows_before):
                column = start - starts[row] + 1
                finding = Occurrence(row + 1, column, body[start:end], new, reason, unsafe)
                found.setdefault(start, finding)  # A safe fix is in both reviews.
        return sorted(found.values())

    def fixed(self, *, unsafe: bool, only: Container[int] | None = None) -> tuple["Source", int]:
        """The fixed source and the number of replacements, in all rows or `only` some, from 0."""
        body, count = self.text.removeprefix(BOM), 0
        mark = self.text.removesuffix(body)
        # One fix can make another safe, as when a file parses again. So go on until none is left.
        for _ in range(_MAX_ROUNDS):
            review = self._review(body, safe_only=not unsafe, only=only)
            if unsafe and not review.replacements and _listed_vetoes(review):
                review = self._review(body, safe_only=True, only=only)
            if not review.replacements:
                break
            body = apply_replacements(body, review.replacements)
            count += len(review.replacements)
        return attrs.evolve(self, text=mark + body), count

    def _review(
        self, body: str, *, safe_only: bool, only: Container[int] | None = None
    ) -> FileReview:
        change = FileChange(
            self.path,
            self.before,
            body,
            editable=self._editable(body, only),
            existing=True,
            safe_only=safe_only,
        )
        if change not in self._reviews:
            self._reviews[change] = self.host.review(change)
        return self._reviews[change]

    def _editable(
        self, body: str, only: Container[int] | None
    ) -> tuple[tuple[int, int], ...] | None:
        """The runs of lines that may change, or None for all."""
        if only is None and not self.old_lines:
            return None
        rows, starts = lines(body), [*_line_starts(body), len(body)]

        def may_change(row: int) -> bool:
            return (only is None or row in only) and rows[row].strip() not in self.old_lines

        runs = [list(run) for free, run in groupby(range(len(rows)), may_change) if free]
        return tuple((starts[run[0]], starts[run[-1] + 1]) for run in runs)


def lines(text: str) -> list[str]:
    """The lines as an editor shows them, which is without form feeds as line ends."""
    return _LINE_END.split(text.removeprefix(BOM))


def _line_starts(text: str) -> list[int]:
    return [0, *(match.end() for match in _LINE_END.finditer(text))]


def _listed_vetoes(review: FileReview) -> list[Veto]:
    """All but the vetoes of text that the user did not ask about."""
    return [veto for veto in review.vetoes if veto.plugin not in _UNLISTED_VETOES]


def _without_context(text: str, replacement: Replacement) -> Replacement:
    """Narrow a replacement that took in its neighbours, such as the blanks round a dash."""
    start, end, new = replacement
    non_ascii = [at for at in range(start, end) if not text[at].isascii()]
    if not non_ascii:
        return replacement
    first, last = non_ascii[0], non_ascii[-1] + 1
    if leading := text[start:first]:
        new = new.lstrip(" ").removeprefix(leading.lstrip(" "))
    if trailing := text[last:end]:
        new = new.rstrip(" ").removesuffix(trailing.rstrip(" "))
    return Replacement(first, last, new)

"""One text under review: where its findings are, and what it becomes."""

import re
from bisect import bisect_right
from collections.abc import Container, Iterator
from functools import cache
from itertools import compress, groupby
from pathlib import Path

import attrs

from plainhook import FileChange, FileReview, Host, Replacement, Veto, apply_replacements
from plainhook.files import BOM
from plainhook_ascii.commands.findings import Findings, Verdict

_LINE_END = re.compile(r"\r\n?|\n")
_MAX_ROUNDS = 8
_UNLISTED_VETOES = ("preserve", "exclude")

_Verdicts = list[Verdict | None]
"""One place for each position in a text: for dense findings, far smaller than a dictionary."""


@attrs.frozen
class Source:
    """A file's `text`. If only added text counts, also what the file held `before`."""

    path: Path
    text: str
    before: str = ""
    old_lines: frozenset[str] = frozenset()
    """Lines, stripped of white space, that are not new although `before` lacks them."""


@attrs.frozen
class Reviewed:
    """The `findings` in a source, or those that are left in the `fixed_text`."""

    findings: Findings = attrs.field(factory=Findings)
    fixed_text: str = ""
    replaced: int = 0


def is_plain(host: Host, source: Source) -> bool:
    """Whether a source is ASCII that no plugin would change, which is quick to tell."""
    if not source.text.isascii():
        return False
    review = host.review(FileChange(source.path, "", source.text, existing=True))
    return not (review.replacements or review.vetoes)


def check_source(host: Host, source: Source) -> Reviewed:
    """Find the safe fixes, the unsafe fixes, what is refused and what must stay."""
    body = source.text.removeprefix(BOM)
    verdicts: _Verdicts = [None] * (len(body) + 1)
    # One review at a time, since each can hold millions of replacements.
    if _mark(verdicts, _review(host, source, body, safe_only=True)):
        _mark(verdicts, _review(host, source, body, safe_only=False))
    findings = Findings(strict=host.reviews_leftovers(source.path))
    starts, rows, rows_before = _line_starts(body), lines(body), set(lines(source.before))
    for position in compress(range(len(verdicts)), verdicts):
        verdict, row = verdicts[position], bisect_right(starts, position) - 1
        # A veto that came before `preserve`'s may concern old text.
        if verdict and not (verdict.status == "kept" and rows[row] in rows_before):
            findings.add(row + 1, position - starts[row] + 1, verdict)
    return Reviewed(findings)


def fix_source(host: Host, source: Source, *, unsafe: bool) -> Reviewed:
    """Make the fixes, and check the result."""
    text, replaced = fixed_text(host, source, unsafe=unsafe)
    return Reviewed(check_source(host, attrs.evolve(source, text=text)).findings, text, replaced)


def fixed_text(
    host: Host, source: Source, *, unsafe: bool, only: Container[int] | None = None
) -> tuple[str, int]:
    """The fixed text and the number of replacements, in all rows or `only` some, from 0."""
    body, count = source.text.removeprefix(BOM), 0
    mark = BOM if source.text.startswith(BOM) else ""
    # One fix can make another safe, as when a file parses again. So go on until none is left.
    for _ in range(_MAX_ROUNDS):
        review = _review(host, source, body, safe_only=not unsafe, only=only)
        if unsafe and not review.replacements and any(map(_is_listed, review.vetoes)):
            review = _review(host, source, body, safe_only=True, only=only)
        if not review.replacements:
            break
        body = apply_replacements(body, review.replacements)
        count += len(review.substitutions) + len(review.escapes)
        del review
    return mark + body, count


def lines(text: str) -> list[str]:
    """The lines as an editor shows them, which is without form feeds as line ends."""
    return _LINE_END.split(text.removeprefix(BOM))


def _review(
    host: Host, source: Source, body: str, *, safe_only: bool, only: Container[int] | None = None
) -> FileReview:
    editable = _editable(body, source.old_lines, only)
    return host.review(
        FileChange(
            source.path, source.before, body, editable=editable, existing=True, safe_only=safe_only
        )
    )


def _mark(verdicts: _Verdicts, review: FileReview) -> bool:
    """Put a review's verdicts at their positions, and say whether a plugin vetoed anything.

    The safe review comes first. Its fixes stand, and the full review has the last word elsewhere.
    """
    for position, verdict in _verdicts(review):
        earlier = verdicts[position]
        if not earlier or (earlier.status == "refused" and verdict.status == "unsafe"):
            verdicts[position] = verdict
    return any(map(_is_listed, review.vetoes))


def _verdicts(review: FileReview) -> Iterator[tuple[int, Verdict]]:
    text, safe_only = review.change.after, review.change.safe_only
    shared = cache(Verdict)  # Equal verdicts are one object.
    for replacement in review.substitutions:
        start, end, new = _without_context(text, review.as_proposed(replacement))
        yield start, shared("safe" if safe_only else "unsafe", text[start:end], new)
    if safe_only:
        for position, escape in review.escapes.items():
            new = escape.text if escape.end - escape.start == 1 else ""
            yield position, shared("escape", text[position], new)
        for refusal in review.refusals:
            yield refusal.position, shared("refused", text[refusal.position], "", refusal.reason)
    else:
        for veto in filter(_is_listed, review.vetoes):
            start, end, new = _without_context(text, veto.replacement)
            yield start, shared("kept", text[start:end], new, veto.reason)


def _editable(
    body: str, old_lines: frozenset[str], only: Container[int] | None
) -> tuple[tuple[int, int], ...] | None:
    """The runs of lines that may change, or None for all."""
    if only is None and not old_lines:
        return None
    rows, starts = lines(body), [*_line_starts(body), len(body)]

    def may_change(row: int) -> bool:
        return (only is None or row in only) and rows[row].strip() not in old_lines

    runs = [list(run) for free, run in groupby(range(len(rows)), may_change) if free]
    return tuple((starts[run[0]], starts[run[-1] + 1]) for run in runs)


def _line_starts(text: str) -> list[int]:
    return [0, *(match.end() for match in _LINE_END.finditer(text))]


def _is_listed(veto: Veto) -> bool:
    """False for a veto of text that the user did not ask about."""
    return not veto.quiet and veto.plugin not in _UNLISTED_VETOES


def _without_context(text: str, replacement: Replacement) -> Replacement:
    """Narrow a replacement that took in its neighbours, such as the blanks round a dash."""
    start, end, new = replacement
    if end - start == 1:
        return replacement
    non_ascii = [at for at in range(start, end) if not text[at].isascii()]
    if not non_ascii:
        return replacement
    first, last = non_ascii[0], non_ascii[-1] + 1
    if leading := text[start:first]:
        new = new.lstrip(" ").removeprefix(leading.lstrip(" "))
    if trailing := text[last:end]:
        new = new.rstrip(" ").removesuffix(trailing.rstrip(" "))
    return Replacement(first, last, new)

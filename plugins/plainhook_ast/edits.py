"""Applies edits to one file's bytes, and writes their unified diff."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from io import BytesIO

import attrs

from plainhook_ast.engine import Match, Span
from plainhook_ast.worktree import SourceFile

_CONTEXT_LINES = 3


@attrs.frozen
class MatchEdit:
    """A match and the text that replaces it."""

    match: Match
    text: str


@attrs.define
class _ChangedLines:
    """Whole lines that change: the index of the first, and the lines before and after."""

    at: int
    old: list[bytes]
    new: list[bytes]

    @property
    def end(self) -> int:
        return self.at + len(self.old)


def edited(
    source: SourceFile, edits: Sequence[MatchEdit], start: int = 0, end: int | None = None
) -> bytes:
    """The file's bytes from `start` to `end`, with `edits` applied. They must be in order."""
    pieces = []
    for edit in edits:
        pieces += [source.data[start : edit.match.start], edit.text.encode()]
        start = edit.match.end
    return b"".join([*pieces, source.data[start:end]])


def commented_out(
    source: SourceFile, edits: Sequence[MatchEdit], before: Sequence[Span], after: Sequence[Span]
) -> Iterator[str]:
    """Warn of each edit whose comment swallows code, as `g()  # old` in `f(); h()` does."""
    old_starts, new_starts, shift = {start for start, _ in before}, [s for s, _ in after], 0
    for edit in edits:
        start, end = edit.match.start + shift, edit.match.end
        shift += len(edit.text.encode()) - (end - edit.match.start)
        last = bisect_left(new_starts, end + shift) - 1
        if last >= 0 and after[last][0] >= start and after[last][1] > end + shift:
            rest = source.data[end : source.line_end(end)]
            if rest.strip() and end + len(rest) - len(rest.lstrip()) not in old_starts:
                yield f"{source.place(end)}: this comments out {rest.strip().decode():.100}"


def unified_diff(source: SourceFile, edits: Sequence[MatchEdit]) -> str:
    """The diff of the edits. difflib would take minutes over many changes to a long file."""
    lines = _lines(source.data)
    hunks: list[list[_ChangedLines]] = []
    for block in _blocks(source, edits):
        if not hunks or block.at - hunks[-1][-1].end > 2 * _CONTEXT_LINES:
            hunks.append([])
        hunks[-1].append(block)

    tab = "\t" if " " in source.name else ""  # It tells `patch` where the name ends.
    parts, shift = [f"--- a/{source.name}{tab}\n+++ b/{source.name}{tab}\n"], 0
    for hunk in hunks:
        top, bottom = max(hunk[0].at - _CONTEXT_LINES, 0), hunk[-1].end + _CONTEXT_LINES
        old, growth = len(lines[top:bottom]), sum(len(b.new) - len(b.old) for b in hunk)
        parts.append(f"@@ -{_range(top, old)} +{_range(top + shift, old + growth)} @@\n")
        for block in hunk:
            parts += _marked(" ", lines[top : block.at])
            parts += _marked("-", block.old) + _marked("+", block.new)
            top = block.end
        parts += _marked(" ", lines[top:bottom])
        shift += growth
    return "".join(parts)


def _blocks(source: SourceFile, edits: Sequence[MatchEdit]) -> Iterator[_ChangedLines]:
    groups: list[list[MatchEdit]] = []
    for edit in edits:
        if not groups or edit.match.start >= source.line_end(groups[-1][-1].match.end):
            groups.append([])
        groups[-1].append(edit)
    at = counted_to = 0
    for group in groups:
        start, end = source.line_start(group[0].match.start), source.line_end(group[-1].match.end)
        at, counted_to = at + source.data.count(b"\n", counted_to, start), start
        old, new = source.data[start:end], edited(source, group, start, end)
        block = _ChangedLines(at, _lines(old), _lines(new))
        while block.old and block.new and block.old[-1] == block.new[-1]:
            del block.old[-1], block.new[-1]
        while block.old and block.new and block.old[0] == block.new[0]:
            del block.old[0], block.new[0]
            block.at += 1
        yield block


def _range(start: int, count: int) -> str:
    """A hunk's range. Lines count from 1, and an empty range names the line before it."""
    return f"{start + 1 if count else start},{count}"


def _lines(data: bytes) -> list[bytes]:
    return BytesIO(data).readlines()  # Unlike `splitlines`, it leaves a lone CR in its line.


def _marked(mark: str, lines: list[bytes]) -> list[str]:
    unended = "\n\\ No newline at end of file\n"
    return [mark + line.decode() + ("" if line.endswith(b"\n") else unended) for line in lines]

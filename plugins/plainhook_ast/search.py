"""`ast_grep_search`: finds matches, and shows each with the lines around it."""

import asyncio
from collections.abc import Iterator
from contextlib import aclosing
from itertools import groupby
from typing import Any

from plainhook import Context, ToolCall, ToolResult
from plainhook_ast.discovery import MAX_FILES
from plainhook_ast.display import capped_warnings, clipped, counted, within_budget
from plainhook_ast.engine import Match
from plainhook_ast.pattern import WILDCARD
from plainhook_ast.scan import Scan
from plainhook_ast.worktree import SourceFile

SECONDS = 30.0
_MAX_LINES = 40
_MAX_WIDTH = 400
_MAX_METADATA_TEXT = 2000
_LOOKALIKE = " (reads show this as ASCII; to rewrite it, put these real characters in the pattern)"


async def search(context: Context, call: ToolCall) -> ToolResult:
    """Return a call's first `maxResults` matches, as text and as metadata."""
    limit, around = call.arguments["maxResults"], call.arguments["contextLines"]
    seen: list[tuple[SourceFile, Match]] = []
    scanning = Scan.of(context, call, [call.arguments], SECONDS)
    async with scanning as scan, aclosing(scan.hits(limit + 1)) as hits:
        [pattern] = scan.patterns
        async for source, matches in hits:
            seen += [(source, match) for match in matches[pattern]]
            if len(seen) > limit:
                break
    if not seen:
        pattern.explain_no_match()
    # Counting lines and columns in large files takes long enough to hold up a hook.
    return await asyncio.to_thread(_result, scan, seen, limit, around)


def _result(
    scan: Scan, seen: list[tuple[SourceFile, Match]], limit: int, around: int
) -> ToolResult:
    shown = seen[:limit]
    files = [(source, [m for _, m in group]) for source, group in groupby(shown, lambda s: s[0])]
    head = f"Found {counted(len(shown), 'match')} in {counted(len(files), 'file')}."
    if len(seen) > limit:
        head += " There are more: the results are truncated. Narrow the search or raise maxResults."
    elif not seen:
        head = f"Found 0 matches.\nHint: {scan.hint}"
    cut = [f"the scope is truncated: only its first {MAX_FILES:,} files were searched"]
    warnings = capped_warnings([*(cut if scan.listing.truncated else []), *scan.warnings])
    body = within_budget("\n".join(_section(*file, around)) for file in files)
    text = "\n\n".join(filter(None, [head + "".join(f"\nWarning: {w}" for w in warnings), *body]))
    metadata = {
        "matches": [_record(source, match) for source, match in shown],
        "totalSeen": len(seen),
        "truncated": len(seen) > limit or scan.listing.truncated,
        "discovery": scan.summary,
        "warnings": warnings,
    }
    return ToolResult(text, metadata=metadata, verbatim=True)


def _section(source: SourceFile, matches: list[Match], around: int) -> Iterator[str]:
    yield source.name
    for match in matches:
        ends = (_position(source, offset) for offset in (match.start, match.end))
        place = "-".join(f"{end['line']}:{end['column']}" for end in ends)
        note = _LOOKALIKE if match.lookalike else ""
        yield f"  {place} [bytes {match.start}..{match.end}]{note}"
        yield from _excerpt(source, match, around)


def _excerpt(source: SourceFile, match: Match, around: int) -> Iterator[str]:
    first, last = source.line(match.start), source.line(max(match.end - 1, match.start))
    start, top = source.line_start(match.start), max(first - around, 1)
    for _ in range(first - top):
        start = source.line_start(start - 1)
    for number in range(top, last + around + 1):
        if start == len(source.data):
            return
        if number == first + _MAX_LINES and number <= last:
            yield f"    ... the match goes on to line {last}"
            return
        end = source.line_end(start)
        # On a very long line, show the part where the match is.
        far = number == first and match.start - start > _MAX_WIDTH // 2 and end - start > _MAX_WIDTH
        begin = match.start - _MAX_WIDTH // 4 if far else start
        line = source.text(begin, min(end, begin + 4 * _MAX_WIDTH + 4)).strip("\r\n\ufeff")
        mark = ">" if first <= number <= last else " "
        yield f"  {mark} {number} | {'...' if far else ''}{clipped(line, _MAX_WIDTH)}"
        start = end


def _position(source: SourceFile, offset: int) -> dict[str, int]:
    return {"line": source.line(offset), "column": source.column(offset)}


def _record(source: SourceFile, match: Match) -> dict[str, Any]:
    def text(start: int, end: int) -> str:
        return clipped(source.text(start, end), _MAX_METADATA_TEXT)

    return {
        "file": source.name,
        "text": text(match.start, match.end),
        "range": {
            "start": _position(source, match.start),
            "end": _position(source, match.end),
            "byteOffset": {"start": match.start, "end": match.end},
        },
        "captures": {
            name: text(*span)
            for name, span in sorted(match.captures.items())
            if not name.startswith(WILDCARD)
        },
    }

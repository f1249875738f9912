"""`ast_grep_replace`: works out a rewrite, checks it, and keeps it as a plan. It writes nothing."""

import asyncio
from contextlib import aclosing
from datetime import UTC, datetime

import attrs

from plainhook import Context, ToolCall, ToolResult
from plainhook_ast.discovery import MAX_FILES
from plainhook_ast.display import capped_warnings, counted, skip_line, within_budget
from plainhook_ast.edits import unified_diff
from plainhook_ast.engine import VERSION, Match
from plainhook_ast.errors import AstError
from plainhook_ast.file_rewrite import FileRewrite, Site
from plainhook_ast.pattern import Pattern, constraints_in
from plainhook_ast.plans import MAX_BYTES, PlannedFile, Plans
from plainhook_ast.scan import Hit, Scan
from plainhook_ast.template import Template
from plainhook_ast.worktree import SourceFile, sha256

SECONDS = 60.0

_MAX_MATCHES_IN_A_FILE = 10_000
_MAX_SKIPS_SHOWN = 100


@attrs.define
class _Collector:
    """Turns a scan's matches into rewrites, and notes which patterns and skips were used."""

    templates: dict[Pattern, Template]
    unused_skips: set[str]
    skips: frozenset[str]
    matched: set[Pattern] = attrs.field(factory=set)
    lookalikes: list[str] = attrs.field(factory=list)

    def rewrite_of(self, hit: Hit) -> FileRewrite:
        source, sites = hit[0], []
        for pattern, matches in hit[1].items():
            if len(matches) > _MAX_MATCHES_IN_A_FILE:
                raise _too_many(f"{_MAX_MATCHES_IN_A_FILE:,} matches are in {source.name}")
            for match in matches:
                if match.lookalike:
                    self.lookalikes.append(_left_alone(source, match))
                    continue
                self.matched.add(pattern)
                if not self._is_skipped(source, match):
                    sites.append(Site(match, self.templates[pattern]))
        rewrite = FileRewrite(source)
        rewrite.add(sites)
        return rewrite

    def _is_skipped(self, source: SourceFile, match: Match) -> bool:
        if not self.skips:
            return False
        line = source.place(match.start)
        named = self.skips & {line, f"{line}:{source.column(match.start)}"}
        self.unused_skips -= named
        return bool(named)


async def preview(context: Context, plans: Plans, call: ToolCall) -> ToolResult:
    """Return the diff of a call's operations, and add it to `plans` if anything changes."""
    operations = call.arguments["operations"]
    templates = [Template(o["pattern"], o["replacement"], constraints_in(o)) for o in operations]
    if len({(each.pattern, each.constraints) for each in templates}) < len(templates):
        raise AstError("INVALID_ARGUMENT", "two operations have the same pattern")
    skips = frozenset(each.removeprefix("./") for each in call.arguments.get("skip", ()))
    async with Scan.of(context, call, operations, SECONDS) as scan:
        collector = _Collector(dict(zip(scan.patterns, templates, strict=True)), set(skips), skips)
        files = await _collect(scan, collector, call)
        await _fit(scan, files)
    unmatched = [pattern for pattern in scan.patterns if pattern not in collector.matched]
    for pattern in unmatched:
        pattern.explain_no_match()
    skipped = [
        {"place": file.source.place(start), "reason": reason}
        for file in files
        for start, reason in sorted(file.skipped.items())
    ]
    files = [file for file in files if file.after != file.source.data]
    _check_limits(files, call)
    if not files and (broken := [each for each in skipped if "no longer parse" in each["reason"]]):
        reason = "{place}: {reason}. No plan was made.".format(**broken[0])
        raise AstError("FILE_PARSE_ERROR", reason)
    totals = {
        "files": len(files),
        "replacements": sum(file.replacements for file in files),
        "nested": sum(file.replacements - len(file.edits) for file in files),
        "skipped": len(skipped),
    }
    misses = [f"{each.text!r:.100} matched nothing" for each in unmatched if collector.matched]
    risks = [warning for file in files for warning in file.warnings]
    warnings = capped_warnings([*collector.lookalikes, *misses, *risks, *scan.warnings])
    planned = await asyncio.to_thread(lambda: [_planned(file) for file in files])
    diffs = await asyncio.to_thread(within_budget, (each.diff for each in planned))
    metadata: dict[str, object] = {
        "engine": {"name": "ast-grep", "version": VERSION},
        "discovery": scan.summary,
        "totals": totals,
        "files": [_record(file, diff) for file, diff in zip(files, diffs, strict=True)],
        "skipped": skipped,
        "warnings": warnings,
    }
    if files:
        plan = plans.add(call.session_id, planned)
        expiry = datetime.fromtimestamp(plan.expires_at, UTC).isoformat(timespec="seconds")
        metadata |= {"planId": plan.id, "expiresAt": expiry}
        head = (
            f"Preview: {counted(totals['replacements'], 'replacement')} in "
            f"{counted(len(files), 'file')}. Nothing has been written.\nplanId: {plan.id}\n"
            f"To write it, call {context.tool_name('ast_grep_apply')} with this planId by {expiry}."
        )
    elif skipped or skips:
        head = "No changes: every match is skipped."
    elif collector.matched:
        head = "No changes: the replacement is the same as what matched."
    else:
        head = f"No changes: 0 matches.\nHint: {scan.hint}"
    lines = [head, *map(skip_line, skipped[:_MAX_SKIPS_SHOWN])]
    if len(skipped) > _MAX_SKIPS_SHOWN:
        lines.append(f"Skipped {len(skipped) - _MAX_SKIPS_SHOWN:,} more.")
    lines += [f"Warning: {warning}" for warning in warnings]
    if diffs:
        lines += ["", "".join(diffs)]
    return ToolResult("\n".join(lines), metadata=metadata, verbatim=True)


def _planned(file: FileRewrite) -> PlannedFile:
    return PlannedFile(file.source, file.after, unified_diff(file.source, file.edits))


async def _collect(scan: Scan, collector: _Collector, call: ToolCall) -> list[FileRewrite]:
    """A rewrite for each file that has a match."""
    if scan.listing.truncated:
        raise _too_many(f"{MAX_FILES:,} files are in scope")
    rewrites: list[FileRewrite] = []
    async with aclosing(scan.hits(_MAX_MATCHES_IN_A_FILE + 1)) as hits:
        async for hit in hits:
            rewrite = await asyncio.to_thread(collector.rewrite_of, hit)
            rewrites.append(rewrite)
            await asyncio.to_thread(rewrite.proposals)
            _check_limits([rewrite for rewrite in rewrites if rewrite.sites], call)
            if sum(len(rewrite.source.data) for rewrite in rewrites) > MAX_BYTES:
                raise _too_many("64 MiB would have to be kept")
    scan.require_named_files()
    if unused := collector.unused_skips:
        raise AstError("INVALID_ARGUMENT", f"no match starts at {min(unused)!a:.200}")
    return rewrites


def _check_limits(rewrites: list[FileRewrite], call: ToolCall) -> None:
    max_files, max_edits = call.arguments["maxFiles"], call.arguments["maxReplacements"]
    if len(rewrites) > max_files:
        raise _too_many(f"{counted(max_files, 'file')} would change (maxFiles)")
    if sum(rewrite.replacements for rewrite in rewrites) > max_edits:
        raise _too_many(f"{counted(max_edits, 'replacement')} would be made (maxReplacements)")


def _left_alone(source: SourceFile, match: Match) -> str:
    """The warning for a lookalike, whose rewrite would lose the file's non-ASCII characters."""
    return (
        f"{source.place(match.start)} is left alone: reads show it as ASCII, but the pattern needs "
        f"its real characters: {source.text(match.start, match.end):.200}"
    )


async def _fit(scan: Scan, rewrites: list[FileRewrite]) -> None:
    """Work out each file's edits. Where a match is skipped, those inside it are tried."""
    engine, rewrites = scan.engine, [rewrite for rewrite in rewrites if rewrite.sites]
    befores = await engine.outline(scan.language, [rewrite.source for rewrite in rewrites])
    unsettled = list(zip(rewrites, befores, strict=True))
    while unsettled:
        files = [(d.source, await asyncio.to_thread(d.proposals, o)) for d, o in unsettled]
        verdicts = await engine.fit(scan.language, files)
        pairs = zip(unsettled, verdicts, strict=True)
        unsettled = [(file, before) for (file, before), own in pairs if not file.take_verdicts(own)]
    rewritten = [attrs.evolve(rewrite.source, data=rewrite.after) for rewrite in rewrites]
    afters = await engine.outline(scan.language, rewritten)
    for rewrite, before, after in zip(rewrites, befores, afters, strict=True):
        rewrite.warn(before, after)


def _too_many(what: str) -> AstError:
    return AstError("LIMIT_EXCEEDED", f"more than {what}. No plan was made; narrow the scope.")


def _record(rewrite: FileRewrite, diff: str) -> dict[str, object]:
    return {
        "file": rewrite.source.name,
        "replacements": rewrite.replacements,
        "beforeSha256": sha256(rewrite.source.data),
        "afterSha256": sha256(rewrite.after),
        "patch": diff,
    }

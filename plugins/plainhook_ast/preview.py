"""`ast_grep_replace`: works out a rewrite, checks it, and keeps it as a plan. It writes nothing."""

import asyncio
from contextlib import aclosing
from datetime import UTC, datetime

import attrs

from plainhook import Context, ToolCall, ToolResult
from plainhook_ast.constraints import constraints_in
from plainhook_ast.discovery import MOST_FILES
from plainhook_ast.display import counted, few, skip_line, within_budget
from plainhook_ast.draft import Draft, Site
from plainhook_ast.edits import unified_diff
from plainhook_ast.engine import VERSION, Match
from plainhook_ast.errors import AstError
from plainhook_ast.pattern import Pattern
from plainhook_ast.plans import MOST_BYTES, Change, Plans
from plainhook_ast.scan import Hit, Scan
from plainhook_ast.template import Template
from plainhook_ast.worktree import Source, sha256

SECONDS = 60.0

_MOST_MATCHES_IN_A_FILE = 10_000
_MOST_SKIPS_SHOWN = 100


@attrs.define
class _Survey:
    """What a scan finds for a call's operations."""

    templates: dict[Pattern, Template]
    unused_skips: set[str]
    skips: frozenset[str]
    matched: set[Pattern] = attrs.field(factory=set)
    lookalikes: list[str] = attrs.field(factory=list)

    def draft_of(self, hit: Hit) -> Draft:
        source, sites = hit[0], []
        for pattern, matches in hit[1].items():
            if len(matches) > _MOST_MATCHES_IN_A_FILE:
                raise _too_many(f"{_MOST_MATCHES_IN_A_FILE:,} matches are in {source.name}")
            self.lookalikes += [_left_alone(source, match) for match in matches if match.lookalike]
            for match in (match for match in matches if not match.lookalike):
                self.matched.add(pattern)
                if not self._is_skipped(source, match):
                    sites.append(Site(match, self.templates[pattern]))
        (draft := Draft(source)).add(sites)
        return draft

    def _is_skipped(self, source: Source, match: Match) -> bool:
        if not self.skips:
            return False
        line = source.place(match.start)
        named = self.skips & {line, f"{line}:{source.column(match.start)}"}
        self.unused_skips -= named
        return bool(named)


async def preview(context: Context, plans: Plans, call: ToolCall) -> ToolResult:
    operations = call.arguments["operations"]
    templates = [
        Template(op["pattern"], op["replacement"], constraints_in(op)) for op in operations
    ]
    if len({(each.pattern, each.constraints) for each in templates}) < len(templates):
        raise AstError("INVALID_ARGUMENT", "two operations have the same pattern")
    skips = frozenset(each.removeprefix("./") for each in call.arguments.get("skip", ()))
    async with Scan.of(context, call, operations, SECONDS) as scan:
        survey = _Survey(dict(zip(scan.patterns, templates, strict=True)), set(skips), skips)
        drafts = await _draft(scan, survey, call)
        await _fit(scan, drafts)
    matched, unmatched = survey.matched, [p for p in scan.patterns if p not in survey.matched]
    for pattern in unmatched:
        pattern.explain_no_match()
    skipped = [
        {"place": draft.source.place(start), "reason": reason}
        for draft in drafts
        for start, reason in sorted(draft.skipped.items())
    ]
    drafts = [draft for draft in drafts if draft.after != draft.source.data]
    _check_limits(drafts, call)
    if not drafts and (broken := [each for each in skipped if "no longer parse" in each["reason"]]):
        raise AstError(
            "FILE_PARSE_ERROR", "{place}: {reason}. No plan was made.".format(**broken[0])
        )

    totals = {
        "files": len(drafts),
        "replacements": sum(draft.replacements for draft in drafts),
        "nested": sum(draft.replacements - len(draft.edits) for draft in drafts),
        "skipped": len(skipped),
    }
    warnings = few(
        [
            *survey.lookalikes,
            *(f"{pattern.text!r:.100} matched nothing" for pattern in unmatched if matched),
            *(warning for draft in drafts for warning in draft.warnings),
            *scan.warnings,
        ]
    )
    whole_diffs = await asyncio.to_thread(lambda: [unified_diff(d.source, d.edits) for d in drafts])
    diffs = await asyncio.to_thread(within_budget, whole_diffs)
    metadata: dict[str, object] = {
        "engine": {"name": "ast-grep", "version": VERSION},
        "discovery": scan.summary,
        "totals": totals,
        "files": [_record(draft, diff) for draft, diff in zip(drafts, diffs, strict=True)],
        "skipped": skipped,
        "warnings": warnings,
    }
    if drafts:
        plan = plans.add(
            call.session_id,
            [Change(d.source, d.after, diff) for d, diff in zip(drafts, whole_diffs, strict=True)],
        )
        expiry = datetime.fromtimestamp(plan.expires_at, UTC).isoformat(timespec="seconds")
        metadata |= {"planId": plan.id, "expiresAt": expiry}
        head = (
            f"Preview: {counted(totals['replacements'], 'replacement')} in "
            f"{counted(len(drafts), 'file')}. Nothing has been written.\nplanId: {plan.id}\n"
            f"To write it, call {context.tool_name('ast_grep_apply')} with this planId by {expiry}."
        )
    elif skipped or skips:
        head = "No changes: every match is skipped."
    elif matched:
        head = "No changes: the replacement is the same as what matched."
    else:
        head = f"No changes: 0 matches.\nHint: {scan.hint}"
    text = "\n".join([head, *_listed(skipped), *(f"Warning: {warning}" for warning in warnings)])
    return ToolResult(
        f"{text}\n\n{''.join(diffs)}" if diffs else text, False, metadata, verbatim=True
    )


def _listed(skipped: list[dict[str, str]]) -> list[str]:
    lines = [*map(skip_line, skipped)]
    more = len(lines) - _MOST_SKIPS_SHOWN
    return lines[:_MOST_SKIPS_SHOWN] + [f"Skipped {more:,} more."] * (more > 0)


async def _draft(scan: Scan, survey: _Survey, call: ToolCall) -> list[Draft]:
    """A draft for each file that has a match."""
    if scan.listing.truncated:
        raise _too_many(f"{MOST_FILES:,} files are in scope")
    drafts: list[Draft] = []
    async with aclosing(scan.hits(_MOST_MATCHES_IN_A_FILE + 1)) as hits:
        async for hit in hits:
            drafts.append(draft := await asyncio.to_thread(survey.draft_of, hit))
            await asyncio.to_thread(draft.proposals)
            _check_limits([draft for draft in drafts if draft.sites], call)
            if sum(len(draft.source.data) for draft in drafts) > MOST_BYTES:
                raise _too_many("64 MiB would have to be kept")
    scan.require_named_files()
    if survey.unused_skips:
        raise AstError("INVALID_ARGUMENT", f"no match starts at {min(survey.unused_skips)!a:.200}")
    return drafts


def _check_limits(drafts: list[Draft], call: ToolCall) -> None:
    most_files, most_edits = call.arguments["maxFiles"], call.arguments["maxReplacements"]
    if len(drafts) > most_files:
        raise _too_many(f"{counted(most_files, 'file')} would change (maxFiles)")
    if sum(draft.replacements for draft in drafts) > most_edits:
        raise _too_many(f"{counted(most_edits, 'replacement')} would be made (maxReplacements)")


def _left_alone(source: Source, match: Match) -> str:
    """Rewriting it would put the model's ASCII in place of the file's own characters."""
    return (
        f"{source.place(match.start)} is left alone: reads show it as ASCII, but the pattern needs "
        f"its real characters: {source.text(match.start, match.end):.200}"
    )


async def _fit(scan: Scan, drafts: list[Draft]) -> None:
    """Work out each draft's edits. Where a match must stay, those inside it get their turn."""
    engine, drafts = scan.engine, [draft for draft in drafts if draft.sites]
    befores = await engine.outline(scan.language, [draft.source for draft in drafts])
    unsettled = list(zip(drafts, befores, strict=True))
    while unsettled:
        files = [(d.source, await asyncio.to_thread(d.proposals, o)) for d, o in unsettled]
        verdicts = await engine.fit(scan.language, files)
        unsettled = [
            each for each, own in zip(unsettled, verdicts, strict=True) if not each[0].settle(own)
        ]
    rewritten = [attrs.evolve(draft.source, data=draft.after) for draft in drafts]
    afters = await engine.outline(scan.language, rewritten)
    for draft, before, after in zip(drafts, befores, afters, strict=True):
        draft.warn(before, after)


def _too_many(what: str) -> AstError:
    return AstError("LIMIT_EXCEEDED", f"more than {what}. No plan was made; narrow the scope.")


def _record(draft: Draft, diff: str) -> dict[str, object]:
    return {
        "file": draft.source.name,
        "replacements": draft.replacements,
        "beforeSha256": sha256(draft.source.data),
        "afterSha256": sha256(draft.after),
        "patch": diff,
    }

"""`ast_grep_replace`: works out a rewrite, checks it, and keeps it as a plan. It writes nothing."""

import asyncio
from collections import Counter
from contextlib import aclosing
from datetime import UTC, datetime

import attrs

from plainhook import Context, ToolCall, ToolResult
from plainhook_ast.discovery import MOST_FILES
from plainhook_ast.display import counted, few, within_budget
from plainhook_ast.edits import Edit, commented_out, edited, outermost, unified_diff
from plainhook_ast.engine import VERSION, Match, Outline
from plainhook_ast.errors import AstError
from plainhook_ast.plans import MOST_BYTES, Change, Plans
from plainhook_ast.scan import Hit, Scan
from plainhook_ast.template import Template
from plainhook_ast.worktree import MOST_FILE_BYTES, Source, sha256

SECONDS = 60.0
_MOST_MATCHES_IN_A_FILE = 10_000


@attrs.define
class _Draft:
    """The rewrite of one file, as it takes shape."""

    source: Source
    edits: list[Edit]
    nested: int
    after: bytes = b""
    warnings: list[str] = attrs.field(factory=list)

    def finish(self, before: Outline) -> None:
        """Fill the edits in again, now that it is known where the strings are."""
        for index, edit in enumerate(self.edits):
            text, warnings = edit.template.fill(self.source, edit.match, before.strings)
            self.edits[index] = attrs.evolve(edit, text=text)
            self.warnings += [f"{self.source.place(edit.match.start)}: {w}" for w in warnings]
        self.after = edited(self.source, self.edits)
        if len(self.after) > MOST_FILE_BYTES:
            raise AstError("LIMIT_EXCEEDED", f"{self.source.name} would be larger than 5 MiB")

    def check(self, before: Outline, after: Outline) -> None:
        name = self.source.name
        if before.strict_error == "":
            fault = after.strict_error
        elif len(after.errors) > len(before.errors):
            fault = f"line {min(set(after.errors) - set(before.errors) or after.errors)}"
        else:
            fault = None
            if before.errors:
                self.warnings.append(f"{name} already has syntax errors, so check its diff")
        if fault:
            raise AstError(
                "FILE_PARSE_ERROR",
                f"{name} would no longer parse after this rewrite: {fault}. No plan was made.\n"
                f"{unified_diff(self.source, self.edits):.2000}",
            )
        if Counter(after.contents) - Counter(before.contents):
            self.warnings.append(f"{name}: the contents of a multi-line string change")
        self.warnings += commented_out(self.source, self.edits, before.comments, after.comments)


async def preview(context: Context, plans: Plans, call: ToolCall) -> ToolResult:
    templates = {op["pattern"]: Template(**op) for op in call.arguments["operations"]}
    if len(templates) < len(call.arguments["operations"]):
        raise AstError("INVALID_ARGUMENT", "two operations have the same pattern")
    async with Scan.of(context, call, list(templates), SECONDS) as scan:
        drafts, matched, lookalikes = await _draft(scan, templates, call)
        drafts = await _checked(scan, drafts)
    unmatched = [pattern for pattern in scan.patterns if pattern.text not in matched]
    for pattern in unmatched:
        pattern.explain_no_match()

    totals = {
        "files": len(drafts),
        "replacements": sum(len(draft.edits) for draft in drafts),
        "nested": sum(draft.nested for draft in drafts),
    }
    remain = (
        f"{counted(totals['nested'], 'nested match')} will remain; run this again after applying"
    )
    warnings = few(
        [
            *([remain] if totals["nested"] else []),
            *lookalikes,
            *(f"{pattern.text!r:.100} matched nothing" for pattern in unmatched if matched),
            *(warning for draft in drafts for warning in draft.warnings),
            *scan.warnings,
        ]
    )
    diffs = await asyncio.to_thread(
        within_budget, (unified_diff(d.source, d.edits) for d in drafts)
    )
    metadata: dict[str, object] = {
        "engine": {"name": "ast-grep", "version": VERSION},
        "discovery": scan.summary,
        "totals": totals,
        "files": [_record(draft, diff) for draft, diff in zip(drafts, diffs, strict=True)],
        "warnings": warnings,
    }
    if drafts:
        plan = plans.add(call.session_id, [Change(d.source, d.after) for d in drafts])
        expiry = datetime.fromtimestamp(plan.expires_at, UTC).isoformat(timespec="seconds")
        metadata |= {"planId": plan.id, "expiresAt": expiry}
        head = (
            f"Preview: {counted(totals['replacements'], 'replacement')} in "
            f"{counted(len(drafts), 'file')}. Nothing has been written.\nplanId: {plan.id}\n"
            f"To write it, call {context.tool_name('ast_grep_apply')} with this planId by {expiry}."
        )
    elif matched:
        head = "No changes: the replacement is the same as what matched."
    else:
        head = f"No changes: 0 matches.\nHint: {scan.hint}"
    text = head + "".join(f"\nWarning: {warning}" for warning in warnings)
    return ToolResult(
        f"{text}\n\n{''.join(diffs)}" if diffs else text, False, metadata, verbatim=True
    )


async def _draft(
    scan: Scan, templates: dict[str, Template], call: ToolCall
) -> tuple[list[_Draft], set[str], list[str]]:
    """A draft for each file that changes, the patterns that matched, and warnings of lookalikes."""
    if scan.listing.truncated:
        raise _too_many(f"{MOST_FILES:,} files are in scope")
    most_files, most_edits = call.arguments["maxFiles"], call.arguments["maxReplacements"]
    drafts: list[_Draft] = []
    matched: set[str] = set()
    lookalikes: list[str] = []
    async with aclosing(scan.hits(_MOST_MATCHES_IN_A_FILE + 1)) as hits:
        async for hit in hits:
            for pattern, matches in hit[1].items():
                if not all(match.lookalike for match in matches):
                    matched.add(pattern.text)
                lookalikes += [_left_alone(hit[0], match) for match in matches if match.lookalike]
            if (draft := await asyncio.to_thread(_draft_file, hit, templates)).edits:
                drafts.append(draft)
            if len(drafts) > most_files:
                raise _too_many(f"{counted(most_files, 'file')} would change (maxFiles)")
            if sum(len(draft.edits) for draft in drafts) > most_edits:
                raise _too_many(
                    f"{counted(most_edits, 'replacement')} would be made (maxReplacements)"
                )
            if sum(len(draft.source.data) for draft in drafts) > MOST_BYTES:
                raise _too_many("64 MiB would have to be kept")
    scan.require_named_files()
    return drafts, matched, lookalikes


def _left_alone(source: Source, match: Match) -> str:
    """Rewriting it would put the model's ASCII in place of the file's own characters."""
    return (
        f"{source.place(match.start)} is left alone: reads show it as ASCII, but the pattern needs "
        f"its real characters: {source.text(match.start, match.end):.200}"
    )


def _draft_file(hit: Hit, templates: dict[str, Template]) -> _Draft:
    source, edits = hit[0], []
    for pattern, matches in hit[1].items():
        if len(matches) > _MOST_MATCHES_IN_A_FILE:
            raise _too_many(f"{_MOST_MATCHES_IN_A_FILE:,} matches are in {source.name}")
        template = templates[pattern.text]
        for match in (match for match in matches if not match.lookalike):
            if (text := template.fill(source, match)[0]) != source.text(match.start, match.end):
                edits.append(Edit(match, template, text))
    return _Draft(source, *outermost(source, edits))


async def _checked(scan: Scan, drafts: list[_Draft]) -> list[_Draft]:
    befores = await scan.engine.outline(scan.language, [draft.source for draft in drafts])
    for draft, before in zip(drafts, befores, strict=True):
        await asyncio.to_thread(draft.finish, before)
    rewritten = [attrs.evolve(draft.source, data=draft.after) for draft in drafts]
    afters = await scan.engine.outline(scan.language, rewritten)
    for draft, before, after in zip(drafts, befores, afters, strict=True):
        draft.check(before, after)
    return [draft for draft in drafts if draft.after != draft.source.data]


def _too_many(what: str) -> AstError:
    return AstError("LIMIT_EXCEEDED", f"more than {what}. No plan was made; narrow the scope.")


def _record(draft: _Draft, diff: str) -> dict[str, object]:
    return {
        "file": draft.source.name,
        "replacements": len(draft.edits),
        "beforeSha256": sha256(draft.source.data),
        "afterSha256": sha256(draft.after),
        "patch": diff,
    }

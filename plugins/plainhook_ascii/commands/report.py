"""Findings as text, JSON, GitHub annotations or statistics. Each format yields pieces of text."""

import json
import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import attrs

from plainhook.files import repository_top
from plainhook_ascii.commands.findings import Findings, Occurrence, Verdict
from plainhook_ascii.commands.selection import Skip, Target
from plainhook_ascii.output.char_names import name

_MESSAGE_ESCAPES = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_PROPERTY_ESCAPES = _MESSAGE_ESCAPES | str.maketrans({":": "%3A", ",": "%2C"})
_JSON_LISTS = {"findings": ("safe", "unsafe", "escape", "refused"), "kept": ("kept",)}
_APPLICABILITY = {"safe": "safe", "escape": "safe", "unsafe": "unsafe", "refused": "manual"}
_describe = lru_cache(4096)(Verdict.describe)


@attrs.frozen
class Report:
    """What a run found."""

    findings: dict[Target, Findings]
    skips: Sequence[Skip]
    unsafe_fails: bool

    def fails(self, findings: Findings, verdict: Verdict) -> bool:
        """Whether one of a file's verdicts makes the check fail."""
        if verdict.status == "unsafe":
            return self.unsafe_fails or findings.strict
        return verdict.status != "kept"

    def has_failure(self, findings: Findings) -> bool:
        """Whether a file makes the check fail."""
        return any(self.fails(findings, verdict) for verdict in findings.verdicts)

    def totals(self) -> tuple[Counter[str], Counter[str]]:
        """For each status, how many characters fail the check, and how many pass."""
        failing: Counter[str] = Counter()
        passing: Counter[str] = Counter()
        for findings in self.findings.values():
            for verdict, count in findings.counts().items():
                totals = failing if self.fails(findings, verdict) else passing
                totals[verdict.status] += count
        return failing, passing


def relative(path: Path, base: Path | None = None) -> str:
    """From the working directory, unless the two have only the file system's root in common."""
    prefix = f"{base or os.getcwd()}{os.sep}"  # noqa: PTH109 - pathlib is slow
    if str(path).startswith(prefix):
        return str(path).removeprefix(prefix).replace(os.sep, "/")
    base = base or Path.cwd()
    near = path.parts[:2] == base.parts[:2]
    return (Path(os.path.relpath(path, base)) if near else path).as_posix()


def from_repository_top(path: Path) -> str:
    """The name by which a code host finds a file, wherever the CI step runs."""
    return relative(path, repository_top(path.parent))


def shown(target: Target) -> str:
    """A name that stays on one line and sends a terminal no commands."""
    if target.commit:
        return f"commit {target.commit[:12]}"
    if (file := relative(target.path)).isprintable():
        return file
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in file)


def as_text(report: Report) -> Iterator[str]:
    """One line for each finding, and then the list of what must stay."""
    staying = []
    for target, findings in report.findings.items():
        file = shown(target)
        for (line, column, _, verdict), text in described(findings):
            if verdict.status == "kept":
                staying.append(f"  {file}:{line}:{column}: {text}\n")
            else:
                yield f"{file}:{line}:{column}: {text}\n"
    if staying:
        yield "Must stay:\n"
        yield from staying


def as_json(report: Report) -> Iterator[str]:
    """One object, with an entry for every single character."""
    yield "{"
    for key, statuses in _JSON_LISTS.items():
        yield f'"{key}": '
        yield from json_list(_json_entries(report, statuses))
        yield ", "
    skipped = [{**_json_place(skip.target), "reason": skip.reason} for skip in report.skips]
    yield f'"skipped": {json.dumps(skipped)}}}\n'


def as_github(report: Report) -> Iterator[str]:
    """The workflow commands that GitHub Actions turns into annotations."""
    for target, findings in report.findings.items():
        file = _github_file(target)
        for (line, column, _, verdict), text in described(findings):
            level = "error" if report.fails(findings, verdict) else "warning"
            place = file and f"{file}line={line},col={column},"
            yield _annotation("notice" if verdict.status == "kept" else level, target, place, text)
    for skip in report.skips:
        level = "error" if skip.exit_status else "warning"
        yield _annotation(level, skip.target, _github_file(skip.target), skip.reason)


def as_statistics(report: Report, *, in_json: bool) -> Iterator[str]:
    """How often each character was found, by what can be done about it, the commonest first."""
    counts: Counter[tuple[str, str]] = Counter()
    for findings in report.findings.values():
        for verdict, count in findings.counts().items():
            counts[verdict.old, _APPLICABILITY.get(verdict.status, "kept")] += count
    if in_json:
        yield from json_list(
            {"count": count, "character": old, "name": name(old), "applicability": applicability}
            for (old, applicability), count in counts.most_common()
        )
        yield "\n"
        return
    width = len(str(max(counts.values(), default=0)))
    for (old, applicability), count in counts.most_common():
        yield f"{count:>{width}}  {applicability:<6}  {name(old)}\n"


def described(findings: Findings) -> Iterator[tuple[Occurrence, str]]:
    """A file's findings with their messages, and then what must stay.

    Nothing is to be done about what stays, so each character and reason is told once.
    """
    first_kept: dict[tuple[str, str], Occurrence] = {}
    totals: Counter[tuple[str, str]] = Counter()
    for occurrence in findings:
        _, _, length, verdict = occurrence
        if verdict.status == "kept":
            first_kept.setdefault((verdict.old, verdict.reason), occurrence)
            totals[verdict.old, verdict.reason] += length
        else:
            yield occurrence, _describe(verdict, length)
    for key, occurrence in first_kept.items():
        more = f" (and {totals[key] - 1} more)" if totals[key] > 1 else ""
        yield occurrence, _describe(occurrence.verdict) + more


def json_list(entries: Iterable[object]) -> Iterator[str]:
    """A JSON list in pieces, so that a long one is never held whole."""
    yield "["
    for index, entry in enumerate(entries):
        yield (", " if index else "") + json.dumps(entry)
    yield "]"


def _json_entries(report: Report, statuses: tuple[str, ...]) -> Iterator[dict[str, Any]]:
    for target, findings in report.findings.items():
        place, details_of = _json_place(target), cache(_json_details)
        for line, first, length, verdict in findings:
            if verdict.status in statuses:
                for step in range(length):
                    column = first + step * len(verdict.old)
                    yield {**place, "line": line, "column": column, **details_of(verdict)}


def _json_details(verdict: Verdict) -> dict[str, Any]:
    status, old, new, reason = verdict
    replacement = None if status in ("escape", "refused") and not new else new
    details = {"character": old, "name": name(old), "replacement": replacement}
    if status in _APPLICABILITY:
        details["applicability"] = _APPLICABILITY[status]
    if reason:
        details["reason"] = reason
    return details


def _json_place(target: Target) -> dict[str, str]:
    return {"commit": target.commit} if target.commit else {"path": relative(target.path)}


def _github_file(target: Target) -> str:
    if target.commit:
        return ""
    return f"file={from_repository_top(target.path).translate(_PROPERTY_ESCAPES)},"


def _annotation(level: str, target: Target, place: str, message: str) -> str:
    if target.commit:
        message = f"{shown(target)}: {message}"
    return f"::{level} {place}title=plainhook::{message.translate(_MESSAGE_ESCAPES)}\n"

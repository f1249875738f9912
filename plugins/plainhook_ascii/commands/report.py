"""Findings as text, JSON or GitHub annotations."""

import json
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from itertools import groupby
from pathlib import Path

import attrs

from plainhook.files import repository_top
from plainhook_ascii.commands.selection import Skip
from plainhook_ascii.commands.source import Occurrence
from plainhook_ascii.output.char_names import name, quote

_MESSAGE_ESCAPES = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_PROPERTY_ESCAPES = _MESSAGE_ESCAPES | str.maketrans({":": "%3A", ",": "%2C"})


@attrs.frozen
class Report:
    """What `check` found."""

    findings: Mapping[Path, Sequence[Occurrence]]
    skips: Sequence[Skip]
    unsafe_fails: bool

    def fails(self, finding: Occurrence) -> bool:
        """Whether a finding makes the check fail."""
        return not finding.reason and (self.unsafe_fails or not finding.unsafe)


def relative(path: Path, base: Path | None = None) -> str:
    """From the working directory, unless the two have only the file system's root in common."""
    base = base or Path.cwd()
    near = path.parts[:2] == base.parts[:2]
    return (Path(os.path.relpath(path, base)) if near else path).as_posix()


def shown(path: Path) -> str:
    """A name that stays on one line and sends a terminal no commands."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in relative(path))


def as_text(report: Report) -> Iterator[str]:
    staying = []
    for path, found in report.findings.items():
        file = shown(path)
        yield from (f"{file}:{f.line}:{f.column}: {text}" for f, text in _to_replace(found))
        staying += [f"  {file}:{f.line}:{f.column}: {text}" for f, text in _to_keep(found)]
    if staying:
        yield "Must stay:"
        yield from staying


def as_json(report: Report) -> Iterator[str]:
    fixable, kept = [], []
    for path, found in report.findings.items():
        file = relative(path)
        for line, column, old, new, reason, unsafe in found:
            place = {"path": file, "line": line, "column": column}
            entry = {**place, "character": old, "name": name(old), "replacement": new}
            if reason:
                kept.append({**entry, "reason": reason})
            else:
                fixable.append({**entry, "applicability": "unsafe" if unsafe else "safe"})
    skipped = [{"path": relative(skip.path), "reason": skip.reason} for skip in report.skips]
    yield json.dumps({"findings": fixable, "kept": kept, "skipped": skipped})


def as_github(report: Report) -> Iterator[str]:
    for path, found in report.findings.items():
        for finding, text in (*_to_replace(found), *_to_keep(found)):
            level = "error" if report.fails(finding) else "notice" if finding.reason else "warning"
            yield _annotation(level, path, f",line={finding.line},col={finding.column}", text)
    for skip in report.skips:
        yield _annotation("error" if skip.failed else "warning", skip.path, "", skip.reason)


FORMATS: dict[str, Callable[[Report], Iterator[str]]] = {
    "text": as_text,
    "json": as_json,
    "github": as_github,
}


def _annotation(level: str, path: Path, place: str, message: str) -> str:
    file = _from_repository_top(path).translate(_PROPERTY_ESCAPES)
    return f"::{level} file={file}{place},title=plainhook::{message.translate(_MESSAGE_ESCAPES)}"


@cache
def _from_repository_top(path: Path) -> str:
    """GitHub finds a file from there, wherever the step runs."""
    return relative(path, repository_top(path.parent))


def _to_replace(found: Sequence[Occurrence]) -> Iterator[tuple[Occurrence, str]]:
    """A run of one character, such as a rule, is told once."""
    numbered = enumerate(finding for finding in found if not finding.reason)
    for _, group in groupby(numbered, lambda n: (n[1].line, n[1].column - n[0], n[1][2:])):
        (_, first), *rest = group
        times = f" ({len(rest) + 1} in a row)" if rest else ""
        mark = " (unsafe)" if first.unsafe else ""
        yield first, f"{name(first.old)} -> {quote(first.new)}{times}{mark}"


def _to_keep(found: Sequence[Occurrence]) -> Iterator[tuple[Occurrence, str]]:
    """Nothing is to be done about these, so each character and reason is told once a file."""
    groups: dict[tuple[str, str], list[Occurrence]] = {}
    for finding in found:
        if finding.reason:
            groups.setdefault((finding.old, finding.reason), []).append(finding)
    for first, *rest in groups.values():
        more = f" (and {len(rest)} more)" if rest else ""
        yield first, f"{name(first.old)} stays: {first.reason}{more}"

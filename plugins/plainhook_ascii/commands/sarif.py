"""Findings as a SARIF 2.1.0 log, which code scanning services read."""

import json
import os
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path
from typing import Any
from urllib.parse import quote

from plainhook_ascii.commands.report import Report, described, from_repository_top, json_list, shown
from plainhook_ascii.commands.selection import Target

_SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json"
_RULES = {
    "safe": ("replaceable", "`plainhook fix` can replace this character with ASCII."),
    "unsafe": ("replaceable-unsafe", "`plainhook fix --unsafe-fixes` can replace this character."),
    "escape": ("escapable", "`plainhook fix` can write this character as an escape."),
    "refused": ("non-ascii", "The text must be ASCII, and this needs rewording by hand."),
}


def as_sarif(report: Report) -> Iterator[str]:
    """One run. What must stay is left out, since each result becomes an alert to act on."""
    rules = [{"id": rule, "shortDescription": {"text": text}} for rule, text in _RULES.values()]
    notifications = [
        {
            "level": "error" if skip.exit_status else "warning",
            "message": _message(skip.target, skip.reason),
            "locations": [_location(skip.target)],
        }
        for skip in report.skips
        if skip.exit_status != 1
    ]
    succeeded = all(skip.exit_status != 2 for skip in report.skips)
    run = {
        "tool": {
            "driver": {
                "name": "plainhook",
                "version": metadata.version("plainhook"),
                "rules": rules,
            }
        },
        "columnKind": "unicodeCodePoints",
        "invocations": [
            {"executionSuccessful": succeeded, "toolExecutionNotifications": notifications}
        ],
        "results": [],
    }
    log = json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]})
    head, _, tail = log.rpartition("[]")  # The results, which may be millions, are streamed.
    yield head
    yield from json_list(_results(report))
    yield tail + "\n"


def _results(report: Report) -> Iterator[dict[str, Any]]:
    for target, findings in report.findings.items():
        location = _location(target)
        for (line, column, length, verdict), text in described(findings):
            if verdict.status in _RULES:
                end = column + length * len(verdict.old)
                region = {"startLine": line, "startColumn": column, "endColumn": end}
                yield {
                    "ruleId": _RULES[verdict.status][0],
                    "level": "error" if report.fails(findings, verdict) else "warning",
                    "message": _message(target, text),
                    "locations": [_within(location, region)],
                }
    for skip in report.skips:
        if skip.exit_status == 1:
            yield {
                "ruleId": _RULES["refused"][0],
                "level": "error",
                "message": _message(skip.target, skip.reason),
                "locations": [_within(_location(skip.target), {"startLine": 1})],
            }


def _message(target: Target, text: str) -> dict[str, str]:
    return {"text": f"{shown(target)}: {text}" if target.commit else text}


def _location(target: Target) -> dict[str, Any]:
    if target.commit:
        return {"logicalLocations": [{"name": target.commit, "kind": "commit"}]}
    name = from_repository_top(target.path)
    uri = target.path.as_uri() if Path(name).is_absolute() else quote(os.fsencode(name))
    return {"physicalLocation": {"artifactLocation": {"uri": uri}}}


def _within(location: dict[str, Any], region: dict[str, int]) -> dict[str, Any]:
    """A file's location, narrowed to a region. A commit's stays as it is."""
    physical = location.get("physicalLocation")
    return {"physicalLocation": {**physical, "region": region}} if physical else location

"""Splits what a compiler, linter or test runner printed into its separate messages."""

import re
from collections.abc import Iterator

import attrs

# What belongs to the message above it. Everything that is indented does too.
_CONTINUATION = re.compile(
    r"""\s | $
      | \d+\s*[|+~-](?:\s|$) | \d+\ \  | \.\.\.$     # quoted source, as in "12 |     let x = 1;"
      | (?:help|note|info):                          # rustc, ruff
      | [E>]\s | \S+:\d+:\ \w*(?:Error|Exception|Failed)$     # the body and end of pytest's failure
      | \S+:\d+(?::\d+)?:\ note:                     # gcc, mypy
    """,
    re.VERBOSE,
)
# As in a.go:3:1, a.ts(3,1), "a.py", line 3 and test_a.py::test_b.
_PLACE = re.compile(r"""(?P<suffix>\.[A-Za-z]\w*)(?:(?::|\(|", line )(?P<line>\d{1,9})|::)""")
_ERROR_WORD = re.compile(r"(?i:\b(?:errors?|fail(?:ed|ure)?|fatal|panic(?:ked)?)\b)|\wError\b")
_HARMLESS_START = re.compile(r"(?:ok|PASS(?:ED)?|\?)\s|\S+ PASSED\b")
_WARNING = re.compile(r"(?:\S+ )?warning\b", re.IGNORECASE)
# ESLint prints a path, and under it a line such as "  3:1  error  ..." for each problem.
_UNDER_A_PATH = re.compile(r"\s+(?P<line>\d{1,9}):\d+\s+(?P<level>error|warning)\s")
_INDENTED_STARTS = ("  \N{BLACK CIRCLE} ", " FAIL ")
_MAX_SCANNED_COLUMNS = 1000


@attrs.frozen
class Location:
    """A file, and perhaps a line, that a message names, as in `src/a.go:3:1`."""

    prefix: str
    """The text up to the end of a path. Where the path starts is unknown, as it may have spaces."""
    line: int | None


@attrs.frozen
class Diagnostic:
    """One message with the lines that belong to it."""

    lines: list[str]
    places: list[Location]
    is_error: bool
    is_warning: bool


def split(lines: list[str]) -> Iterator[Diagnostic]:
    """Group a program's output lines into messages, and tell errors from warnings."""
    for group in _groups(lines):
        rows = [_UNDER_A_PATH.match(line) for line in group[1:]]
        if rows and rows[0]:
            path = group[0]
            for row in filter(None, rows):
                is_error = row["level"] == "error"
                place = Location(path, int(row["line"]))
                yield Diagnostic([path, row.string], [place], is_error, not is_error)
            continue
        places = [place for line in group for place in _places(line[:_MAX_SCANNED_COLUMNS])]
        first = group[0][:_MAX_SCANNED_COLUMNS]
        is_warning = bool(_WARNING.match(first))
        is_problem = bool(places or _ERROR_WORD.search(first)) and not _HARMLESS_START.match(first)
        yield Diagnostic(group, places, is_problem and not is_warning, is_warning)


def _groups(lines: list[str]) -> Iterator[list[str]]:
    group: list[str] = []
    for line in lines:
        ends_traceback = bool(group) and group[0].startswith("Traceback") and group[-1][:1] == " "
        # Jest and Vitest indent everything, so there a blank line and a mark start a message.
        starts_indented = bool(group) and not group[-1] and line.startswith(_INDENTED_STARTS)
        if group and (starts_indented or not (ends_traceback or _CONTINUATION.match(line))):
            yield group
            group = []
        group.append(line)
    if group:
        yield group


def _places(line: str) -> Iterator[Location]:
    for found in _PLACE.finditer(line):
        number = int(found["line"]) if found["line"] else None
        yield Location(line[: found.end("suffix")], number)

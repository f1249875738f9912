"""Chooses what the model reads of a failed gate's output: first, the errors that it just caused."""

import logging
import os
import re
from collections import defaultdict
from functools import cache
from pathlib import Path, PurePosixPath

from plainhook import Context
from plainhook_suite._shared.queries import git_output
from plainhook_suite._shared.redaction import redact
from plainhook_suite.guard import diagnostics
from plainhook_suite.guard.diagnostics import Diagnostic, Location
from plainhook_suite.truncator.archive import Archive

log = logging.getLogger("plainhook.guard")

OUTPUT_FOLDER = "output"
_MAX_LINES, _MAX_CHARACTERS = 40, 4000
_MAX_LINES_EACH, _MAX_COLUMNS = 16, 500
_LAST_LINES = 3
_MAX_DIFFED_FILES = 20
_ANSI_ESCAPE = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]")
_HUNK = re.compile(r"^@@ -\S+ \+(?P<start>\d+)(?:,(?P<count>\d+))? @@", re.MULTILINE)
_HEADINGS = ("[in the files just changed]", "[other errors]")


def excerpt_of(output: str, files: list[str], context: Context) -> str:
    """The part of `output` that fits a report, with the path of the whole if that is more."""
    text = redact(_ANSI_ESCAPE.sub("", output)).rstrip()
    lines = text.splitlines()
    found = list(diagnostics.split(lines))
    own, others = _ChangedFiles(context.root, files).partition(found)
    first_error = next((each for each in found if each.is_error and each.places), None)
    is_in_order = not own or first_error is None or first_error is own[0]
    if is_in_order and len(lines) <= _MAX_LINES and len(text) <= _MAX_CHARACTERS:
        return "\n".join(lines)
    if own or others:
        shown = _errors_first(own, others, lines)
    else:
        tail = "\n".join(lines[-_MAX_LINES:])[-_MAX_CHARACTERS:]
        shown = ["[earlier output is cut]", tail]
    return "\n".join([*shown, *_link(text, context)])


class _ChangedFiles:
    def __init__(self, root: Path, files: list[str]) -> None:
        self._root = root
        self._by_name: dict[str, list[str]] = defaultdict(list)
        for file in filter(None, files):
            self._by_name[PurePosixPath(file).name].append(file)
        self._changed_lines: dict[str, list[range]] = {}
        self._file_at = cache(self._find)

    def partition(self, found: list[Diagnostic]) -> tuple[list[Diagnostic], list[Diagnostic]]:
        """The messages about these files, those on changed lines first, and the other errors."""
        own, others = [], []
        for each in found:
            is_own = any(self._file_at(place.prefix) for place in each.places)
            if is_own and (each.is_error or each.is_warning):
                own.append(each)
            elif each.is_error:
                others.append(each)
        own.sort(key=lambda each: (each.is_warning, not any(map(self._is_new, each.places))))
        others.sort(key=lambda each: not each.places)
        if any(each.places for each in others):  # Warnings must not crowd out a real error.
            own = [each for each in own if each.is_error]
        return own, others

    def _is_new(self, place: Location) -> bool:
        if not (file := self._file_at(place.prefix)):
            return False
        if file not in self._changed_lines and len(self._changed_lines) < _MAX_DIFFED_FILES:
            self._changed_lines[file] = _changed_lines(self._root, file)
        hunks = self._changed_lines.get(file)
        return not hunks or any(place.line in hunk for hunk in hunks)

    def _find(self, prefix: str) -> str:
        """The changed file whose path ends `prefix`, or else nothing."""
        prefix = prefix.replace("\\", "/")
        last_word = re.split(r"""[\s"'(\[]""", prefix)[-1]
        for name in (prefix.rpartition("/")[2].strip(), last_word.rpartition("/")[2]):
            for file in self._by_name.get(name, ()):
                if re.search(rf"""(?:^|[\s"'(\[])(?:\./)?{re.escape(file)}$""", prefix):
                    return file
                if prefix.endswith((self._root / file).as_posix()):
                    return file
                # Relative to a package: `go test` prints "a_test.go" for "store/a_test.go".
                is_ending = file.endswith("/" + last_word.removeprefix("./"))
                if is_ending and not os.path.lexists(self._root / last_word):
                    return file
        return ""


def _changed_lines(root: Path, file: str) -> list[range]:
    """Where a file differs from the last commit. Empty if git cannot tell, as for a new file."""
    diff = git_output(["--literal-pathspecs", "diff-index", "-U0", "HEAD", "--", file], root) or ""
    hunks = [(int(hunk["start"]), int(hunk["count"] or 1)) for hunk in _HUNK.finditer(diff)]
    return [range(start, start + max(count, 1)) for start, count in hunks]


def _errors_first(own: list[Diagnostic], others: list[Diagnostic], lines: list[str]) -> list[str]:
    """As many messages as fit, and then the output's last lines, which tend to sum it up."""
    ending = [line[:_MAX_COLUMNS] for line in lines[-_LAST_LINES:] if line.strip()]
    shown: list[str] = []
    left_out = 0
    for heading, group in zip(_HEADINGS, (own, others), strict=True):
        # Where the model's own errors would not all fit, each gets only its message and place.
        brief = group is own and sum(len(_shortened(each)) for each in own) > _MAX_LINES - 5
        for number, each in enumerate(group):
            more = _shortened(each, brief=brief and number > 0)
            if number == 0 and own:
                more = [heading, *more]
            if left_out or (shown and not _fits([*shown, *more, *ending])):
                left_out += len(group) - number
                break
            shown += more
    if left_out:
        shown.append(f"[and {left_out:,} more]")
    if ending := [line for line in ending if line not in shown]:
        shown += ["[the output ends]", *ending]
    return shown


def _shortened(diagnostic: Diagnostic, *, brief: bool = False) -> list[str]:
    lines = [line[:_MAX_COLUMNS] for line in diagnostic.lines if line.strip()]
    if brief:
        return lines[:2]
    is_wide = sum(map(len, lines)) > _MAX_CHARACTERS // 2
    each_end = 2 if is_wide else _MAX_LINES_EACH // 2
    if len(lines) <= 2 * each_end + 1:
        return lines
    return [*lines[:each_end], "...", *lines[-each_end:]]


def _fits(lines: list[str]) -> bool:
    return len(lines) <= _MAX_LINES and len("\n".join(lines)) <= _MAX_CHARACTERS


def _link(text: str, context: Context) -> list[str]:
    try:
        folder = context.store.folder / OUTPUT_FOLDER
        folder.mkdir(exist_ok=True)
        return [f"[the whole output is in {Archive(folder).save(text)}]"]
    except OSError as error:
        log.warning("a gate's whole output could not be saved: %s", error)
        return []

"""Writes a file's fixes to the working tree or to git's index."""

import os
from itertools import zip_longest

import attrs

from plainhook import files
from plainhook.files import FileChangedError, deferred_signals, replace_file
from plainhook_ascii.commands.selection import FileSelection
from plainhook_ascii.commands.source import Source, lines

_MAX_RETRIES = 3


def write_fixes(selection: FileSelection, source: Source, *, unsafe: bool) -> tuple[Source, int]:
    """Fix a file, and return what `Source.fixed` does.

    If another program, such as a second `fix`, changes the file meanwhile, start again from there.
    """
    for _ in range(_MAX_RETRIES):
        try:
            return _attempt(selection, source, unsafe)
        except FileChangedError:
            source = selection.load(source.path)
    return _attempt(selection, source, unsafe)


def _attempt(selection: FileSelection, source: Source, unsafe: bool) -> tuple[Source, int]:
    fixed, count = source.fixed(unsafe=unsafe)
    if count and selection.staged:
        with deferred_signals():
            _fix_same_lines_of_working_file(source, fixed, unsafe)
            # pre-commit holds unstaged work as a patch against the index, which a change strands.
            if not os.environ.get("PRE_COMMIT"):
                selection.stage(fixed)
    elif count:
        replace_file(source.path, source.text.encode(), fixed.text.encode())
    return fixed, count


def _fix_same_lines_of_working_file(staged: Source, fixed: Source, unsafe: bool) -> None:
    """Unstaged work is not touched."""
    if not staged.path.is_file() or staged.path.is_symlink():
        return
    data = files.read_bytes(staged.path)
    working = attrs.evolve(staged, text=files.decode_text(data))
    changed = {old for old, new in zip_longest(lines(staged.text), lines(fixed.text)) if old != new}
    rows = {row for row, line in enumerate(lines(working.text)) if line in changed}
    working, count = working.fixed(unsafe=unsafe, only=rows)
    if count:
        replace_file(staged.path, data, working.text.encode())

"""The files below a directory that gitignore leaves in."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from plainhook.files import DRAFT_PREFIX
from plainhook_ascii.commands import git

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

_Rules = list[tuple[Path, "GitIgnoreSpec"]]
_HISTORIES = {".git", ".hg", ".svn", ".jj"}


def files_below(directory: Path) -> list[Path]:
    """Regular files only: a link may lead out of the tree, and a submodule is another project."""
    if (names := git.listed_files(directory)) is not None:
        files = [directory / name for name in sorted(set(names))]
    else:
        files = list(_walk(directory, _rules_above(directory)))
    files = [file for file in files if not file.name.startswith(DRAFT_PREFIX)]  # Another `fix`'s.
    return [file for file in files if not file.is_symlink() and file.is_file()]


def _walk(directory: Path, inherited: _Rules) -> Iterator[Path]:
    rules = [*inherited, *_rules_of(directory)]
    for entry in sorted(os.scandir(directory), key=lambda entry: entry.name):
        path, is_directory = directory / entry.name, entry.is_dir(follow_symlinks=False)
        if entry.name not in _HISTORIES and not _ignored(path, is_directory, rules):
            yield from _walk(path, rules) if is_directory else [path]


def _ignored(path: Path, is_directory: bool, rules: _Rules) -> bool:
    for base, spec in reversed(rules):  # The nearest file that has an opinion decides.
        name = path.relative_to(base).as_posix() + "/" * is_directory
        if (verdict := spec.check_file(name).include) is not None:
            return verdict
    return False


def _rules_above(directory: Path) -> _Rules:
    """The home directory's are left out: they are for dotfiles, and often ignore everything."""
    parent = directory.parent
    if parent in (directory, Path.home()) or (directory / ".git").exists():
        return []
    return [*_rules_above(parent), *_rules_of(parent)]


def _rules_of(directory: Path) -> _Rules:
    if not (file := directory / ".gitignore").is_file():
        return []
    from pathspec import GitIgnoreSpec

    spec = GitIgnoreSpec.from_lines([])
    for line in file.read_text("utf-8-sig", errors="surrogateescape").splitlines():
        with suppress(ValueError):  # Git passes over a malformed line too.
            spec += GitIgnoreSpec.from_lines([line])
    return [(directory, spec)]

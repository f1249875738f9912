"""Finds the top of a repository, and lists the files below a directory as git would."""

import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import attrs

from plainhook.errors import PlainhookError
from plainhook.files.disk import DRAFT_PREFIX

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

_MAX_IGNORE_FILE_BYTES = 2**20
_MAX_GIT_SECONDS = 30
_HISTORY_FOLDERS = {".git", ".hg", ".jj", ".svn"}
_GIT_IGNORE_FILES = (".git/info/exclude", ".gitignore")
_GIT_LOCATORS = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")

_Rules = list[tuple[str, "GitIgnoreSpec"]]
"""Each ignore file's patterns, weakest first, with the path prefix that they are relative to."""


def repository_top(directory: Path) -> Path | None:
    """The nearest of an absolute `directory` and its parents that holds `.git`, if any does."""
    folder = os.fspath(directory)  # A walk asks for each directory, and pathlib is slow.
    while not is_repository(folder):
        if folder == (parent := os.path.dirname(folder)):  # noqa: PTH120
            return None
        folder = parent
    return Path(folder)


def is_repository(folder: Path | str) -> bool:
    """Whether a folder is the top of a repository, a worktree or a submodule."""
    return os.path.exists(f"{folder}{os.sep}.git")  # noqa: PTH110 - it never raises


def git_environment() -> dict[str, str]:
    """An environment in which git finds its repository from the directory that it runs in.

    Inside a git hook, variables such as `GIT_DIR` would point git at the hook's repository.
    """
    return {key: value for key, value in os.environ.items() if key not in _GIT_LOCATORS}


def walk_files(
    directory: Path,
    *,
    gitignore: bool = True,
    ignore_files: tuple[str, ...] = (),
    submodules: bool = True,
    skip: Callable[[os.DirEntry[str]], bool] | None = None,
    on_error: Callable[[OSError], object] | None = None,
) -> Iterator[os.DirEntry[str]]:
    """Yield the regular files below an absolute `directory`, depth first and sorted by name.

    Symbolic links, folders such as `.git`, and drafts are always left out. So is what git ignores,
    unless `gitignore` is false; that works outside a repository and without git too. `directory`
    itself is walked even if it is ignored.

    - `ignore_files` names more files in gitignore's format, such as `.ignore`.
    - `submodules` says whether to enter a repository that lies inside another.
    - `skip` is asked about each file and folder, and true leaves it out.
    - `on_error` hears of a folder that cannot be read. Without it the `OSError` is raised.

    Raises `PlainhookError` for an ignore file over 1 MiB.
    """
    return _Walk(gitignore, ignore_files, submodules, skip, on_error).start(directory)


@attrs.frozen
class _Walk:
    gitignore: bool
    ignore_files: tuple[str, ...]
    submodules: bool
    skip: Callable[[os.DirEntry[str]], bool] | None
    on_error: Callable[[OSError], object] | None
    in_repository: bool = False
    ignored_by_git: frozenset[str] | None = None
    """Git's own answer, which knows the tracked files and the user's global patterns too."""

    def start(self, directory: Path) -> Iterator[os.DirEntry[str]]:
        """Walk the directory that was asked for, or a repository that was found below it."""
        in_repository = repository_top(directory) is not None
        ignored = _ask_git(directory) if in_repository and self.gitignore else None
        walk = attrs.evolve(self, in_repository=in_repository, ignored_by_git=ignored)
        return walk._below(os.fspath(directory), walk._rules_above(directory))

    def _below(self, folder: str, inherited: _Rules) -> Iterator[os.DirEntry[str]]:
        try:
            entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
            rules = inherited + self._rules_in(folder)
        except OSError as error:
            if not self.on_error:
                raise
            self.on_error(error)
            return
        for entry in entries:
            is_folder = entry.is_dir(follow_symlinks=False)
            if self._leaves_out(entry, is_folder, rules):
                continue
            if entry.is_file(follow_symlinks=False):
                yield entry
            elif is_folder and not is_repository(entry.path):
                yield from self._below(entry.path, rules)
            elif is_folder and (self.submodules or not self.in_repository):
                yield from self.start(Path(entry))

    def _leaves_out(self, entry: os.DirEntry[str], is_folder: bool, rules: _Rules) -> bool:
        return (
            entry.name in _HISTORY_FOLDERS
            or entry.name.startswith(DRAFT_PREFIX)
            or entry.path in (self.ignored_by_git or ())
            or _matches(entry.path + os.sep if is_folder else entry.path, rules)
            or bool(self.skip and self.skip(entry))
        )

    def _rules_above(self, directory: Path) -> _Rules:
        """The rules up to the repository's top or the home directory, whose are for dotfiles.

        A file that ignores `directory` itself, such as one with `*`, is not meant for its content.
        """
        rules: _Rules = []
        for child, parent in zip((directory, *directory.parents), directory.parents, strict=False):
            if is_repository(child) or os.fspath(parent) == os.path.expanduser("~"):  # noqa: PTH111
                break
            rules = self._rules_in(os.fspath(parent)) + rules
        return [rule for rule in rules if not _matches(f"{directory}{os.sep}", [rule])]

    def _rules_in(self, folder: str) -> _Rules:
        reads_gitignore = self.gitignore and self.ignored_by_git is None
        names = (*_GIT_IGNORE_FILES, *self.ignore_files) if reads_gitignore else self.ignore_files
        prefix = folder.rstrip(os.sep) + os.sep
        files = filter(os.path.isfile, (prefix + name for name in names))
        return [(prefix, _read_patterns(Path(file))) for file in files]


def _ask_git(directory: Path) -> frozenset[str] | None:
    """The ignored files and folders. None if git cannot say, or ignores the whole directory."""
    import shutil
    import subprocess

    if not (git := shutil.which("git")):
        return None
    # `core.fsmonitor` would let the repository's own config name a program to run.
    command = [git, "-C", os.fspath(directory), "-c", "core.fsmonitor=false"]
    command += ["ls-files", "-zoi", "--exclude-standard", "--directory"]
    try:
        done = subprocess.run(
            command, capture_output=True, env=git_environment(), timeout=_MAX_GIT_SECONDS
        )
    except subprocess.TimeoutExpired:
        return None
    names = os.fsdecode(done.stdout).split("\0")[:-1]
    if done.returncode or "./" in names:
        return None
    return frozenset(os.fspath(directory / name) for name in names)


def _read_patterns(file: Path) -> "GitIgnoreSpec":
    from pathspec import GitIgnoreSpec

    if file.stat().st_size > _MAX_IGNORE_FILE_BYTES:
        raise PlainhookError(f"{file} is larger than 1 MiB")
    patterns: list[Any] = []
    for line in file.read_text("utf-8-sig", "surrogateescape").splitlines():
        with suppress(ValueError):  # Git passes over a malformed line too.
            patterns.extend(GitIgnoreSpec.from_lines([line]).patterns)
    return GitIgnoreSpec(patterns)


def _matches(path: str, rules: _Rules) -> bool:
    for prefix, patterns in reversed(rules):  # The nearest file that has an opinion decides.
        verdict = patterns.check_file(path.removeprefix(prefix)).include
        if verdict is not None:
            return verdict
    return False

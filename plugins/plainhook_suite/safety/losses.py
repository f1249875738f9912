"""Whether each kind of command would lose work. Any function may raise `UnknownState`."""

import glob
import os
from collections.abc import Iterable, Sequence
from itertools import takewhile
from pathlib import Path

from plainhook_suite.safety.git_calls import Arguments
from plainhook_suite.safety.repository import GitRepository, UnknownState


def by_restoring(repository: GitRepository, pathspecs: Sequence[str], *, staged: bool) -> bool:
    """Whether restoring loses changes to a file that is not named: `restore .`, not `restore a`."""
    changed = repository.changed(pathspecs, staged=staged) if pathspecs else set()
    return bool(changed - _named(repository, pathspecs))


def by_checking_out(repository: GitRepository, arguments: Arguments) -> bool:
    """Whether `git checkout` overwrites work, as `checkout .` or `checkout -f main` may."""
    operands, paths = arguments.operands, arguments.paths
    if arguments.has("pathspec-from-file"):
        raise UnknownState
    has_source = len(operands) > len(paths) and bool(paths or repository.has_commit(operands[0]))
    if pathspecs := operands[1:] if has_source else operands:
        unnamed = repository.untracked(pathspecs) - _named(repository, pathspecs)
        overwrites = has_source and bool(unnamed) and repository.is_in_the_way(operands[0])
        return overwrites or by_restoring(repository, pathspecs, staged=has_source)
    return arguments.has("force") and by_forcing(repository, operands)


def by_forcing(repository: GitRepository, operands: Sequence[str]) -> bool:
    """Whether forcing the working tree to the last operand, or to HEAD, overwrites work."""
    return bool(repository.changed()) or repository.is_in_the_way(_target(operands))


def by_resetting(repository: GitRepository, operands: Sequence[str]) -> bool:
    """Whether `git reset --hard` loses uncommitted work or commits."""
    return by_forcing(repository, operands) or by_moving(repository, repository.branch, operands)


def by_moving(repository: GitRepository, branch: str, start: Sequence[str]) -> bool:
    """Whether moving a branch to `start` leaves commits that nothing else reaches."""
    return repository.would_orphan([branch], [_target(start)])


def by_rebasing(repository: GitRepository, onto: str, operands: Sequence[str]) -> bool:
    """Whether `git rebase --onto` drops commits that only this branch holds."""
    branch = _target(operands) if operands[1:] else repository.branch
    shared = repository.merge_base(operands[0], branch or "HEAD")
    return repository.would_drop([shared], [branch], [_target([onto])])


def by_reversing(repository: GitRepository, diff: Arguments, in_index: bool) -> bool:
    """Whether `git diff | git apply -R` loses work. A diff of two commits holds none."""
    commits = [*takewhile(repository.has_commit, diff.operands)]
    pathspecs = diff.operands[len(commits) :] or (":/",)
    return len(commits) < 2 and by_restoring(repository, pathspecs, staged=in_index)


def by_cleaning(repository: GitRepository, arguments: Arguments) -> bool:
    """Whether `git clean` deletes an untracked file that the command does not name."""
    pathspecs = arguments.operands
    lost = repository.untracked(pathspecs, ignored=arguments.has("x", "X"))
    if not (pathspecs or arguments.has("d")):
        lost = {path for path in lost if not path.is_dir()}
    return bool(lost - _named(repository, pathspecs))


def by_removing_worktree(repository: GitRepository) -> bool:
    """Whether a worktree has uncommitted work, or commits that only its detached HEAD holds."""
    is_detached = not repository.branch
    orphaned = is_detached and repository.would_orphan([""])
    return bool(repository.changed() or repository.untracked([":/"]) or orphaned)


def by_leaving_worktree(repository: GitRepository) -> bool:
    """Whether removing a worktree together with its branch loses work."""
    return by_removing_worktree(repository) or repository.would_orphan([repository.branch])


def by_removing(folder: Path, operand: str, *, recursive: bool) -> bool:
    """Whether `rm` of a folder or glob loses work. A folder with no tracked file is scratch."""
    paths = [path for path in expanded(folder, operand) if not path.is_symlink()]
    if recursive and any(map(_holds_work, filter(Path.is_dir, paths))):
        return True
    return glob.has_magic(operand) and by_deleting_files([path for path in paths if path.is_file()])


def by_deleting_files(files: Sequence[Path]) -> bool:
    """Whether any of these files has unstaged changes. Untracked ones are taken for scratch."""
    changed = GitRepository(files[0].parent).changed(staged=False) if files else set()
    return bool(changed) and any(file.resolve() in changed for file in files)


def _holds_work(folder: Path) -> bool:
    repository = GitRepository(folder)
    changed = repository.changed(["."], staged=False)
    return bool(changed or (repository.tracks_any() and repository.untracked(["."])))


def expanded(folder: Path, operand: str) -> list[Path]:
    """The existing paths that a shell word, such as `~/a` or `*.py`, stands for."""
    pattern = os.path.expanduser(operand)  # noqa: PTH111 (it never raises)
    found = glob.glob(pattern, root_dir=folder)  # noqa: PTH207 (it may be absolute)
    return [Path(os.path.normpath(folder / each)) for each in found]


def _named(repository: GitRepository, operands: Iterable[str]) -> set[Path]:
    paths = (repository.folder / operand for operand in operands)
    return {path.parent.resolve() / path.name for path in paths if not path.is_dir()}


def _target(operands: Sequence[str]) -> str:
    if operands and operands[-1].startswith("-"):
        raise UnknownState
    return operands[-1] if operands else "HEAD"

"""Asks git what a command would lose. Nothing here changes a repository."""

import os
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path

from plainhook_suite._shared.queries import git_output


class UnknownState(Exception):
    """There is no repository, or git gave no answer."""


class GitRepository:
    """The repository that holds the folder in which a command runs."""

    def __init__(self, folder: Path, done: frozenset[str] = frozenset()) -> None:
        """`done` has the steps that will have been taken by then. See `CommandPlace.done`."""
        self.folder, self._done = folder, done

    @cached_property
    def top(self) -> Path:
        """The top folder of the working tree."""
        return Path(self._git("rev-parse", "--show-toplevel").removesuffix("\n"))

    @cached_property
    def branch(self) -> str:
        """The current branch, or "" if HEAD is detached."""
        if "switched" in self._done:
            raise UnknownState
        return self._git("branch", "--show-current").strip()

    def has_commit(self, name: str) -> bool:
        """Whether a name, such as a branch or a hash, leads to a commit."""
        return bool(self._git("rev-parse", "-q", "--verify", f"{name}^{{commit}}", may_fail=True))

    def merge_base(self, one: str, other: str) -> str:
        """The latest commit that two commits share."""
        return self._git("merge-base", "--end-of-options", one, other).strip()

    def changed(self, pathspecs: Sequence[str] = (), *, staged: bool = True) -> set[Path]:
        """The tracked files that hold uncommitted work. A deletion is none."""
        status = ("status", "--porcelain", "-z", "--no-renames", "--untracked-files=no")
        entries = [] if "stashed" in self._done else self._list(*status, "--", *pathspecs)
        names = [e[3:] for e in entries if e[1] in "MTAU" or (staged and e[0] in "MTAU")]
        # Git does not look at a file that is marked as unchanged.
        marked = self._list("ls-files", "-v", "-z", "--full-name", "--", *(pathspecs or [":/"]))
        return {self.top / name for name in (*names, *(e[2:] for e in marked if e[0].islower()))}

    def untracked(self, pathspecs: Sequence[str] = (), *, ignored: bool = False) -> set[Path]:
        """The untracked files, and the folders that hold no tracked file."""
        options = ["--directory", "--no-empty-directory"]
        if not ignored:
            options.append("--exclude-standard")
        names = self._list("ls-files", "-z", "--full-name", "--others", *options, "--", *pathspecs)
        return {self.top / name for name in names}

    def tracks_any(self) -> bool:
        """Whether the folder holds a tracked file."""
        return bool(self._list("ls-files", "-z"))

    def is_in_the_way(self, commit: str) -> bool:
        """Whether checking out a commit by force would overwrite an untracked file."""
        if "switched" in self._done:
            raise UnknownState
        added = ("diff-tree", "-r", "-z", "--name-only", "--diff-filter=A", "HEAD", commit, "--")
        return any(os.path.lexists(self.top / name) for name in self._list(*added))

    def would_orphan(self, branches: Sequence[str], kept: Iterable[str] = ()) -> bool:
        """Whether branches hold commits that neither another ref nor one of `kept` reaches.

        An empty name stands for a detached HEAD. A branch that does not exist holds nothing.
        """
        tips = [f"refs/heads/{name}" if name else "HEAD" for name in branches]
        return self.would_drop(tips, branches, kept)

    def would_drop(self, tips: Sequence[str], branches: Sequence[str], kept: Iterable[str]) -> bool:
        """Whether `tips` reach commits that only `branches` hold, and none of `kept`."""
        others = [*(f"--exclude={name}" for name in branches), "--branches", "--tags", "--remotes"]
        if "backed up" in self._done and "switched" not in self._done:
            kept = [*kept, "HEAD"]
        existing = [*filter(self.has_commit, tips)]
        query = ("rev-list", "-1", *existing, "--not", *kept, *others, "--")
        return bool(existing and self._git(*query))

    def is_only_here(self) -> bool:
        """Whether there is a stash, uncommitted work, or a commit that no remote has."""
        local = ("HEAD", "--branches", "--glob=refs/stash*")
        return bool(self._git("rev-list", "-1", *local, "--not", "--remotes") or self.changed())

    def _list(self, *arguments: str) -> list[str]:
        return self._git(*arguments).split("\0")[:-1]

    def _git(self, *arguments: str, may_fail: bool = False) -> str:
        statuses = (0, 1) if may_fail else (0,)
        answer = git_output(["--no-optional-locks", *arguments], self.folder, statuses)
        if answer is None:
            raise UnknownState
        return answer

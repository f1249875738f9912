"""Asks git what has changed since a commit, and what is older than a turn."""

import subprocess
from itertools import islice
from pathlib import Path

from plainhook import PlainhookError
from plainhook.files import git_environment, repository_top, walk_files

_GIT_SECONDS = 10
_MAX_FILES = 20_000


def head_commit(root: Path) -> str:
    """The id of the commit that is checked out. Empty if there is none, or no repository."""
    if not repository_top(root):
        return ""
    return _git(root, "rev-parse", "--verify", "--quiet", "HEAD").strip()


def files_unlike(root: Path, commit: str) -> list[str]:
    """The files under `root` that git does not ignore and that `commit` does not hold as they are.

    With no commit that is every file. Raises `PlainhookError` if there are too many to read.
    """
    if commit:
        changed = _git(
            root, "diff", "--name-only", "--no-renames", "--relative", "-z", commit, "--"
        )
        untracked = _git(root, "ls-files", "--others", "--exclude-standard", "-z")
        found = iter((changed + untracked).split("\0")[:-1])
    else:
        found = (Path(entry.path).relative_to(root).as_posix() for entry in walk_files(root))
    names = list(islice(found, _MAX_FILES + 1))
    if len(names) > _MAX_FILES:
        raise PlainhookError(f"over {_MAX_FILES} files are neither committed nor ignored by git")
    return list(dict.fromkeys(names))


def committed_text(root: Path, commit: str, name: str) -> str:
    """A file's text in a commit. Empty if the commit does not have the file."""
    return _git(root, "cat-file", "blob", f"{commit}:./{name}", may_fail=True) if commit else ""


def committed_lines(root: Path, commit: str, started: float) -> str:
    """The non-ASCII lines of `commit`, and of the older commits that git has brought in since.

    What a `git pull` or a `git switch` puts in the project was not written during the turn.
    """
    if not commit:
        return ""
    time = f"@{int(started) - 1} +0000"  # A commit's time has no fraction of a second.
    newest_old = _git(root, "rev-list", "-1", f"--until={time}", "HEAD", may_fail=True).split()
    recent = _git(root, "rev-list", "--boundary", f"--since={time}", "HEAD", may_fail=True).split()
    merged = [line.removeprefix("-") for line in recent if line.startswith("-")]
    options = ["-h", "-I", "--no-color", "--no-line-number", "--no-column", "--basic-regexp"]
    return _git(root, "grep", *options, "-e", "[^\t\r -~]", *{commit, *newest_old, *merged}, "--")


def new_messages(root: Path, commit: str, started: float) -> list[tuple[str, str]]:
    """The short id and the message of each commit after `commit` that was written since `started`.

    An older commit keeps its author date through a rebase or a pull.
    """
    if not repository_top(root):
        return []
    options = ["-z", "--no-show-signature", "--encoding=UTF-8", "--format=%at %h %B"]
    revisions = [f"{commit}..HEAD"] if commit else [f"--since=@{int(started) - 1} +0000", "HEAD"]
    log = _git(root, "log", *options, *revisions, "--", may_fail=True)
    entries = (entry.split(" ", 2) for entry in log.split("\0")[:-1])
    return [(name, message) for time, name, message in entries if int(time) >= int(started)]


def _git(root: Path, *arguments: str, may_fail: bool = False) -> str:
    """Run git. Status 1, with which it says that it found nothing, is no failure."""
    environment = git_environment() | {"GIT_OPTIONAL_LOCKS": "0", "LC_ALL": "C"}
    try:
        done = subprocess.run(
            ["git", *arguments],
            cwd=root,
            env=environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_GIT_SECONDS,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise PlainhookError(f"git {arguments[0]} failed: {error}") from None
    if done.returncode not in (0, 1) and not may_fail:
        raise PlainhookError(f"git {arguments[0]} failed: {done.stderr.decode(errors='replace')}")
    return done.stdout.decode(errors="surrogateescape")

"""What git knows: which files count, what changed, and the text that is committed or staged."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Self, cast

import attrs

from plainhook import PlainhookError

# In a hook these name the caller's repository, whichever directory is asked about.
_LOCATORS = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")


@attrs.frozen
class Change:
    """A regular file that differs from a revision. A blob that is not there is all zeros."""

    name: str
    mode: str
    old_blob: str
    new_blob: str


def listed_files(directory: Path) -> list[str] | None:
    """The names below a directory that git does not ignore, or None where git cannot say."""
    env = {key: value for key, value in os.environ.items() if key not in _LOCATORS}
    try:
        return _fields(_git(directory, "ls-files", "-zco", "--exclude-standard", env=env))
    except PlainhookError:
        return None


class Repository:
    """The repository around a directory."""

    def __init__(self, directory: Path) -> None:
        self.top = Path(_line(_git(directory, "rev-parse", "--show-toplevel")))

    def __enter__(self) -> Self:
        self._reader = subprocess.Popen(
            ["git", "cat-file", "--batch"],
            cwd=self.top,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        return self

    def __exit__(self, *exception: object) -> None:
        self._reader.__exit__(None, None, None)

    def staged(self, since: str | None) -> list[Change]:
        """What the index adds. What a merge brings in whole is somebody else's."""
        base = self._base("HEAD" if since is None else since)
        changes = self._changes("diff", "--cached", base)
        if since is None and (other := self._commit("MERGE_HEAD")):
            ours = {change.name for change in self._changes("diff", "--cached", other)}
            return [change for change in changes if change.name in ours]
        return changes

    def changed(self, since: str) -> list[Change]:
        """What the working tree adds, untracked files included."""
        base = self._base(since)
        untracked = _fields(_git(self.top, "ls-files", "-zo", "--exclude-standard"))
        index = self.top / _line(_git(self.top, "rev-parse", "--git-path", "index"))
        # Git sees a file that was moved with plain `mv` as a rename only once it is in an index.
        # These entries have no timestamps, so it reads the files and never their stand-in blob.
        with tempfile.TemporaryDirectory() as scratch:
            env = {**os.environ, "GIT_INDEX_FILE": f"{scratch}/index"}
            if index.exists():
                shutil.copy2(index, env["GIT_INDEX_FILE"])
            entries = (f"100644 {base}\t{name}\0" for name in untracked if not name.endswith("/"))
            update = ("update-index", "--no-split-index", "-z", "--index-info")
            _git(self.top, *update, stdin=os.fsencode("".join(entries)), env=env)
            return self._changes("diff-index", base, env=env)

    def read(self, blob: str, most: int) -> bytes:
        """At most the first `most` bytes of a blob."""
        if not blob.strip("0"):
            return b""
        requests, replies = cast(tuple[IO[bytes], ...], (self._reader.stdin, self._reader.stdout))
        requests.write(f"{blob}\n".encode())
        requests.flush()
        header = replies.readline().split()
        if len(header) != 3:
            raise PlainhookError(f"git cannot read the object {blob}")
        data = replies.read(min(int(header[2]), most))
        unread = int(header[2]) + 1 - len(data)
        while unread and (piece := replies.read(min(unread, most))):
            unread -= len(piece)
        return data

    def stage(self, change: Change, data: bytes) -> None:
        blob = _line(_git(self.top, "hash-object", "-w", "--no-filters", "--stdin", stdin=data))
        _git(self.top, "update-index", "--cacheinfo", f"{change.mode},{blob},{change.name}")

    def _commit(self, revision: str) -> str | None:
        verify = ("rev-parse", "--verify", "--end-of-options")
        try:
            return _line(_git(self.top, *verify, f"{revision}^{{commit}}"))
        except PlainhookError:
            return None

    def _base(self, revision: str) -> str:
        """Where HEAD left a revision, so that what was done there since is not held against it."""
        if not (commit := self._commit(revision)):
            if revision == "HEAD":  # Before the first commit everything is new.
                return _line(_git(self.top, "hash-object", "-t", "tree", "--stdin"))
            raise PlainhookError(f"{revision!r} names no commit in this repository")
        try:
            return _line(_git(self.top, "merge-base", commit, "HEAD"))
        except PlainhookError:  # A shallow clone may hold no common ancestor.
            return commit

    def _changes(self, *command: str, env: dict[str, str] | None = None) -> list[Change]:
        # Never limited to paths, since a rename is found only with both of its ends in sight.
        flags = ("--raw", "-z", "--no-abbrev", "--find-renames", "-l0", "--diff-filter=ACMRT", "--")
        return list(_parse_raw(iter(_fields(_git(self.top, *command, *flags, env=env)))))


def _parse_raw(fields: Iterator[str]) -> Iterator[Change]:
    for header in fields:
        _, mode, old_blob, new_blob, status = header.split()
        if status[0] in "RC":
            next(fields)
        name = next(fields)
        if mode.startswith("100"):
            yield Change(name, mode, old_blob, new_blob)


def _git(
    directory: Path, *arguments: str, stdin: bytes = b"", env: dict[str, str] | None = None
) -> bytes:
    if not (program := shutil.which("git")):
        raise PlainhookError("--staged and --since need git, which is not on the PATH")
    done = subprocess.run(
        [program, "-C", directory, *arguments], input=stdin, capture_output=True, env=env
    )
    if done.returncode:
        complaint = done.stderr.decode(errors="replace").partition("\n")[0]
        raise PlainhookError(f"git {arguments[0]}: {complaint.removeprefix('fatal: ')}")
    return done.stdout


def _fields(output: bytes) -> list[str]:
    return os.fsdecode(output).split("\0")[:-1]


def _line(output: bytes) -> str:
    return os.fsdecode(output).removesuffix("\n")

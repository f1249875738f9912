"""What git knows: which files count, what changed, and the text that is committed or staged."""

import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO, Self, cast

import attrs

from plainhook import PlainhookError
from plainhook.files import DRAFT_PREFIX, git_environment

_MAX_LOCK_SECONDS = 5


class GitError(PlainhookError):
    """A git command failed."""


@attrs.frozen
class ChangedFile:
    """A regular file that differs from a revision. A blob that is not there is all zeros."""

    path: Path
    name: str
    mode: str
    old_blob: str
    new_blob: str
    deleted: bool
    merged_blob: str | None = None
    """During a merge, the file as it is in the other branch."""


def attributes(top: Path, names: Iterable[str], wanted: Iterable[str]) -> dict[str, dict[str, str]]:
    """The `wanted` attributes of the files that have any. There are none where git cannot say."""
    stdin = os.fsencode("".join(f"{name}\0" for name in names))
    try:
        output = _git(
            top, "check-attr", "-z", "--stdin", *wanted, stdin=stdin, env=git_environment()
        )
    except PlainhookError:
        return {}
    fields = _fields(output)
    found: dict[str, dict[str, str]] = {}
    for name, attribute, value in zip(fields[::3], fields[1::3], fields[2::3], strict=True):
        if value != "unspecified":
            found.setdefault(name, {})[attribute] = value
    return found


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

    def staged(self, since: str | None) -> list[ChangedFile]:
        """What the index adds. What a merge brings in whole is somebody else's."""
        base = self._base("HEAD" if since is None else since)
        changes = self._changes("diff", "--cached", base)
        if since is None and (other := self._commit("MERGE_HEAD")):
            theirs = {c.name: c.old_blob for c in self._changes("diff", "--cached", other)}
            return [
                attrs.evolve(c, merged_blob=theirs[c.name]) for c in changes if c.name in theirs
            ]
        return changes

    def changed(self, since: str) -> list[ChangedFile]:
        """What the working tree adds, untracked files included."""
        base = self._base(since)
        untracked = _fields(_git(self.top, "ls-files", "-zo", "--exclude-standard"))
        untracked = [name for name in untracked if DRAFT_PREFIX not in name]  # Another `fix`'s.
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

    def messages(self, since: str) -> list[tuple[str, bytes]]:
        """The hash and message of each commit that HEAD has and a revision lacks, oldest first."""
        flags = ("-z", "--reverse", "--format=%H %B", "--encoding=UTF-8", "--no-show-signature")
        output = _git(self.top, "log", *flags, f"{self._required_commit(since)}..HEAD", "--")
        entries = (entry.partition(b" ") for entry in output.split(b"\0")[:-1])
        return [(commit.decode(), message) for commit, _, message in entries]

    def read(self, blob: str, max_bytes: int) -> bytes:
        """At most the first `max_bytes` bytes of a blob."""
        if not blob.strip("0"):
            return b""
        requests, replies = cast(tuple[IO[bytes], ...], (self._reader.stdin, self._reader.stdout))
        requests.write(f"{blob}\n".encode())
        requests.flush()
        header = replies.readline().split()
        if len(header) != 3:
            raise PlainhookError(f"git cannot read the object {blob}")
        data = replies.read(min(int(header[2]), max_bytes))
        unread = int(header[2]) + 1 - len(data)
        while unread and (piece := replies.read(min(unread, max_bytes))):
            unread -= len(piece)
        return data

    def read_smudged(self, blob: str, name: str, env: dict[str, str] | None = None) -> bytes:
        """A blob as a checkout would write it to the file `name`, through its smudge filter."""
        if not blob.strip("0"):
            return b""
        return _git(self.top, "cat-file", "--filters", f"--path={name}", blob, env=env)

    def round_trip(self, name: str, data: bytes) -> bytes:
        """What a file would hold after a commit and a checkout. The repository gains no object."""
        with tempfile.TemporaryDirectory() as objects:
            env = {**os.environ, "GIT_OBJECT_DIRECTORY": objects}
            return self.read_smudged(self._store(data, f"--path={name}", env), name, env)

    def stage(self, change: ChangedFile, data: bytes, *, filtered: bool) -> None:
        """Put a file's new content in the index, through its clean filter if it is `filtered`."""
        blob = self._store(data, f"--path={change.name}" if filtered else "--no-filters")
        deadline = time.monotonic() + _MAX_LOCK_SECONDS
        while True:
            try:
                _git(self.top, "update-index", "--cacheinfo", f"{change.mode},{blob},{change.name}")
                return
            except GitError as error:  # Another git may hold the index for a moment.
                if ".lock" not in str(error) or time.monotonic() > deadline:
                    raise
            time.sleep(0.05)

    def _store(self, data: bytes, filters: str, env: dict[str, str] | None = None) -> str:
        return _line(_git(self.top, "hash-object", "-w", filters, "--stdin", stdin=data, env=env))

    def _commit(self, revision: str) -> str | None:
        verify = ("rev-parse", "--verify", "--end-of-options")
        try:
            return _line(_git(self.top, *verify, f"{revision}^{{commit}}"))
        except PlainhookError:
            return None

    def _required_commit(self, revision: str) -> str:
        if not (commit := self._commit(revision)):
            raise PlainhookError(f"{revision!r} names no commit in this repository")
        return commit

    def _base(self, revision: str) -> str:
        """Where HEAD left a revision, so that what was done there since is not held against it."""
        if revision == "HEAD" and not self._commit("HEAD"):  # Before the first commit all is new.
            return _line(_git(self.top, "hash-object", "-t", "tree", "--stdin"))
        commit = self._required_commit(revision)
        try:
            return _line(_git(self.top, "merge-base", commit, "HEAD"))
        except PlainhookError:  # A shallow clone may hold no common ancestor.
            return commit

    def _changes(self, *command: str, env: dict[str, str] | None = None) -> list[ChangedFile]:
        # Never limited to paths, since a rename is found only with both of its ends in sight.
        flags = ("--raw", "-z", "--no-abbrev", "--find-renames", "-l0", "--diff-filter=ACDMRT")
        output = _git(self.top, *command, *flags, "--", env=env)
        return list(_parse_raw(self.top, iter(_fields(output))))


def _parse_raw(top: Path, fields: Iterator[str]) -> Iterator[ChangedFile]:
    for header in fields:
        old_mode, new_mode, old_blob, new_blob, status = header.removeprefix(":").split()
        if status[0] in "RC":
            next(fields)
        name, deleted = next(fields), status == "D"
        mode = old_mode if deleted else new_mode
        if mode.startswith("100"):
            yield ChangedFile(top / name, name, mode, old_blob, new_blob, deleted)


def _git(
    directory: Path, *arguments: str, stdin: bytes = b"", env: dict[str, str] | None = None
) -> bytes:
    if not (program := shutil.which("git")):
        raise PlainhookError(
            "--staged, --since and --messages-since need git, which is not on the PATH"
        )
    done = subprocess.run(
        [program, "-C", directory, *arguments], input=stdin, capture_output=True, env=env
    )
    if done.returncode:
        complaint = done.stderr.decode(errors="replace").partition("\n")[0]
        raise GitError(f"git {arguments[0]}: {complaint.removeprefix('fatal: ')}")
    return done.stdout


def _fields(output: bytes) -> list[str]:
    return os.fsdecode(output).split("\0")[:-1]


def _line(output: bytes) -> str:
    return os.fsdecode(output).removesuffix("\n")

"""Finds the non-ASCII text that commands added to the project during a turn.

A turn's first command takes a baseline: the commit that is checked out, and the non-ASCII lines of
the files that differ from it. The baseline is in the store, since each hook may be a new process.
"""

import hashlib
import json
import re
import time
from collections.abc import Iterable, Iterator
from pathlib import Path

import attrs

from plainhook import Context, FileChange, PlainhookError, Refusal, describe_refusals
from plainhook.files import BOM, Span
from plainhook_ascii.vetoes.ascii_only import project

_SCHEMA = (
    # A turn with no baseline has nothing more to report.
    "CREATE TABLE turn (session TEXT PRIMARY KEY, started REAL NOT NULL, baseline TEXT)",
    "CREATE TABLE reviewed_line (hash BLOB PRIMARY KEY, time REAL NOT NULL) WITHOUT ROWID",
)
_KEPT_SECONDS = 24 * 3600
_MAX_PLACES = 40
_MAX_READING_SECONDS = 10
_LINE = re.compile(r"[^\r\n]+")
_ADVICE = (
    "[plainhook] This project keeps new text ASCII, and these lines were added during this turn. "
    "Reword or escape those that your commands wrote. Leave any that a tool generated, that "
    "someone else wrote or that is in a pushed commit, and tell the user about them."
)


@attrs.frozen
class _Baseline:
    commit: str
    uncommitted: dict[str, str]
    """The non-ASCII lines of each file that differed from the commit."""


class Turns:
    """The state of each session's current turn."""

    def __init__(self, context: Context) -> None:
        self._context, self._store = context, context.store
        self._store.define(*_SCHEMA)

    def begin(self, session_id: str) -> None:
        """Take the baseline, unless this turn has one or has already been reported on."""
        started = time.time()
        with self._store.transaction() as database:
            database.execute("DELETE FROM turn WHERE started < ?", [started - _KEPT_SECONDS])
            row = (session_id, started)
            if not database.execute("INSERT OR IGNORE INTO turn VALUES (?, ?, NULL)", row).rowcount:
                return
        commit = project.head_commit(self._context.root)
        lines = {name: "\n".join(_non_ascii_lines(text)) for name, text in self._texts(commit)}
        baseline = json.dumps(attrs.asdict(_Baseline(commit, lines)))
        with self._store.transaction() as database:
            database.execute(
                "UPDATE turn SET baseline = ? WHERE session = ?", [baseline, session_id]
            )

    def note_reviewed(self, before: str, after: str) -> None:
        """Remember the new lines that a review let through, so that they are not reported."""
        now = time.time()
        added = set(_non_ascii_lines(after)).difference(_non_ascii_lines(before))
        rows = [(_hash(line), now) for line in added]
        with self._store.transaction() as database:
            database.execute("DELETE FROM reviewed_line WHERE time < ?", [now - _KEPT_SECONDS])
            database.executemany("REPLACE INTO reviewed_line VALUES (?, ?)", rows)

    def forget(self, session_id: str) -> None:
        """Drop a turn's state, so that the next command starts a new turn."""
        if self._store.path.exists():
            with self._store.transaction() as database:
                database.execute("DELETE FROM turn WHERE session = ?", [session_id])

    def end(self, session_id: str) -> str:
        """The message that makes the turn go on, or an empty string. A turn gets only one."""
        if not self._store.path.exists():
            return ""
        with self._store.transaction() as database:
            query = "SELECT started, baseline FROM turn WHERE session = ? AND baseline IS NOT NULL"
            turn = database.execute(query, [session_id]).fetchone()
            database.execute("DELETE FROM turn WHERE session = ?", [session_id])
            reviewed = {row[0] for row in database.execute("SELECT hash FROM reviewed_line")}
        if not turn:
            return ""
        started, baseline = turn[0], _Baseline(**json.loads(turn[1]))
        places = []
        for change in self._changes(baseline, started, reviewed):
            places += self._places(change)
            if len(places) > _MAX_PLACES:
                places[_MAX_PLACES:] = ["There are more: `plainhook check` lists them all."]
                break
        if not places:
            return ""
        with self._store.transaction() as database:
            database.execute(
                "INSERT OR REPLACE INTO turn VALUES (?, ?, NULL)", [session_id, started]
            )
        return "\n".join([_ADVICE, *places])

    def _changes(
        self, baseline: _Baseline, started: float, known: set[bytes]
    ) -> Iterator[FileChange]:
        """A change for each file or commit message with new non-ASCII lines. A copy is not new."""
        root, commit = self._context.root, baseline.commit
        for text in baseline.uncommitted.values():
            known.update(map(_hash, _non_ascii_lines(text)))
        suspects = {name: text for name, text in self._texts(commit) if _unknown_lines(text, known)}
        if suspects:  # Only now is it worth searching the whole commit.
            known.update(
                map(_hash, _non_ascii_lines(project.committed_lines(root, commit, started)))
            )
        for name, message in project.new_messages(root, commit, started):
            if spans := _unknown_lines(message, known):
                yield _existing(root / f"message of commit {name}", "", message, spans)
        for name, text in sorted(suspects.items()):
            if spans := _unknown_lines(text, known):
                before = baseline.uncommitted.get(name) or project.committed_text(
                    root, commit, name
                )
                yield _existing(root / name, before, text, spans)

    def _places(self, change: FileChange) -> list[str]:
        review = self._context.review(change)
        escapable = [Refusal(at, self._context.name, "an escape would do") for at in review.escapes]
        refusals = sorted([*review.refusals, *escapable], key=lambda each: each.position)
        return describe_refusals(change, refusals, self._context.root)

    def _texts(self, commit: str) -> Iterator[tuple[str, str]]:
        """The name and text of each file that differs from `commit` and is not all ASCII."""
        root, workspace = self._context.root, self._context.workspace
        deadline = time.monotonic() + _MAX_READING_SECONDS
        for name in project.files_unlike(root, commit):
            if time.monotonic() > deadline:
                raise PlainhookError("the files that are not committed take too long to read")
            if not (root / name).is_symlink():
                text = workspace.read(root / name).text.removeprefix(BOM)
                if not text.isascii():
                    yield name, text


def _existing(path: Path, before: str, after: str, spans: tuple[Span, ...]) -> FileChange:
    """As `existing` text it is not spared for being shown: the model may have read it since."""
    return FileChange(path, before, after, editable=spans, existing=True, substitute=False)


def _non_ascii_lines(text: str) -> Iterable[str]:
    return () if text.isascii() else (line for line in _LINE.findall(text) if not line.isascii())


def _unknown_lines(text: str, known: set[bytes]) -> tuple[Span, ...]:
    lines = () if text.isascii() else _LINE.finditer(text)
    return tuple(
        line.span() for line in lines if not line[0].isascii() and _hash(line[0]) not in known
    )


def _hash(line: str) -> bytes:
    """The same for a line at any indent."""
    words = line.removeprefix(BOM).strip(" \t")
    return hashlib.blake2b(words.encode(errors="surrogatepass"), digest_size=8).digest()

"""A plugin's lasting state: one SQLite file for each project and plugin."""

import logging
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from plainhook.errors import PlainhookError

if TYPE_CHECKING:
    from sqlite3 import Connection

log = logging.getLogger("plainhook")

_BUSY_SECONDS = 10
_POLL_SECONDS = 0.003
_MAX_CHECKED_BYTES = 1 << 20


class StoreError(PlainhookError):
    """State cannot be read or written."""


def state_directory() -> Path:
    """The folder of this user's state for all projects. It may not exist yet."""
    import platformdirs

    return platformdirs.user_state_path("plainhook", appauthor=False)


class Store:
    """A plugin's SQLite database for one project. The first transaction creates the file."""

    def __init__(self, root: Path, name: str) -> None:
        self._root, self._name = root, name
        self._migrations: tuple[str, ...] = ()
        self._checked = False

    @cached_property
    def path(self) -> Path:
        """The database file, in a folder that is named after a hash of the project's path."""
        import hashlib

        project = hashlib.sha256(bytes(self._root)).hexdigest()[:16]
        return state_directory() / "projects" / project / f"{self._name}.sqlite3"

    @property
    def folder(self) -> Path:
        """A private folder for the plugin's other files, such as logs. Asking creates it."""
        folder = self.path.with_suffix("")
        folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        folder.mkdir(exist_ok=True)
        return folder

    def define(self, *migrations: str) -> None:
        """Give the SQL for each version of the schema, oldest first. Never edit a released one."""
        self._migrations = migrations

    @contextmanager
    def transaction(self) -> Iterator["Connection"]:
        """Hold the write lock, and commit unless the block raises. Rows are `sqlite3.Row`."""
        import sqlite3

        path = self.path
        with ExitStack() as held:
            try:
                path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                held.enter_context(_locked(path))
                database = self._open(path)
            except (OSError, sqlite3.Error) as error:
                raise _unusable(path, error) from error
            try:
                with closing(database):
                    yield database
                    database.execute("COMMIT")
            except sqlite3.DatabaseError as error:
                if _is_damage(error):
                    _set_aside(path)
                    raise StoreError(f"{path} was damaged ({error}); try again") from error
                if isinstance(error, sqlite3.OperationalError):
                    raise _unusable(path, error) from error
                raise

    def _open(self, path: Path) -> "Connection":
        import sqlite3

        try:
            return self._begin(path)
        except sqlite3.DatabaseError as error:
            if not _is_damage(error):
                raise
            _set_aside(path)
        return self._begin(path)

    def _begin(self, path: Path) -> "Connection":
        import sqlite3

        database = sqlite3.connect(path, timeout=_BUSY_SECONDS, isolation_level=None)
        try:
            database.row_factory = sqlite3.Row
            database.execute("BEGIN IMMEDIATE")
            (version,) = database.execute("PRAGMA user_version").fetchone()
            if version > len(self._migrations):
                raise StoreError(f"{path} was written by a newer plainhook; upgrade this one")
            # Damage shows only when it is read, so look before writing. Not through a large
            # file, though: a command hook is a new process each time.
            check = not self._checked and path.stat().st_size <= _MAX_CHECKED_BYTES
            if check and database.execute("PRAGMA integrity_check").fetchone()[0] != "ok":
                raise sqlite3.DatabaseError("it fails the integrity check")
            self._checked = True
            for number, migration in enumerate(self._migrations[version:], version + 1):
                for statement in _statements(migration):
                    database.execute(statement)
                database.execute(f"PRAGMA user_version = {number}")
        except BaseException:
            database.close()
            raise
        return database


@contextmanager
def _locked(path: Path) -> Iterator[None]:
    """SQLite's own lock follows the file, so it cannot guard the renaming of a damaged one."""
    if sys.platform == "win32":  # There a file that is open cannot be renamed.
        yield
        return
    import fcntl

    with path.with_suffix(".lock").open("ab") as lock:
        deadline = time.monotonic() + _BUSY_SECONDS
        while True:
            with suppress(BlockingIOError):
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            if time.monotonic() > deadline:
                raise StoreError(f"{path} has been locked for {_BUSY_SECONDS} s; try again")
            time.sleep(_POLL_SECONDS)
        try:
            yield
        finally:
            fcntl.flock(lock, fcntl.LOCK_UN)  # Closing is not enough if another thread has forked.


def _statements(script: str) -> Iterator[str]:
    """One by one, because `executescript` would commit halfway."""
    import sqlite3

    statement = ""
    for piece in script.split(";"):
        statement += piece + ";"
        if sqlite3.complete_statement(statement):
            yield statement
            statement = ""
    yield statement


def _is_damage(error: Exception) -> bool:
    import sqlite3

    # Locks, full disks, constraints and the like are all subclasses.
    return type(error) is sqlite3.DatabaseError


def _set_aside(path: Path) -> None:
    try:
        aside = path.rename(f"{path}.damaged-{time.time_ns()}")
    except OSError as error:
        raise _unusable(path, error) from error
    log.warning("%s was damaged, so it starts empty. The old file is %s", path.name, aside)


def _unusable(path: Path, error: Exception) -> StoreError:
    import sqlite3

    if getattr(error, "sqlite_errorname", "") == "SQLITE_ERROR":  # The SQL, and not the file.
        return StoreError(f"SQLite {sqlite3.sqlite_version} refuses a statement on {path}: {error}")
    cause = error.strerror if isinstance(error, OSError) else error
    return StoreError(f"cannot use {path}: {cause}; check that its folder is writable and has room")

"""A plugin's lasting state: one SQLite file for each project and plugin."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from plainhook.errors import PlainhookError

if TYPE_CHECKING:
    from sqlite3 import Connection

_BUSY_SECONDS = 10


class StoreError(PlainhookError):
    """State cannot be read or written."""


def state_directory() -> Path:
    import platformdirs

    return platformdirs.user_state_path("plainhook", appauthor=False)


class Store:
    """Nothing is created until the first transaction."""

    def __init__(self, root: Path, name: str) -> None:
        self._root, self._name = root, name
        self._migrations: tuple[str, ...] = ()

    @property
    def path(self) -> Path:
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
        try:
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with closing(sqlite3.connect(path, _BUSY_SECONDS, isolation_level=None)) as database:
                database.row_factory = sqlite3.Row
                database.execute("BEGIN IMMEDIATE")
                self._migrate(database)
                yield database
                database.execute("COMMIT")
        except sqlite3.OperationalError as error:
            raise StoreError(f"cannot use {path}: {error}") from error

    def _migrate(self, database: "Connection") -> None:
        (version,) = database.execute("PRAGMA user_version").fetchone()
        if version > len(self._migrations):
            raise StoreError(f"{self.path} was written by a newer plainhook; upgrade this one")
        for number, migration in enumerate(self._migrations[version:], version + 1):
            for statement in migration.split(";"):  # `executescript` would commit halfway.
                database.execute(statement)
            database.execute(f"PRAGMA user_version = {number}")

"""What one hook leaves for a later one. That may be another process, so it is on disk."""

import json
import logging
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from plainhook import Store
from plainhook.adapters.kit.process import entry_name
from plainhook.files import write_file

log = logging.getLogger("plainhook")

_MAX_AGE_SECONDS = 24 * 3600  # An interrupted call or message never comes back for its entry.


class Memory:
    """A project's entries, each a file. If one cannot be kept, that is logged and the hook goes on.

    Memories of different `kind`s are separate.
    """

    def __init__(self, root: Path, kind: str = "hooks") -> None:
        self._store = Store(root, f"_{kind}")

    @property
    def folder(self) -> Path:
        """Where the entries are. It does not exist before the first."""
        return self._store.path.with_suffix("")

    def put(self, key: str, value: Any) -> bool:
        """Keep a JSON value, and return whether that worked."""
        try:
            self.prepare()
            write_file(self._file(key), json.dumps(value).encode())
        except OSError as error:
            log.error("cannot write in %s: %s", self.folder, error.strerror)
            return False
        return True

    def take(self, key: str) -> Any:
        """Remove a value and return it. Return None if there is none."""
        file = self._file(key)
        try:
            stored = file.read_bytes()
            file.unlink()  # Of two processes that have read it, only one gets past this.
            return json.loads(stored)
        except (OSError, ValueError):
            return None

    def prepare(self) -> None:
        """Make the folder, and drop old entries. Raises `OSError`."""
        for file in self._store.folder.iterdir():
            with suppress(FileNotFoundError):
                if file.stat().st_mtime < time.time() - _MAX_AGE_SECONDS:
                    file.unlink()

    def _file(self, key: str) -> Path:
        return self.folder / entry_name(key)

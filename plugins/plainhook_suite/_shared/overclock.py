"""Reads the state that opencode-overclock left in a project. Its files are never changed."""

import json
import logging
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from plainhook import PlainhookError, Store

if TYPE_CHECKING:
    from sqlite3 import Connection

log = logging.getLogger("plainhook")

FOLDER = Path(".opencode", "overclock")
IMPORTED = "CREATE TABLE imported (file TEXT PRIMARY KEY)"
"""The table of imported files. A store that imports must have it in its schema."""

_MAX_BYTES = 10 * 1024 * 1024


def import_once(
    store: Store, root: Path, name: str, take: Callable[["Connection", Any], None]
) -> None:
    """Have `take` copy a file's JSON into the store. If it raises `ValueError`, nothing is kept.

    Messages must not quote the file: it may be a stranger's, and the model reads warnings too.
    """
    file = root / FOLDER / name
    try:
        if not file.is_file():
            return
        with store.transaction() as database:
            if database.execute("INSERT OR IGNORE INTO imported VALUES (?)", (name,)).rowcount:
                if file.stat().st_size > _MAX_BYTES:
                    raise ValueError("it is over 10 MiB")
                take(database, json.loads(file.read_bytes()))
    except (OSError, ValueError, RecursionError) as error:
        log.warning("%s was not imported: %s. Fix or remove it.", file, error)
    except PlainhookError as error:  # The store may recover, so the plugin must still start.
        log.warning("%s will be imported at a later start: %s", file, error)

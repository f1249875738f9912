"""File locks as signs of life: unlike a process id, one is never stale or given to another."""

from pathlib import Path
from typing import BinaryIO


def acquire(path: Path) -> BinaryIO | None:
    """The lock, until every copy of the file is closed, or None if it is taken."""
    import fcntl

    file = path.open("ab")
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        file.close()
        return None
    return file


def is_held(path: Path) -> bool:
    import fcntl

    try:
        with path.open("rb") as file:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except BlockingIOError:
        return True
    except FileNotFoundError:
        pass
    return False

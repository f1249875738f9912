"""File locks as signs of life: unlike a process id, one is never stale or given to another."""

from pathlib import Path
from typing import BinaryIO


def acquire(path: Path) -> BinaryIO | None:
    """Lock a file until every copy of the result is closed. None if it is locked already."""
    import fcntl

    file = path.open("ab")
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        file.close()
        return None
    return file


def is_held(path: Path) -> bool:
    """Whether a living process holds the lock."""
    import fcntl

    try:
        with path.open("rb") as file:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except BlockingIOError:
        return True
    except FileNotFoundError:
        pass
    return False

"""Replaces a file whole or not at all."""

import os
import stat
import tempfile
from contextlib import suppress
from pathlib import Path

from plainhook_ascii.text_files import read


def replace(path: Path, old: bytes, new: bytes) -> None:
    """Swap a finished copy in, so that no reader and no crash ever meets half a file."""
    status = path.stat()
    # A rename needs no leave to write the file, so it would override the user's wish.
    if not (status.st_mode & 0o222 and os.access(path, os.W_OK)):
        raise PermissionError("read-only, so not fixed")
    descriptor, name = tempfile.mkstemp(dir=path.parent, prefix=".plainhook-")
    draft = Path(name)
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.write(new)
            file.flush()
            os.fsync(descriptor)
        if hasattr(os, "chown"):
            with suppress(PermissionError):
                os.chown(draft, status.st_uid, status.st_gid)
        draft.chmod(stat.S_IMODE(status.st_mode))
        if read(path) != old:
            raise OSError("changed by another program meanwhile, so not fixed")
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)

"""Files on disk, for plugins and adapters that change them."""

from plainhook.files.disk import (
    DRAFT_PREFIX,
    Draft,
    FileChangedError,
    deferred_signals,
    replace_file,
    stage_file,
)

__all__ = [
    "DRAFT_PREFIX",
    "Draft",
    "FileChangedError",
    "deferred_signals",
    "replace_file",
    "stage_file",
]

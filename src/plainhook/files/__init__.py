"""Files on disk, for plugins and adapters that change them."""

from plainhook.files.disk import (
    DRAFT_PREFIX,
    Draft,
    FileChangedError,
    deferred_signals,
    replace_file,
    stage_file,
    write_file,
)
from plainhook.files.globs import PathGlobs
from plainhook.files.walk import git_environment, repository_top, walk_files

__all__ = [
    "DRAFT_PREFIX",
    "Draft",
    "FileChangedError",
    "PathGlobs",
    "deferred_signals",
    "git_environment",
    "replace_file",
    "repository_top",
    "stage_file",
    "walk_files",
    "write_file",
]

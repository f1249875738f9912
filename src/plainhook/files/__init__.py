"""For plugins and adapters that work with files: read, match, patch, write and walk them."""

from plainhook.files.disk import (
    DRAFT_PREFIX,
    Draft,
    FileChangedError,
    deferred_signals,
    replace_file,
    stage_file,
    write_file,
)
from plainhook.files.edit import PatchEdit, StringEdit
from plainhook.files.globs import PathGlobs
from plainhook.files.match import (
    TYPOGRAPHY,
    Span,
    line_occurrences,
    occurrences,
    spans_from_lf,
    with_lf,
)
from plainhook.files.patch import (
    Hunk,
    LineFinder,
    Patch,
    PatchLine,
    Section,
    file_lines,
    join_lines,
)
from plainhook.files.text import (
    BOM,
    MAX_FILE_BYTES,
    TOO_LARGE,
    Binary,
    TextFile,
    Unexamined,
    Workspace,
    decode_text,
    mostly_crlf,
    read_bytes,
    relative_path,
)
from plainhook.files.walk import git_environment, repository_top, walk_files

__all__ = [
    "BOM",
    "DRAFT_PREFIX",
    "MAX_FILE_BYTES",
    "TOO_LARGE",
    "TYPOGRAPHY",
    "Binary",
    "Draft",
    "FileChangedError",
    "Hunk",
    "LineFinder",
    "Patch",
    "PatchEdit",
    "PatchLine",
    "PathGlobs",
    "Section",
    "Span",
    "StringEdit",
    "TextFile",
    "Unexamined",
    "Workspace",
    "decode_text",
    "deferred_signals",
    "file_lines",
    "git_environment",
    "join_lines",
    "line_occurrences",
    "mostly_crlf",
    "occurrences",
    "read_bytes",
    "relative_path",
    "replace_file",
    "repository_top",
    "spans_from_lf",
    "stage_file",
    "walk_files",
    "with_lf",
    "write_file",
]

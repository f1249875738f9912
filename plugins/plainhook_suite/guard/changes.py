"""Which files a tool call changes, and how."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import attrs

from plainhook import AfterTool, BeforeTool, Context
from plainhook.files import BOM, MAX_FILE_BYTES, Unexamined, read_bytes, relative_path, with_lf


@attrs.frozen
class TextChange:
    """A file's text before and after a call, with LF line ends."""

    file: str
    before: str
    after: str


def writes(context: Context, tool: str) -> bool:
    """Whether a tool changes files: the agent host's three, or a plugin's that says so."""
    own = (each.name for each in context.tools if each.effect == "write")
    return tool in ("write", "edit", "patch", *own)


def files_of(event: AfterTool, context: Context) -> list[str]:
    """The files of a call that has run, relative to the project if they are inside it."""
    paths = [each["file"] for each in listed_files(event)]
    paths = paths or [edit.path for edit in context.file_edits(event)]
    if not paths and isinstance(path := event.input.get("path"), str):
        paths = [path]
    return [_project_name(path, context.root) for path in paths]


def listed_files(event: AfterTool) -> list[dict[str, Any]]:
    """The entries of a result's `files` metadata, each with a `file` and perhaps a `patch`."""
    listed = event.result.metadata.get("files")
    entries = listed if isinstance(listed, list) else []
    return [e for e in entries if isinstance(e, dict) and isinstance(e.get("file"), str)]


def changes_of(event: BeforeTool, context: Context) -> Iterator[TextChange]:
    """What a `write`, `edit` or `patch` is about to do."""
    for edit in context.file_edits(event):
        before = text_of(context, edit.source)
        after = edit.applied_to(before)
        if after is None:  # The tool may still find a place, so judge the two texts themselves.
            before, after = f"{before}\n{edit.old}", f"{before}\n{edit.new}"
        before, after = with_lf(before), with_lf(after.removeprefix(BOM))
        if edit.source != edit.path:  # Under its new name the file may no longer be a test.
            yield TextChange(_project_name(edit.source, context.root), before, "")
            before = ""
        yield TextChange(_project_name(edit.path, context.root), before, after)


def changes_in_diff(context: Context, path: str, diff: str) -> Iterator[TextChange]:
    """What a unified diff of one file would do."""
    hunks = re.sub(r"(?m)^@@.*", "@@", diff[diff.find("@@") :])
    patch = {"patchText": f"*** Update File: {path}\n{hunks}"}
    return changes_of(BeforeTool(tool="patch", input=patch), context)


def text_of(context: Context, path: str | Path) -> str:
    """A file's text with LF line ends, or nothing if it is out of reach.

    The guards look only for ASCII, so a file in a legacy encoding is read too.
    """
    with suppress(OSError, ValueError, Unexamined):
        data = read_bytes(context.root / path) if context.workspace.is_local else b""
        if len(data) <= MAX_FILE_BYTES:
            return with_lf(data.decode("utf-8-sig", errors="replace"))
    return ""


def _project_name(path: str | Path, root: Path) -> str:
    file = Path(os.path.normpath(root / path))
    if not file.is_relative_to(root):  # The path may lead through a link to the project.
        file = Path(os.path.realpath(file))
    return relative_path(root, file).as_posix()

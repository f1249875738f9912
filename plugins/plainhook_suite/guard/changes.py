"""Which files a tool call changes, and how."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import attrs

from plainhook import AfterTool, BeforeTool, Context

_LARGEST_FILE = 5 * 2**20
_SECTION = re.compile(
    r"^[ \t]*\*\*\* (?P<action>Add|Update|Delete) File: *(?P<path>.*)\n"
    r"(?:[ \t]*\*\*\* Move to: *(?P<moved>.*)\n)?(?P<body>(?:(?![ \t]*\*\*\* \w+ File:).*\n)*)",
    re.MULTILINE,
)


@attrs.frozen
class Change:
    """A file's text before and after. Where that cannot be known, the parts that differ."""

    file: str
    before: str
    after: str


def writes(context: Context, tool: str) -> bool:
    own = (each.name for each in context.tools if each.effect == "write")
    return tool in ("write", "edit", "patch", *own)


def files_of(event: AfterTool, root: Path) -> list[str]:
    """The files of a call that has run, relative to `root` if they are under it."""
    paths = [each["file"] for each in listed_files(event)]
    if not paths and isinstance(patch := event.input.get("patchText"), str):
        paths = [(each["moved"] or each["path"]).strip() for each in _sections(patch)]
    if not paths and isinstance(path := event.input.get("path"), str):
        paths = [path]
    return [_relative(path, root) for path in paths]


def listed_files(event: AfterTool) -> list[dict[str, Any]]:
    listed = event.result.metadata.get("files")
    entries = listed if isinstance(listed, list) else []
    return [e for e in entries if isinstance(e, dict) and isinstance(e.get("file"), str)]


def changes_of(event: BeforeTool, context: Context) -> Iterator[Change]:
    """What a `write`, `edit` or `patch` is about to do."""
    given = {key: _lf(value) for key, value in event.input.items() if isinstance(value, str)}
    match event.tool, given:
        case "write", {"path": path, "content": content}:
            yield Change(_relative(path, context.root), text_of(context, path), content)
        case "edit", {"path": path, "oldString": old, "newString": new}:
            count = -1 if event.input.get("replaceAll") else 1
            yield _replaced(context, path, [(old, new)], count)
        case "patch", {"patchText": patch}:
            for section in _sections(patch):
                path = section["path"].strip()
                change = _replaced(context, path, _hunks(section["body"]))
                if section["action"] != "Update":
                    added = "".join(new for _, new in _hunks(section["body"]))
                    change = Change(change.file, text_of(context, path), added)
                if moved := section["moved"]:  # Under its new name it may no longer be a test.
                    yield Change(_relative(moved.strip(), context.root), "", change.after)
                    change = Change(change.file, change.before, "")
                yield change


def change_in_diff(context: Context, path: str, diff: str) -> Change:
    """What a unified diff of one file would do."""
    return _replaced(context, path, _hunks(_lf(diff).partition("@@")[2].partition("\n")[2]))


def _sections(patch: str) -> Iterator[re.Match[str]]:
    return _SECTION.finditer(_lf(patch) + "\n")


def _hunks(body: str) -> Iterator[tuple[str, str]]:
    for hunk in re.split(r"(?m)^@@.*\n", body):
        lines = [line or " " for line in hunk.rstrip("\n").split("\n") if hunk]
        old, new = ("".join(f"{s[1:]}\n" for s in lines if s[0] in kept) for kept in (" -", " +"))
        yield old, new


def _replaced(
    context: Context, path: str, replacements: Iterable[tuple[str, str]], count: int = 1
) -> Change:
    before = after = text_of(context, path)
    for old, new in replacements:
        if old and old in after:
            after = after.replace(old, new, count)
        else:  # The tool may match more loosely than this, so judge the two texts themselves.
            before, after = f"{before}\n{old}", f"{after}\n{new}"
    return Change(_relative(path, context.root), before, after)


def text_of(context: Context, path: str) -> str:
    """A file's text with LF line ends, or nothing if it cannot be examined."""
    file = context.root / path
    with suppress(OSError, ValueError):
        local = context.agent_host.local_files and file.is_file()
        if local and file.stat().st_size <= _LARGEST_FILE:
            return file.read_text("utf-8-sig", errors="replace")
    return ""


def _lf(text: str) -> str:
    return text.removeprefix("\N{BYTE ORDER MARK}").replace("\r\n", "\n")


def _relative(path: str, root: Path) -> str:
    file = Path(os.path.normpath(root / path))
    if not file.is_relative_to(root):  # It may be spelt through a link to the project.
        file = Path(os.path.realpath(file))
    return (file.relative_to(root) if file.is_relative_to(root) else file).as_posix()

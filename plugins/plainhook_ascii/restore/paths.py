"""Finds the file behind a name that a listing showed rewritten: `Q1 - Q2.md` for an en dash."""

import os
import re
from collections.abc import Iterator

from plainhook import BeforeTool, Context, Note, Refused, Rewrite, apply_replacements
from plainhook.files import Patch, Workspace

SEPARATORS = os.sep + (os.altsep or "")
"""The characters that end a part of a path. Windows has two."""
_MAX_CHOICES_NAMED = 10


def restore_paths(context: Context, event: BeforeTool) -> None:
    """Replace each path of a call that does not exist by the one real path that looks like it."""
    if not (shown := context.read_view()):
        return
    workspace = context.workspace.of_call(event.input)

    def restored(name: str) -> str:
        real = real_path(workspace, shown, name)
        if real != name:
            event.notes.append(Note(str(workspace.resolve(real)), "redirected", real, name))
        return real

    match event.tool, event.input:
        case "patch", {"patchText": str(text)}:
            patch = Patch(text)
            for section in patch.sections:
                for line in filter(None, (section.path, section.destination)):
                    line.text = restored(line.text)
            event.input["patchText"] = str(patch)
        case tool, {"path": str(name)} if tool != "patch":
            event.input["path"] = restored(name)


def real_path(workspace: Workspace, shown: Rewrite, name: str) -> str:
    """`name`, or the existing path that is `shown` as it. Raises `Refused` if several are."""
    if not name or os.path.lexists(workspace.resolve(name)):
        return name
    readings = list(_readings(workspace, shown, "", name, 0))
    # A file that exists beats a new file in a folder that exists.
    deepest = max(depth for depth, _ in readings)
    paths = sorted({path for depth, path in readings if depth == deepest})
    if name in paths:
        return name
    if len(paths) > 1:
        choices = "\n".join(paths[:_MAX_CHOICES_NAMED])
        raise Refused(f"Several paths were shown to you as {name}. Use the real name:\n{choices}")
    return paths[0]


def _readings(
    workspace: Workspace, shown: Rewrite, folder: str, rest: str, depth: int
) -> Iterator[tuple[int, str]]:
    """Each way to read `rest` inside the real `folder`, with the number of parts that exist."""
    yield depth, folder + rest
    if not rest:
        return
    part, separator, rest = _split_first(rest)
    is_start = not folder and part in ("", "~")  # The root or the home folder.
    exists = is_start or os.path.lexists(workspace.resolve(folder + part + separator))
    entries = [part] if exists else []
    if not exists or (folder and not part):  # A name may have been stripped to nothing.
        try:
            names = os.listdir(workspace.resolve(folder))  # noqa: PTH208
        except (OSError, ValueError):
            names = []
        entries += [name for name in names if apply_replacements(name, shown(name)) == part]
    for entry in entries:
        yield from _readings(workspace, shown, folder + entry + separator, rest, depth + 1)


def _split_first(path: str) -> tuple[str, str, str]:
    """The first part of a path, the separator after it, and the rest."""
    if found := re.search(f"[{re.escape(SEPARATORS)}]", path):
        return path[: found.start()], found[0], path[found.end() :]
    return path, "", ""

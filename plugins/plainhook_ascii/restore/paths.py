"""Finds the file behind a name that a listing showed rewritten."""

import os
from collections.abc import Iterator

from plainhook import BeforeTool, Context, Note, Refused, Rewrite, apply_replacements
from plainhook_ascii import _files as files


def real_path(context: Context, event: BeforeTool, name: str) -> str:
    """`name`, or the path that looks like it if that alone exists."""
    shown = context.read_view()
    if not (shown and name) or os.path.lexists(files.resolve(context, name)):
        return name
    found = list(_walk(context, shown, [], name.split("/")))
    # A file that is there beats a new one in a folder that is.
    depth = max(depth for depth, _ in found)
    paths = {path for reached, path in found if reached == depth}
    if name in paths:
        return name
    if len(paths) > 1:
        choices = "\n".join(sorted(paths)[:10])
        raise Refused(f"Several paths were shown to you as {name}. Use the real name:\n{choices}")
    [path] = paths
    event.notes.append(Note(str(files.resolve(context, path)), "redirected", path, name))
    return path


def _walk(
    context: Context, shown: Rewrite, done: list[str], rest: list[str]
) -> Iterator[tuple[int, str]]:
    """Each reading of a path, with how many of its parts exist."""
    yield len(done), "/".join(done + rest)
    if not rest:
        return
    part, folder = rest[0], "".join(f"{part}/" for part in done)
    entries = [part] if os.path.lexists(files.resolve(context, folder + part)) else []
    if part == "~" and not done:
        entries = [part]
    elif not entries or (done and not part):  # A name may have been stripped to nothing.
        try:
            names = os.listdir(files.resolve(context, folder))  # noqa: PTH208
        except (OSError, ValueError):
            names = []
        entries += [name for name in names if apply_replacements(name, shown(name)) == part]
    for entry in entries:
        yield from _walk(context, shown, [*done, entry], rest[1:])

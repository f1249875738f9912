"""What a tool asks the agent host for, in the form that the agent host's rules expect."""

import os
from collections.abc import Awaitable, Callable, Iterable, Mapping
from pathlib import Path

import attrs

from plainhook._tools.types import ToolCall
from plainhook.files.walk import repository_top

_PATH_ACTIONS = ("read", "edit")


@attrs.frozen
class PermissionRequest:
    """May `call` do `action` (`read`, `edit`, `shell`, `webfetch`) to all of `resources`?"""

    action: str
    resources: tuple[str, ...]
    call: ToolCall
    diffs: Mapping[str, str] = attrs.field(factory=dict, hash=False)
    """For an `edit`, each file's unified diff, if the tool knows it."""


PermissionCallback = Callable[[PermissionRequest], bool | Awaitable[bool]]


def requests_for(
    call: ToolCall, action: str, resources: Iterable[str | Path], root: Path
) -> list[PermissionRequest]:
    """The questions to ask, in order.

    As in OpenCode, a path is relative to `root` anywhere in the repository that holds it, and so
    may begin with `..`. Any other is absolute, and its directory is asked for first.
    """
    if action not in _PATH_ACTIONS:
        return [PermissionRequest(action, tuple(map(str, resources)), call)]
    # A rule may name a symbolic link or its target, so both must be allowed.
    forms = (os.path.normpath, os.path.realpath)
    paths = dict.fromkeys(form(root / resource) for resource in resources for form in forms)
    top = repository_top(root) or root
    under_root = os.fspath(root) + os.sep
    names: list[str] = []
    folders: dict[str, None] = {}
    for name in paths:
        if name.startswith(under_root):  # A search asks about thousands, and pathlib is slow.
            names.append(name.removeprefix(under_root).replace(os.sep, "/"))
        elif (path := Path(name)).is_relative_to(top):
            names.append(os.path.relpath(path, root).replace(os.sep, "/"))
        else:
            names.append(path.as_posix())
            folders[((path if path.is_dir() else path.parent) / "*").as_posix()] = None
    first = [PermissionRequest("external_directory", tuple(folders), call)] if folders else []
    return [*first, PermissionRequest(action, tuple(names), call)]

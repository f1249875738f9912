"""What a tool asks the agent host for, spelt the way that the host's rules expect."""

import os
from collections.abc import Awaitable, Callable, Iterable
from pathlib import Path

import attrs

from plainhook.tools.records import ToolCall

_PATH_ACTIONS = ("read", "edit")


@attrs.frozen
class PermissionRequest:
    """May `call` do `action` (`read`, `edit`, `shell`, `webfetch`) to all of `resources`?"""

    action: str
    resources: tuple[str, ...]
    call: ToolCall


PermissionCallback = Callable[[PermissionRequest], bool | Awaitable[bool]]


def requests_for(
    call: ToolCall, action: str, resources: Iterable[str | Path], root: Path
) -> list[PermissionRequest]:
    """The questions to ask, in order. Paths become project-relative, or absolute if outside."""
    if action not in _PATH_ACTIONS:
        return [PermissionRequest(action, tuple(map(str, resources)), call)]
    # A rule may name a symbolic link or its target, so both must be allowed.
    written = [Path(os.path.normpath(root / resource)) for resource in resources]
    paths = dict.fromkeys(form for path in written for form in (path, path.resolve()))
    outside = [path for path in paths if not path.is_relative_to(root)]
    folders = dict.fromkeys(f"{(p if p.is_dir() else p.parent).as_posix()}/*" for p in outside)
    names = tuple((p if p in outside else p.relative_to(root)).as_posix() for p in paths)
    first = [PermissionRequest("external_directory", tuple(folders), call)] if outside else []
    return [*first, PermissionRequest(action, names, call)]

"""Finds the files that a command wrote, by comparing the project before and after it.

No reading of a command could tell: `make`, `npm run format` and `python fix.py` all write files.
"""

import json
import logging
import os
import time
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from plainhook import AfterTool, BeforeTool, Context
from plainhook_suite.guard import git

log = logging.getLogger("plainhook.guard")

COMMAND_TOOLS = ("shell", "task_run")
MAX_FILES = 100_000
_KEPT_SECONDS = 24 * 3600
# What programs make for themselves. Outside git, build output and hidden folders are skipped too.
_CACHES = {"node_modules", "__pycache__", ".venv", ".pytest_cache", ".mypy_cache", ".ruff_cache"}
_BUILT = {*_CACHES, "target", "dist", "build", "venv"}


class Snapshots:
    """Each is a file, since the hook that compares may be another process."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._too_large = False

    def take(self, event: BeforeTool) -> None:
        if not self._context.agent_host.local_files or self._too_large:
            return
        root = self._context.root
        files = project_files(root)
        if len(files) > MAX_FILES:
            self._too_large = True
            log.warning("edits by commands trigger no gate: %s has over %d files", root, MAX_FILES)
            return
        folder = self._context.store.folder / "snapshots"
        folder.mkdir(exist_ok=True)
        (folder / _name(event)).write_text(json.dumps(_stamps(root, files)))

    def finish(self, event: AfterTool) -> list[str]:
        """The files that changed during a call. One that goes on running is left for later."""
        in_background = event.input.get("background") or event.input.get("run_in_background")
        if in_background or event.tool == "task_run":
            return []
        return self._changes([self._folder / _name(event)])

    def finish_all(self, session_id: str) -> list[str]:
        """The files that changed since any of the session's unfinished calls began."""
        for stale in self._folder.glob("*"):
            with suppress(FileNotFoundError):
                if stale.stat().st_mtime < time.time() - _KEPT_SECONDS:
                    stale.unlink()
        return self._changes(list(self._folder.glob(f"{_digest(session_id)}-*")))

    @property
    def _folder(self) -> Path:
        return self._context.store.path.with_suffix("") / "snapshots"

    def _changes(self, snapshots: list[Path]) -> list[str]:
        earlier = []
        for snapshot in snapshots:
            with suppress(FileNotFoundError, NotADirectoryError, ValueError):
                text = snapshot.read_text()
                snapshot.unlink()
                earlier.append(json.loads(text))
        if not earlier:
            return []
        now = _stamps(self._context.root, project_files(self._context.root))
        return sorted({file for then in earlier for file, _ in now.items() ^ then.items()})


def project_files(root: Path) -> list[str]:
    """The files that a person would call the project's, or just over `MAX_FILES` of them."""
    return list(islice(_files_under(root), MAX_FILES + 1))


def _files_under(folder: Path) -> Iterator[str]:
    listed = git.unignored_files(folder)
    if not listed:
        yield from _walk(folder)
    for name in listed:
        if not _CACHES.isdisjoint(name.split("/")):
            continue
        if os.path.lexists(f"{folder}/{name}/.git") and not (folder / name).is_symlink():
            yield from (f"{name.rstrip('/')}/{inner}" for inner in _files_under(folder / name))
        else:
            yield name


def _walk(top: Path) -> Iterator[str]:
    for folder, subfolders, names in os.walk(top):
        subfolders[:] = [name for name in subfolders if name not in _BUILT and name[0] != "."]
        relative = Path(folder).relative_to(top).as_posix()
        yield from (name if relative == "." else f"{relative}/{name}" for name in names)


def _stamps(root: Path, files: list[str]) -> dict[str, str]:
    """`mv` and `cp -p` keep a file's time of modification, but not its time of change."""
    stamps = {}
    for file in files:
        with suppress(OSError):
            status = os.lstat(f"{root}/{file}")
            stamps[file] = f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
    return stamps


def _name(event: BeforeTool | AfterTool) -> str:
    return f"{_digest(event.session_id)}-{_digest(event.id)}"


def _digest(text: str) -> str:
    import hashlib

    return hashlib.sha256(ascii(text).encode()).hexdigest()[:16]

"""Finds the files that a command wrote, by comparing the project before and after it.

No reading of a command could tell: `make`, `npm run format` and `python fix.py` all write files.
"""

import json
import logging
import os
import time
from contextlib import suppress
from itertools import islice
from pathlib import Path

from plainhook import AfterTool, BeforeTool, Context
from plainhook.files import repository_top, walk_files

log = logging.getLogger("plainhook.guard")

COMMAND_TOOLS = ("shell", "task_run")
MAX_FILES = 100_000
_KEPT_SECONDS = 24 * 3600
# What programs make for themselves. Outside git, build output and hidden folders are skipped too.
_CACHES = {"node_modules", "__pycache__", ".venv", ".pytest_cache", ".mypy_cache", ".ruff_cache"}
_BUILT = {"target", "dist", "build", "venv"}


class Snapshots:
    """Keeps a snapshot for each running command, on disk: the next hook may be a new process."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._too_large = False

    def take(self, event: BeforeTool) -> None:
        """Record the size and times of each of the project's files, before a command runs."""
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
        """The files that changed during a call. A background command waits for `finish_all`."""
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
    """The project's files without ignored ones and caches, up to one more than `MAX_FILES`."""
    in_repository = repository_top(root) is not None

    def skip(entry: os.DirEntry[str]) -> bool:
        is_unversioned = entry.name in _BUILT or entry.name.startswith(".")
        return entry.name in _CACHES or (not in_repository and is_unversioned and entry.is_dir())

    entries = walk_files(root, gitignore=in_repository, skip=skip, on_error=lambda _: None)
    prefix = os.path.join(root, "")  # noqa: PTH118 (Path is too slow for 100,000 files.)
    paths = (entry.path for entry in islice(entries, MAX_FILES + 1))
    return [path.removeprefix(prefix).replace(os.sep, "/") for path in paths]


def _stamps(root: Path, files: list[str]) -> dict[str, str]:
    """Each file's size and times. `mv` and `cp -p` keep the mtime, so the ctime counts too."""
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

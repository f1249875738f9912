"""Where the files of one tool call are. An agent may have some on this disk and some elsewhere."""

import os
from contextvars import ContextVar
from pathlib import Path, PurePath

import attrs

from plainhook import AgentHost

on_this_disk = ContextVar("plainhook_on_this_disk", default=True)
"""Whether the files of the call that is in the hooks are local."""


@attrs.frozen
class Files:
    """Where a tool keeps its files."""

    local: bool = True
    """Whether they are on this machine's disk, where plugins can read them."""
    folder: Path | None = None
    """Where the tool's relative paths start. None means the host's root."""
    mount: str = ""
    """The virtual directory that stands for `folder`, such as `/`."""

    def real(self, path: str, root: Path) -> str:
        """The path as plugins take it: relative to `root`, or absolute."""
        if self.folder is None:
            return path
        if self.mount:
            path = f"/{path.lstrip('/')}".removeprefix(self.mount).lstrip("/")
        real = self.folder / path
        return os.fspath(real.relative_to(root) if real.is_relative_to(root) else real)

    def for_tool(self, real: str, root: Path) -> str:
        """The path as the tool takes it."""
        if self.folder is None:
            return real
        return PurePath(self.mount, os.path.relpath(root / real, self.folder)).as_posix()


HERE = Files()
"""Files on this disk, under the host's root."""
ELSEWHERE = Files(local=False)
"""Files in a sandbox, a database or another machine."""


class FrameworkHost(AgentHost):
    """An agent host whose `local_files` depends on the call that is in the hooks."""

    @property
    def local_files(self) -> bool:
        return self._local_files and on_this_disk.get()

    @local_files.setter
    def local_files(self, value: bool) -> None:
        self._local_files = value

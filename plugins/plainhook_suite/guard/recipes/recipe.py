"""What all recipes share."""

import shutil
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import attrs

if TYPE_CHECKING:
    from plainhook_suite.guard.runner import Finished, GateRunner


@attrs.frozen
class Package:
    """A folder that a recipe runs in, such as one package of a monorepo."""

    folder: Path
    sources: list[Path]
    """The changed files in the folder that the recipe ought to check."""
    program: list[str]
    runner: "GateRunner"

    async def check(self, *arguments: str) -> "Finished":
        """Run the recipe's program as a check, whose failure fails the gate."""
        return await self.runner.check([*self.program, *arguments], self.folder)

    async def query(self, *arguments: str) -> "Finished":
        """Run the recipe's program to learn something. The gate's outcome is not affected."""
        return await self.runner.query([*self.program, *arguments], self.folder)

    def sources_other_than(self, checked: Iterable[Path]) -> list[Path]:
        """The changed sources that are not among `checked`, with links resolved."""
        real_paths = {path.resolve() for path in checked}
        return [source for source in self.sources if source.resolve() not in real_paths]


class Recipe(ABC):
    """A ready-made gate: how to find a kind of project, and how to check one."""

    name: str
    markers: tuple[str, ...]
    """The files that mark the top folder of a project of this kind."""
    suffixes: tuple[str, ...]
    """The suffixes of the source files that the recipe checks."""
    other_triggers: tuple[str, ...] = ()
    """Globs for more files whose change makes it run, beside sources and markers."""
    program_folders: tuple[str, ...] = ()
    """Where a project may keep its own copy of the program, which comes before PATH."""
    automatic = True
    """Whether the `auto` option picks it."""
    installation: str
    """How to get its program, worded to follow "To fix it, "."""
    why_unchecked: str
    """The usual reason for which its program passes over a source file."""

    @abstractmethod
    async def run(self, project: Package) -> list[Path]:
        """Check a project, and return those of its changed sources that were not looked at."""

    def locate(self, folder: Path) -> list[str]:
        """The command that starts its program for a project. Empty if that is not installed."""
        path = nearest_program(self.name, folder, self.program_folders)
        return [path] if path else []

    @property
    def path_filter(self) -> str:
        """The glob of the files whose change triggers the recipe."""
        sources = (f"*{suffix}" for suffix in self.suffixes)
        return "**/{" + ",".join([*sources, *self.markers, *self.other_triggers]) + "}"

    def folder_of(self, file: Path, root: Path) -> Path | None:
        """The nearest folder that has a marker, from a file up to `root`."""
        for folder in file.parents:
            if not folder.is_relative_to(root):
                break
            if any((folder / marker).is_file() for marker in self.markers):
                return folder
        return None

    def by_folder(self, files: Iterable[str], root: Path) -> dict[Path, list[Path]]:
        """The folders to run in for these changed files, each with its sources that still exist."""
        folders: dict[Path, list[Path]] = defaultdict(list)
        for file in (root / name for name in files):
            sources = folders[self.folder_of(file, root) or root]
            if file.suffix.lower() in self.suffixes and file.is_file():
                sources.append(file)
        return folders


def nearest_program(name: str, folder: Path, places: Iterable[str]) -> str | None:
    """A program in one of `places`, such as `.venv/bin`, in or above `folder`, or else on PATH."""
    for parent in (folder, *folder.parents):
        for place in places:
            if path := shutil.which(name, path=parent / place):
                return path
    return shutil.which(name)

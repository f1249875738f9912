"""One `Host` for each set of options that the files of a run have."""

import os
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

import attrs

from plainhook import AgentHost, Host, PlainhookError
from plainhook.cli import Settings
from plainhook.files import PathGlobs


@attrs.frozen(eq=False, slots=False)
class Project:
    """The files that share a config file. It can be sent to a worker, which builds its own host."""

    root: Path
    options: Mapping[str, Any]

    @cached_property
    def identity(self) -> str:
        """A text that is equal for projects that are."""
        return repr((str(self.root), self.options))

    @cached_property
    def excluded(self) -> PathGlobs:
        """The paths of the `exclude` option, which need not even be read."""
        globs = self.options.get("exclude")
        return PathGlobs(globs if isinstance(globs, list) else (), self.root)

    def __reduce__(self) -> tuple[Any, ...]:
        return Project, (self.root, self.options)


class Hosts:
    """Builds each project's host once in a process."""

    def __init__(self) -> None:
        self._hosts: dict[str, Host] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return Hosts, ()  # A worker that is not forked starts with none.

    def of(self, project: Project) -> Host:
        """Raises `PlainhookError` if the options are bad or a plugin is broken."""
        if project.identity not in self._hosts:
            command = AgentHost("command", lasting=False)
            host = Host(project.options, root=project.root, agent_host=command)
            self._hosts[project.identity] = host
            if broken := next((plugin.name for plugin in host.plugins if plugin.fault), None):
                raise PlainhookError(f"the {broken} plugin is broken; repair it or switch it off")
        return self._hosts[project.identity]

    def close(self) -> None:
        """Close every host."""
        for host in self._hosts.values():
            host.close()


class Projects:
    """Finds each directory's project."""

    def __init__(self, settings: Settings, hosts: Hosts, *, added_only: bool) -> None:
        self._settings, self._hosts = settings, hosts
        # It is `preserve` that tells added text from old.
        self._needed = {"preserve": True} if added_only else {}
        self._by_directory: dict[str, Project] = {}
        self._distinct: dict[str, Project] = {}

    def at(self, directory: Path | str) -> Project:
        """The project of a directory's files. Its options have been checked."""
        key = os.fspath(directory)
        if key not in self._by_directory:
            root, options = self._settings.project_options(Path(directory))
            project = Project(root, {**options, **self._needed})
            # One object for a project, so that its globs are compiled once.
            self._by_directory[key] = self._distinct.setdefault(project.identity, project)
            self._hosts.of(project)
        return self._by_directory[key]

    def is_strict(self, project: Project, file: Path) -> bool:
        """Whether a file of the project must be ASCII."""
        return self._hosts.of(project).reviews_leftovers(file)

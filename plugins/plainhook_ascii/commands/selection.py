"""From the command line's paths to the texts to judge, each with its project's host."""

import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import attrs
import click

from plainhook import Host, PlainhookError, files
from plainhook.cli import Settings, project_root
from plainhook.files import walk_files
from plainhook_ascii.commands import attributes
from plainhook_ascii.commands.git import ChangedFile, GitError, Repository
from plainhook_ascii.commands.history import History
from plainhook_ascii.commands.source import Source

_PROGRESS_SECONDS = 2


@attrs.frozen
class Skip:
    """A file that was passed over, or that `failed` to be read or written."""

    path: Path
    reason: str
    failed: bool = False


@attrs.frozen
class _Target:
    path: Path
    host: Host
    named: bool = False
    change: ChangedFile | None = None


class FileSelection:
    """One run over some files. One file's fault is noted in `skips`, and the run goes on."""

    def __init__(
        self, settings: Settings, paths: Sequence[Path], staged: bool, since: str | None
    ) -> None:
        self.skips: list[Skip] = []
        self.off_limits: Counter[str] = Counter()
        """For each git attribute, how many files of a directory it kept from being examined."""
        self.examined = 0
        self.staged, self.added_only = staged, staged or since is not None
        self._settings = settings
        self._project = cache(project_root)
        self._host_at = cache(self._build_host)
        if self.added_only:
            repository = click.get_current_context().with_resource(Repository(Path.cwd()))
            changes = repository.staged(since) if staged else repository.changed(since or "")
            self._attributes = attributes.look_up(change.path for change in changes)
            self._history = History(repository, changes, self._attributes, staged)
            self._targets = {target.path: target for target in self._changed(paths)}
            self._moved_lines = frozenset(self._history.removed_lines())
        else:
            self._targets = {target.path: target for target in self._whole(paths or [Path()])}
            self._attributes = attributes.look_up(self._targets)
        self._host(Path.cwd())  # Bad options are an error even with no file to judge.

    def __iter__(self) -> Iterator[Source]:
        shown = time.monotonic()
        for done, (path, target) in enumerate(self._targets.items()):
            if time.monotonic() - shown > _PROGRESS_SECONDS:
                click.echo(f"plainhook: {done} of {len(self._targets)} files", err=True)
                shown = time.monotonic()
            attribute = self._attributes[path].off_limits
            if attribute and target.named:
                self.skips.append(Skip(path, f"{attribute} in .gitattributes"))
            elif attribute:
                self.off_limits[attribute] += 1
            else:
                yield from self._examine(target)

    def load(self, path: Path) -> Source:
        """Read one of the selection's files as it is now."""
        host, change = self._targets[path].host, self._targets[path].change
        if not change:
            return Source(host, path, files.decode_text(files.read_bytes(path)))
        text = self._history.current(change)
        old_lines = self._moved_lines
        if not_added := self._history.lines_not_added(change, text):
            old_lines |= not_added
        return Source(host, path, text, self._history.previous(change), old_lines)

    def stage(self, source: Source) -> None:
        """Put a source's text in git's index."""
        if change := self._targets[source.path].change:
            self._history.stage(change, source.text)

    @property
    def failed(self) -> bool:
        return any(skip.failed for skip in self.skips)

    @contextmanager
    def noting_faults(self, path: Path) -> Iterator[None]:
        try:
            yield
        except files.Unexamined as error:
            self.skips.append(Skip(path, str(error)))
        except OSError as error:
            self.skips.append(Skip(path, error.strerror or str(error), failed=True))
        except GitError as error:
            self.skips.append(Skip(path, str(error), failed=True))

    def _examine(self, target: _Target) -> Iterator[Source]:
        with self.noting_faults(target.path):
            try:
                source = self.load(target.path)
            except files.Binary:
                if target.named:
                    raise
            else:
                self.examined += 1
                yield source

    def _whole(self, paths: Sequence[Path]) -> Iterator[_Target]:
        for given in paths:
            given.stat()  # A mistyped path stops the run before any file has changed.
            path = given.resolve()  # A link stays a link, and its target is judged by its own name.
            if path.is_dir():
                host = self._host(path)
                files = walk_files(path, submodules=False)
                yield from (_Target(Path(file), host) for file in files)
            else:
                yield _Target(path, self._host(path.parent), named=True)

    def _changed(self, paths: Sequence[Path]) -> Iterator[_Target]:
        by_path = {change.path: change for change in self._history.changes if not change.deleted}
        top = self._history.repository.top
        scopes = {path.resolve(): path for path in paths}
        for scope, given in scopes.items():
            if not scope.is_relative_to(top):
                raise PlainhookError(f"{given} is outside the repository at {top}")
            if scope not in by_path:
                given.stat()
        for path, change in by_path.items():
            if not scopes or not scopes.keys().isdisjoint((path, *path.parents)):
                yield _Target(path, self._host(path.parent), path in scopes, change)

    def _host(self, directory: Path) -> Host:
        """An agent that works here has this project's options, whatever lies deeper in it."""
        here = self._project(Path.cwd())
        if here and directory.is_relative_to(here):
            return self._host_at(here)
        return self._host_at(self._project(directory) or Path.cwd())

    def _build_host(self, root: Path) -> Host:
        # It is `preserve` that tells added text from old.
        host = self._settings.host(*["preserve"] * self.added_only, root=root)
        if broken := next((plugin.name for plugin in host.plugins if plugin.fault), None):
            raise PlainhookError(f"the {broken} plugin is broken; repair it or switch it off")
        return host

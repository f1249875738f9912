"""From the command line's paths to the texts to judge, each with its project's host."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import attrs
import click

from plainhook import Host, PlainhookError
from plainhook.cli import Settings, project_root
from plainhook_ascii import text_files
from plainhook_ascii.commands.git import Change, Repository
from plainhook_ascii.commands.source import Source
from plainhook_ascii.commands.walk import files_below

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
    change: Change | None = None


class Survey:
    """One run over some files. One file's fault is noted in `skips`, and the run goes on."""

    def __init__(
        self, settings: Settings, paths: Sequence[Path], staged: bool, since: str | None
    ) -> None:
        self.skips: list[Skip] = []
        self.examined = 0
        self._settings, self._staged = settings, staged
        self._added_only = staged or since is not None
        self._project = cache(project_root)
        self._host_at = cache(self._build_host)
        if self._added_only:
            self.repository = click.get_current_context().with_resource(Repository(Path.cwd()))
            changes = (
                self.repository.staged(since) if staged else self.repository.changed(since or "")
            )
            targets = self._changed(changes, paths)
        else:
            targets = self._whole(paths or [Path()])
        self._host(Path.cwd())  # Bad options are an error even with no file to judge.
        self._targets = {target.path: target for target in targets}

    def __iter__(self) -> Iterator[Source]:
        shown = time.monotonic()
        for done, target in enumerate(self._targets.values()):
            if time.monotonic() - shown > _PROGRESS_SECONDS:
                click.echo(f"plainhook: {done} of {len(self._targets)} files", err=True)
                shown = time.monotonic()
            with self.noting_faults(target.path):
                try:
                    source = self._load(target)
                except text_files.Binary:
                    if target.named:
                        raise
                else:
                    self.examined += 1
                    yield source

    @property
    def failed(self) -> bool:
        return any(skip.failed for skip in self.skips)

    @contextmanager
    def noting_faults(self, path: Path) -> Iterator[None]:
        try:
            yield
        except text_files.Unexamined as error:
            self.skips.append(Skip(path, str(error)))
        except OSError as error:
            self.skips.append(Skip(path, error.strerror or str(error), failed=True))

    def _load(self, target: _Target) -> Source:
        change, most = target.change, text_files.MOST_BYTES + 1
        if change and self._staged:
            text = text_files.decode(self.repository.read(change.new_blob, most))
        else:
            text = text_files.decode(text_files.read(target.path))
        old = self.repository.read(change.old_blob, most) if change else b""
        if len(old) == most:
            raise text_files.Unexamined(f"{text_files.TOO_LARGE} in the revision")
        return Source(target.host, target.path, old.decode("utf-8-sig", "replace"), text, change)

    def _whole(self, paths: Sequence[Path]) -> Iterator[_Target]:
        for given in paths:
            given.stat()  # A mistyped path stops the run before any file has changed.
            path = given.resolve()  # A link stays a link, and its target is judged by its own name.
            if path.is_dir():
                host = self._host(path)
                yield from (_Target(file, host) for file in files_below(path))
            else:
                yield _Target(path, self._host(path.parent), named=True)

    def _changed(self, changes: Sequence[Change], paths: Sequence[Path]) -> Iterator[_Target]:
        by_path = {self.repository.top / change.name: change for change in changes}
        scopes = {path.resolve(): path for path in paths}
        for scope, given in scopes.items():
            if not scope.is_relative_to(self.repository.top):
                raise PlainhookError(f"{given} is outside the repository at {self.repository.top}")
            if scope not in by_path:
                given.stat()
        for path, change in by_path.items():
            if not scopes or not scopes.keys().isdisjoint((path, *path.parents)):
                yield _Target(path, self._host(path.parent), change=change)

    def _host(self, directory: Path) -> Host:
        """An agent that works here has this project's options, whatever lies deeper in it."""
        here = self._project(Path.cwd())
        if here and directory.is_relative_to(here):
            return self._host_at(here)
        return self._host_at(self._project(directory) or Path.cwd())

    def _build_host(self, root: Path) -> Host:
        # It is `preserve` that tells added text from old.
        host = self._settings.host(*["preserve"] * self._added_only, root=root)
        if broken := next((plugin.name for plugin in host.plugins if plugin.fault), None):
            raise PlainhookError(f"the {broken} plugin is broken; mend it or switch it off")
        return host

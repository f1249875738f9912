"""From the command line's arguments to the texts to review, each with its project's options."""

import os
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import attrs
import click

from plainhook import PlainhookError
from plainhook.files import MAX_FILE_BYTES, PathGlobs, decode_text, read_bytes, walk_files
from plainhook_ascii.commands import attributes
from plainhook_ascii.commands.git import ChangedFile, Repository
from plainhook_ascii.commands.history import History
from plainhook_ascii.commands.projects import Project, Projects
from plainhook_ascii.commands.source import Source


@attrs.frozen
class Scope:
    """What the command line says about which text to review."""

    paths: Sequence[Path] = ()
    exclude: Sequence[str] = ()
    staged: bool = False
    since: str | None = None
    stdin_filename: Path | None = None
    messages_since: str | None = None

    def __attrs_post_init__(self) -> None:
        others = [path for path in self.paths if path != Path("-")]
        if len(others) < len(self.paths) and not self.stdin_filename:
            raise click.UsageError("- needs --stdin-filename, since a name tells the kind of file")
        ways = (others or self.added_only, self.stdin_filename, self.messages_since is not None)
        if sum(map(bool, ways)) > 1:
            flag = "--stdin-filename" if self.stdin_filename else "--messages-since"
            raise click.UsageError(f"{flag} cannot be combined with other text to review")

    @property
    def added_only(self) -> bool:
        """Whether text that git already has is left out."""
        return self.staged or self.since is not None


@attrs.frozen(eq=False)
class Target:
    """One text to review: a file, standard input, or a commit's message."""

    path: Path
    project: Project
    named: bool = False
    """Whether the user named this very file, and so should hear why it is skipped."""
    change: ChangedFile | None = None
    content: bytes | None = None
    """The text, if it comes from no file."""
    commit: str = ""


@attrs.frozen
class Skip:
    """A text that was not reviewed, or a file that could not be written."""

    target: Target
    reason: str
    exit_status: int = 0
    """0 if that is harmless, 1 if the text had to be ASCII, and 2 after an error."""


class Selection:
    """The `targets` of one run. Bad arguments and options raise here, before any file changes."""

    def __init__(self, scope: Scope, projects: Projects) -> None:
        self.scope = scope
        self.skips: list[Skip] = []
        self.off_limits: Counter[str] = Counter()
        """For each cause, such as a git attribute, how many files of a directory it kept out."""
        self.stdin = b""
        """Standard input, or as much of it as shows that it is too large."""
        self._projects = projects
        # On a command line, `/srv/app/docs` may be an absolute path, as from `$PWD/docs`.
        absolute = [f"/{glob}" for glob in scope.exclude if glob.startswith("/")]
        self._excluded = PathGlobs([*scope.exclude, *absolute], Path.cwd())
        if scope.messages_since is not None:
            self.targets = list(self._messages(scope.messages_since))
            return
        if scope.added_only:
            self.history = self._read_history()
            self._moved_lines = frozenset(self.history.removed_lines())
            found = self._changed_files()
        else:
            found = self._standard_input() if scope.stdin_filename else self._whole_files()
        by_path = {t.path: t for t in found if not self._is_excluded(t.path, t.project)}
        marks = self.history.attributes if scope.added_only else attributes.look_up(by_path)
        self.targets = []
        for path, target in by_path.items():
            attribute = marks[path].off_limits()
            if attribute and projects.is_strict(target.project, path):
                attribute = marks[path].off_limits(strict=True)
            if not attribute:
                self.targets.append(target)
            elif target.named:
                self.skips.append(Skip(target, f"{attribute} in .gitattributes"))
            else:
                self.off_limits[f"{attribute} in .gitattributes"] += 1

    def load(self, target: Target) -> Source:
        """Read a target as it is now. Raises `Unexamined` if it is not text."""
        if not target.change:
            data = read_bytes(target.path) if target.content is None else target.content
            return Source(target.path, decode_text(data))
        text = self.history.current(target.change)
        old_lines = self._moved_lines
        if not_added := self.history.lines_not_added(target.change, text):
            old_lines |= not_added
        return Source(target.path, text, self.history.previous(target.change), old_lines)

    def _is_excluded(self, path: os.PathLike[str], project: Project) -> bool:
        return self._excluded.matches(path) or project.excluded.matches(path)

    def _whole_files(self) -> Iterator[Target]:
        for given in self.scope.paths or [Path()]:
            given.stat()  # Raises for a mistyped path.
            path = given.resolve()  # A link stays a link, and its target is judged by its own name.
            if path.is_dir():
                yield from self._files_below(path)
            elif not self._is_excluded(given.absolute(), self._projects.at(path.parent)):
                yield Target(path, self._projects.at(path.parent), named=True)

    def _files_below(self, directory: Path) -> Iterator[Target]:
        def project_of(entry: os.DirEntry[str]) -> Project:
            return self._projects.at(os.path.dirname(entry))  # noqa: PTH120 - pathlib is slow

        def is_excluded_folder(entry: os.DirEntry[str]) -> bool:
            is_folder = entry.is_dir(follow_symlinks=False)
            return is_folder and self._is_excluded(entry, project_of(entry))

        def note(error: OSError) -> None:
            folder = Target(Path(error.filename), project)
            self.skips.append(Skip(folder, error.strerror or str(error), exit_status=2))

        project = self._projects.at(directory)  # Bad options are an error even with no file.
        for entry in walk_files(
            directory, submodules=False, skip=is_excluded_folder, on_error=note
        ):
            yield Target(Path(entry), project_of(entry))

    def _standard_input(self) -> Iterator[Target]:
        path = Path.cwd().joinpath(self.scope.stdin_filename or "").resolve()
        self.stdin = sys.stdin.buffer.read(MAX_FILE_BYTES + 1)
        yield Target(path, self._projects.at(path.parent), named=True, content=self.stdin)

    def _messages(self, since: str) -> Iterator[Target]:
        repository = Repository(Path.cwd())
        path = repository.top / "COMMIT_EDITMSG"  # The name tells the plugins what the text is.
        project = self._projects.at(repository.top)
        for commit, message in repository.messages(since):
            yield Target(path, project, named=True, content=message, commit=commit)

    def _read_history(self) -> History:
        repository = click.get_current_context().with_resource(Repository(Path.cwd()))
        staged, since = self.scope.staged, self.scope.since
        changes = repository.staged(since) if staged else repository.changed(since or "")
        marks = attributes.look_up(change.path for change in changes)
        self._projects.at(Path.cwd())  # Bad options are an error even with no file.
        return History(repository, changes, marks, staged)

    def _changed_files(self) -> Iterator[Target]:
        by_path = {change.path: change for change in self.history.changes if not change.deleted}
        top = self.history.repository.top
        asked = {path.resolve(): path for path in self.scope.paths}
        for path, given in asked.items():
            if not path.is_relative_to(top):
                raise PlainhookError(f"{given} is outside the repository at {top}")
            if path not in by_path:
                given.stat()
        for path, change in by_path.items():
            if not asked or not asked.keys().isdisjoint((path, *path.parents)):
                yield Target(path, self._projects.at(path.parent), path in asked, change)

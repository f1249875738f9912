"""Lists the files of one language in a scope, always in the same order."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path, PurePosixPath

import attrs

from plainhook import PlainhookError
from plainhook.files import walk_files
from plainhook_ast.errors import AstError
from plainhook_ast.languages import extensions_of, has_scripts
from plainhook_ast.worktree import check_relative

MAX_FILES = 10_000


@attrs.frozen
class Listing:
    """The files that a call will search, and warnings about those that it cannot."""

    sizes: dict[str, int]
    """Each file's size, in the order of their names."""
    truncated: bool
    warnings: list[str]


class Discovery:
    """Finds a call's files. With `ignoring`, folders lose their dot-names and ignored files."""

    def __init__(
        self, root: Path, language: str, include: list[str], exclude: list[str], ignoring: bool
    ) -> None:
        self._root, self._language, self._ignoring = root, language, ignoring
        self._included = _matcher(include or ["*"])
        self._excluded = _matcher(exclude)
        self._warnings: list[str] = []

    def listing(self, scopes: Sequence[str]) -> Listing:
        """List up to `MAX_FILES` files in `scopes`: files and folders, relative to the root."""
        sizes: dict[str, int] = {}
        truncated = False
        for name, size in self._files(scopes):
            truncated = len(sizes) == MAX_FILES and name not in sizes
            if truncated:
                break
            sizes[name] = size
        return Listing(dict(sorted(sizes.items())), truncated, self._warnings)

    def _files(self, scopes: Sequence[str]) -> Iterator[tuple[str, int]]:
        for scope in sorted(scopes):
            path, name = self._root / scope, PurePosixPath(scope)
            if any(self._excluded(str(each)) for each in (name, *name.parents) if each.name):
                continue
            if path.is_dir():
                yield from self._files_in_folder(scope)
            elif self._included(scope):
                yield scope, path.stat().st_size

    def _files_in_folder(self, scope: str) -> Iterator[tuple[str, int]]:
        """Walk down from the root, so that a folder which is ignored is never reached."""
        was_reached = scope == "."

        def skip(entry: os.DirEntry[str]) -> bool:
            nonlocal was_reached
            name = self._name(entry.path)
            was_reached |= name == scope
            if scope != "." and not name.startswith(f"{scope}/"):
                return not f"{scope}/".startswith(f"{name}/")  # Enter only the scope's parents.
            return (self._ignoring and entry.name.startswith(".")) or self._excluded(name)

        def warn(error: OSError) -> None:
            name = self._name(error.filename) or "."
            self._warnings.append(f"skipped: {name}/ cannot be read: {error.strerror}")

        ignore_files = (".ignore",) if self._ignoring else ()
        walk = partial(walk_files, gitignore=self._ignoring, ignore_files=ignore_files)
        try:
            for entry in walk(self._root, skip=skip, on_error=warn):
                with suppress(FileNotFoundError):  # Another program has just removed it.
                    if self._eligible(entry) and self._included(name := self._name(entry.path)):
                        yield name, entry.stat().st_size
        except PlainhookError as error:
            raise AstError("LIMIT_EXCEEDED", str(error)) from None
        if not was_reached:
            self._warnings.append(f"skipped: {scope} is ignored; name its files to search them")

    def _name(self, path: str) -> str:
        return path.removeprefix(str(self._root)).replace(os.sep, "/").lstrip("/")

    def _eligible(self, entry: os.DirEntry[str]) -> bool:
        """Whether a file may be in the language. An executable such as `bin/test` may be."""
        if "." not in entry.name and has_scripts(self._language):
            return bool(entry.stat().st_mode & 0o111)
        return entry.name.lower().endswith(extensions_of(self._language))


def _matcher(globs: Sequence[str]) -> Callable[[str], bool]:
    from wcmatch import glob

    for each in globs:
        if not each or each.startswith("!"):
            raise AstError("INVALID_ARGUMENT", f"the glob {each!a:.60} is empty or begins with '!'")
        check_relative(each)
    flags = glob.GLOBSTAR | glob.BRACE | glob.DOTGLOB | glob.MATCHBASE | glob.FORCEUNIX
    patterns = [each.removeprefix("./").rstrip("/") for each in globs]
    try:
        translated, _ = glob.translate(patterns, flags=flags)
        expressions = [re.compile(expression) for expression in translated]
    except Exception as error:  # wcmatch does not export what it raises for too many braces.
        raise AstError("INVALID_ARGUMENT", f"a glob cannot be used: {error}") from None
    return lambda name: any(expression.match(name) for expression in expressions)

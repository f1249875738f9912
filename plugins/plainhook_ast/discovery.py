"""Lists the files of one language in a scope, always in the same order."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING, Any

import attrs

from plainhook_ast.errors import AstError
from plainhook_ast.languages import extensions_of, has_scripts
from plainhook_ast.worktree import check_relative

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

MAX_FILES = 10_000
_MAX_IGNORE_BYTES = 1024 * 1024
_VCS_FOLDERS = {".git", ".hg", ".jj", ".svn"}

# Each set of rules with the directory that it is relative to, weakest first.
_Rules = list[tuple[str, "GitIgnoreSpec"]]


@attrs.frozen
class Listing:
    sizes: dict[str, int]
    """Each file's size, in the order of their names."""
    truncated: bool
    warnings: list[str]


class Discovery:
    """If `ignoring`, dot-names and what the ignore files list are left out of directories."""

    def __init__(
        self,
        root: Path,
        language: str,
        include: Sequence[str],
        exclude: Sequence[str],
        ignoring: bool,
    ) -> None:
        self._root, self._language, self._ignoring = root, language, ignoring
        self._included = _matcher(include or ["*"])
        self._excluded = _matcher(exclude)
        self._warnings: list[str] = []

    def listing(self, scopes: Sequence[str]) -> Listing:
        sizes: dict[str, int] = {}
        truncated = False
        for name, size in (file for scope in sorted(scopes) for file in self._files(scope)):
            if truncated := len(sizes) == MAX_FILES and name not in sizes:
                break
            sizes[name] = size
        return Listing(dict(sorted(sizes.items())), truncated, self._warnings)

    def _files(self, scope: str) -> Iterator[tuple[str, int]]:
        path, name = self._root / scope, PurePosixPath(scope)
        if any(self._excluded(str(each)) for each in (name, *name.parents) if each.name):
            return
        if path.is_dir():
            rules = self._inherited_rules(path)
            if name.name and _ignored(f"{path.as_posix()}/", rules):
                self._warnings.append(f"skipped: {scope} is ignored; name its files to search them")
            else:
                yield from self._walk(path, f"{scope}/" if name.name else "", rules)
        elif self._included(scope):
            yield scope, path.stat().st_size

    def _walk(self, directory: Path, prefix: str, rules: _Rules) -> Iterator[tuple[str, int]]:
        rules = rules + self._rules_in(directory)
        try:
            entries = sorted(os.scandir(directory), key=lambda entry: entry.name)
            for entry in entries:
                name, full = prefix + entry.name, f"{directory.as_posix()}/{entry.name}"
                if entry.name in _VCS_FOLDERS or (self._ignoring and entry.name.startswith(".")):
                    continue
                if entry.is_dir(follow_symlinks=False):
                    if not (self._excluded(name) or _ignored(f"{full}/", rules)):
                        yield from self._walk(Path(entry), f"{name}/", rules)
                elif (
                    entry.is_file(follow_symlinks=False)
                    and self._eligible(entry)
                    and self._included(name)
                    and not (self._excluded(name) or _ignored(full, rules))
                ):
                    yield name, entry.stat().st_size
        except OSError as error:
            self._warnings.append(f"skipped: {prefix or './'} cannot be read: {error.strerror}")

    def _eligible(self, entry: os.DirEntry[str]) -> bool:
        """A program with no extension may be a script, which shows only once it may be read."""
        if "." not in entry.name and has_scripts(self._language):
            return bool(entry.stat().st_mode & 0o111)
        return entry.name.lower().endswith(extensions_of(self._language))

    def _inherited_rules(self, directory: Path) -> _Rules:
        """From the top of the repository, which may be above the root, unless that ignores it."""
        top = next((d for d in (self._root, *self._root.parents) if (d / ".git").exists()), None)
        above = [d for d in reversed(directory.parents) if d.is_relative_to(top or self._root)]
        rules = [rule for parent in above for rule in self._rules_in(parent)]
        root = f"{self._root.as_posix()}/"
        return [rule for rule in rules if len(rule[0]) >= len(root) or not _ignored(root, [rule])]

    def _rules_in(self, directory: Path) -> _Rules:
        rules = []
        for name in (".git/info/exclude", ".gitignore", ".ignore") if self._ignoring else ():
            if not os.path.isfile(file := directory / name):  # noqa: PTH113 - it never raises
                continue
            if file.stat().st_size > _MAX_IGNORE_BYTES:
                where = os.path.relpath(file, self._root)
                raise AstError("LIMIT_EXCEEDED", f"{where} is larger than 1 MiB")
            lines = file.read_text("utf-8-sig", "surrogateescape").splitlines()
            rules.append((f"{directory.as_posix().rstrip('/')}/", _ignore_spec(lines)))
        return rules


def _ignore_spec(lines: list[str]) -> "GitIgnoreSpec":
    from pathspec import GitIgnoreSpec

    patterns: list[Any] = []
    for line in lines:
        with suppress(ValueError):  # git too passes over a line that it cannot read.
            patterns += GitIgnoreSpec.from_lines([line]).patterns
    return GitIgnoreSpec(patterns)


def _ignored(path: str, rules: _Rules) -> bool:
    verdicts = (spec.check_file(path.removeprefix(base)).include for base, spec in reversed(rules))
    return next((verdict for verdict in verdicts if verdict is not None), False)


def _matcher(globs: Sequence[str]) -> Callable[[str], bool]:
    from wcmatch import glob

    for each in globs:
        if not each or each.startswith("!"):
            raise AstError("INVALID_ARGUMENT", f"the glob {each!a:.60} is empty or begins with '!'")
        check_relative(each)
    flags = glob.GLOBSTAR | glob.BRACE | glob.DOTGLOB | glob.MATCHBASE | glob.FORCEUNIX
    try:
        translated, _ = glob.translate(
            [g.removeprefix("./").rstrip("/") for g in globs], flags=flags
        )
        expressions = [re.compile(expression) for expression in translated]
    except Exception as error:  # wcmatch does not export what it raises for too many braces.
        raise AstError("INVALID_ARGUMENT", f"a glob cannot be used: {error}") from None
    return lambda name: any(expression.match(name) for expression in expressions)

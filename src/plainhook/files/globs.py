"""Matches paths against globs in the style of gitignore."""

import os
import re
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path, PurePath
from typing import TYPE_CHECKING

from plainhook.errors import OptionsError

if TYPE_CHECKING:
    from wcmatch.glob import WcMatcher

_ABSOLUTE = "//"
_ESCAPES = str.maketrans({character: f"\\{character}" for character in "\\*?[]{},"})


class PathGlobs:
    """Globs that are relative to the directory `root`.

    `vendor` or `*.snap`, with no slash inside, matches that name at any depth. `docs/*.md` and
    `/README.md` match from `root`, and `//srv/docs` from the root of the file system. A glob that
    matches a directory covers everything in it.
    """

    def __init__(self, globs: Iterable[str], root: Path) -> None:
        self._globs = [glob for glob in globs if glob.rstrip("/")]
        self._root = root

    def matches(self, path: str | os.PathLike[str]) -> bool:
        """Whether a glob matches the path or, if that is a symbolic link, its target."""
        if not self._globs:
            return False
        given = self._root / path
        forms = map(PurePath, {os.path.normpath(given), os.path.realpath(given)})
        return any(self._matcher(form).match(form.as_posix().lstrip("/")) for form in forms)

    def _matcher(self, path: PurePath) -> "WcMatcher[str]":
        return self._inside if path.is_relative_to(self._root) else self._outside

    @cached_property
    def _inside(self) -> "WcMatcher[str]":
        return _compile(anchor_glob(glob, self._root) for glob in self._globs)

    @cached_property
    def _outside(self) -> "WcMatcher[str]":
        """For a file outside `root`, a bare name such as `*.snap` still counts."""
        top = Path(self._root.anchor)
        return _compile(
            anchor_glob(glob, self._root if glob.startswith("../") else top) for glob in self._globs
        )


def anchor_glob(glob: str, directory: Path) -> str:
    """Make a glob independent of any root: `docs/*.md` in `/srv/app` is `//srv/app/docs/*.md`."""
    glob = glob.rstrip("/")
    if not glob or glob.startswith((_ABSOLUTE, "!")):  # `exclude` warns of a leading `!`.
        return glob
    # As Windows writes a path: `docs\*.md`. Before any other sign, as in `\[id\]`, it escapes.
    glob = re.sub(r"\\(?=[\w.*]|\Z)", "/", glob).rstrip("/")
    below = glob.removeprefix("./").removeprefix("/") if "/" in glob else f"**/{glob}"
    while below.startswith("../"):
        below, directory = below.removeprefix("../"), directory.parent
    folder = directory.as_posix().strip("/").translate(_ESCAPES)
    return _ABSOLUTE + f"{folder}/{below}".lstrip("/")


def _compile(anchored: Iterable[str]) -> "WcMatcher[str]":
    from wcmatch import glob

    stems = [text.removeprefix(_ABSOLUTE) for text in anchored]
    # The same rules on every system, so that a Windows laptop and a Linux CI job agree.
    flags = glob.GLOBSTAR | glob.BRACE | glob.DOTGLOB | glob.FORCEUNIX
    try:
        return glob.compile([*stems, *(f"{stem}/**" for stem in stems)], flags=flags, limit=10_000)
    except Exception as error:  # wcmatch does not export what it raises for too many braces.
        raise OptionsError(f"a glob cannot be used: {error}") from None

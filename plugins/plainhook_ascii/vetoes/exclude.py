"""Substitutes nothing in files under the user's path globs."""

import logging
import os
from pathlib import Path

from wcmatch import glob

from plainhook import Context, FileReview, hookimpl

log = logging.getLogger("plainhook.exclude")

_FLAGS = glob.GLOBSTAR | glob.BRACE | glob.DOTGLOB


class Exclude:
    order = 400
    project_options = ()
    Options = tuple[str, ...]

    def __init__(self, context: Context) -> None:
        self._root = context.root
        self._globs = [form for text in context.options for form in _forms(text)]
        if any(text.startswith("!") for text in context.options):
            log.warning("exclude: a leading '!' is part of a name; globs cannot be negated")

    @hookimpl
    def review_file_change(self, event: FileReview) -> None:
        path = self._root / event.change.path
        # A link is excluded by its own name and by its target's.
        names = map(self._name, {os.path.normpath(path), os.path.realpath(path)})
        if any(glob.globmatch(name, self._globs, flags=_FLAGS) for name in names):
            event.veto(event.replacements, "the path is excluded")

    def _name(self, path: str) -> Path:
        """From the project's root, so that the directories above it never match."""
        file = Path(path)
        return file.relative_to(self._root if file.is_relative_to(self._root) else file.anchor)


def _forms(text: str) -> tuple[str, ...]:
    """As in gitignore, a bare name matches at any depth, and a directory covers its files."""
    text = text.rstrip("/")
    stem = text.removeprefix("./").removeprefix("/") if "/" in text else f"**/{text}"
    return (stem, f"{stem}/**") if text else ()

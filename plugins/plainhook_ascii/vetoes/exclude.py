"""Substitutes nothing in files under the user's path globs."""

import logging

from plainhook import Context, FileReview, Leftovers, hookimpl
from plainhook.files import PathGlobs

log = logging.getLogger("plainhook.exclude")


class Exclude:
    """Vetoes every replacement in a matching file, and spares what is left there."""

    order = 400
    project_options = ()
    Options = tuple[str, ...]

    def __init__(self, context: Context) -> None:
        self._globs = PathGlobs(context.options, context.root)
        if any(text.startswith("!") for text in context.options):
            log.warning("exclude: a leading '!' is part of a name; globs cannot be negated")

    @hookimpl
    def review_file_change(self, event: FileReview) -> None:
        if self._globs.matches(event.change.path):
            event.veto(event.replacements, "the path is excluded")

    @hookimpl
    def spare_user_text(self, event: Leftovers) -> None:
        if self._globs.matches(event.change.path):
            event.spare(event.positions)

"""Vetoes the substitutions that would change how a file parses or what it does."""

from plainhook import FileReview, hookimpl

order = 400
project_options = ()

PROSE = {".md", ".txt", ".rst"}
SYNTAX = frozenset("\"'`\\{}$%<>&|*;?#!")


@hookimpl
def review_file_change(event: FileReview) -> None:
    if event.change.path.suffix.lower() not in PROSE:
        unsafe = [(a, b, new) for a, b, new in event.replacements if SYNTAX.intersection(new)]
        event.veto(unsafe, "it could be read as syntax")  # type: ignore[arg-type]

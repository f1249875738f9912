"""Characters that are already in a file are the user's: only new ones are substituted."""

from plainhook import FileReview, hookimpl

order = 400
project_options = ()


@hookimpl
def review_file_change(event: FileReview) -> None:
    old, kept, start = set(event.change.before.splitlines()), set(), 0
    for line in event.change.after.splitlines(keepends=True):
        if line.rstrip("\r\n") in old:
            kept.update(range(start, start + len(line)))
        start += len(line)
    event.veto([r for r in event.replacements if r.start in kept], "already in the file")

"""Characters that are already in a file are the user's: only new ones are substituted."""

from plainhook import FileReview, hookimpl

order = 400
project_options = ()

_REASON = "already in the file"


@hookimpl
def review_file_change(event: FileReview) -> None:
    before, after = event.change.before, event.change.after
    if not before or any(veto.reason == _REASON for veto in event.vetoes):
        return  # When it is asked again, the answer is the same.
    pieces = {after[start:end] for start, end, _ in event.replacements}
    if before.isascii() and not any(map(str.isascii, pieces)):
        return
    from plainhook_ascii._alignment import TooDifferent, align  # Most commands never need it.

    try:
        alignment = align(after, before, [r.start for r in event.replacements])
    except TooDifferent:
        event.veto(event.replacements, "too much has changed to tell new text from old")
        return

    def is_old(start: int, end: int) -> bool:
        # A pass may also take the spaces or letters around the character that it is after.
        own = [at for at in range(start, end) if not after[at].isascii()] if end - start > 1 else []
        return any(alignment.find(at, at + 1) for at in own) or bool(alignment.find(start, end))

    event.veto([r for r in event.replacements if is_old(r.start, r.end)], _REASON, quiet=True)

"""Characters that are already in a file are the user's: only new ones are substituted."""

import re
from contextlib import suppress

from plainhook import Context, FileChange, FileReview, Leftovers, hookimpl
from plainhook.files import with_lf

_REASON = "already in the file"
_SHAFTS = re.compile(r"-(?=[->])|(?<=<)-")  # `--`, `->` and `<-` are typed for one character.


class Preserve:
    """Vetoes the replacement of characters that were already in the file."""

    order = 400
    project_options = ()

    def __init__(self, context: Context) -> None:
        self._context = context

    @hookimpl
    def review_file_change(self, event: FileReview) -> None:
        before, after = event.change.before, event.change.after
        if not before or any(veto.reason == _REASON for veto in event.vetoes):
            return  # Asked again, it would give the same answer.
        if self._changes_only_typography(event.change):
            event.veto(event.replacements, "the edit changes only typography", quiet=True)
            return
        pieces = {after[start:end] for start, end, _ in event.replacements}
        if before.isascii() and not any(map(str.isascii, pieces)):
            return
        from plainhook_ascii._alignment import TooDifferent, align  # Most commands never need it.

        try:
            alignment = align(after, before, [each.start for each in event.replacements])
        except TooDifferent:
            event.veto(event.replacements, "too much has changed to tell new text from old")
            return

        def is_old(start: int, end: int) -> bool:
            # A replacement may also take in the spaces or letters round its character.
            own = (at for at in range(start, end) if not after[at].isascii())
            return bool(alignment.find(start, end)) or any(alignment.find(at, at + 1) for at in own)

        old = [each for each in event.replacements if is_old(each.start, each.end)]
        event.veto(old, _REASON, quiet=True)

    @hookimpl
    def spare_user_text(self, event: Leftovers) -> None:
        change = event.change
        # Of a file that cannot be examined, only the text that an edit quotes is known.
        before = change.before or (change.quoted[0] if change.quoted else "")
        if before.isascii():
            return
        from plainhook_ascii._alignment import TooDifferent, align

        with suppress(TooDifferent):  # Then no character is known to be old.
            alignment = align(change.after, before, event.positions)
            event.spare(at for at in event.positions if alignment.find(at, at + 1))

    def _changes_only_typography(self, change: FileChange) -> bool:
        """Whether an edit does no more than turn `'` into a curly quote, say. That is meant."""
        if not (change.quoted and change.quoted[0]):
            return False
        texts = [with_lf(text) for text in change.quoted]
        table = self._context.substitutions
        rewritten = [self._context.rewrite(text, "file") for text in texts]
        by_table = ["".join(table.get(each, each) for each in text) for text in texts]
        pairs = (rewritten, by_table)
        return any(_SHAFTS.sub("", old) == _SHAFTS.sub("", new) for old, new in pairs)

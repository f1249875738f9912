"""The ways in which the model may have come to quote a file differently than it is."""

import re
from collections.abc import Iterator
from functools import partial

import attrs

from plainhook import Context, Replacement, Rewrite
from plainhook_ascii._matching import TYPOGRAPHY

_TYPOGRAPHY = re.compile(f"[{''.join(map(chr, TYPOGRAPHY))}]")


@attrs.frozen
class Lenses:
    """The rewrites through which the model may know one file."""

    context: Context
    shown: Rewrite | None
    """What a read does to the file's text, if anything."""

    def is_spelt_out(self, quoted: str) -> bool:
        """Whether `quoted` means just what it says, as it cannot stem from a rewritten read."""
        return self.shown is None or bool(self.shown(quoted))

    def for_quote(self, quoted: str) -> Iterator[Rewrite]:
        """The rewrites through which to look for `quoted`, the likeliest first."""
        if self.shown:
            yield self.shown
        if self.context.rewrite(quoted, "file") != quoted:
            # The model remembers what it sent, and the file has what that became.
            yield partial(self.context.replacements, surface="file")
        # The model typed `"` for a curly quote. OpenCode would match that, and flatten the line.
        yield self._flattened

    def _flattened(self, text: str) -> list[Replacement]:
        shown = self.shown(text) if self.shown else []
        taken = {at for start, end, _ in shown for at in range(start, end)}
        typed = (match for match in _TYPOGRAPHY.finditer(text) if match.start() not in taken)
        return sorted(shown + [Replacement(*m.span(), TYPOGRAPHY[ord(m[0])]) for m in typed])

"""Tells the model what to do about an edit that did not fit its file."""

import re

from plainhook import AfterTool, Context
from plainhook_suite.guard.changes import text_of

_SEVERAL = (
    "The old text fits several places. Read the file around the one that you mean, and include "
    "enough neighbouring lines to make it unique."
)
_NOWHERE = (
    "The file is not as you expect. Read it again around the target lines, and copy the old text "
    "exactly, with its indentation, before you try another edit."
)
# Each agent host words these failures in its own way.
_WORDINGS = {
    _SEVERAL: r"(?:found \d+|multiple) (?:matches|times|occurrences)|not unique",
    _NOWHERE: r"(?:could not|failed to) find|(?:string|text|replace) not found|invalid context",
}


def add_hint(event: AfterTool, context: Context) -> None:
    """Add advice to the error of an edit whose old text fits no place, or several."""
    if event.tool in ("edit", "patch") and (hint := _by_wording(event) or _by_file(event, context)):
        event.error.message += f"\n\n[edit recovery hint] {hint}"


def _by_wording(event: AfterTool) -> str:
    reason = event.error.message.partition("\n")[0].lower()  # The rest may quote the file.
    return next((hint for hint, words in _WORDINGS.items() if re.search(words, reason)), "")


def _by_file(event: AfterTool, context: Context) -> str:
    """The hint that the file itself suggests. Some frameworks say only that the tool failed."""
    match event.input:
        case {"path": str(path), "oldString": str(old)} if old and (text := text_of(context, path)):
            places = text.count(old.replace("\r\n", "\n"))
            if places > 1 and not event.input.get("replaceAll"):
                return _SEVERAL
            if places == 0:
                return _NOWHERE
    return ""

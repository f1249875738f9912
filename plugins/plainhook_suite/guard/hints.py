"""Tells the model what to do about an edit that did not fit its file."""

import re

from plainhook import AfterTool

# Each agent host words these failures in its own way.
_HINTS = {
    r"found \d+ (?:matches|times|occurrences)|multiple (?:matches|times|occurrences)"
    r"|(?:appears|occurs) \d+ times|not unique": (
        "The old text fits several places. Read the file around the one that you mean, and "
        "include enough neighbouring lines to make it unique."
    ),
    r"(?:could not|failed to) find|(?:string|text|replace|content)\W* (?:was )?not found"
    r"|invalid context|\bno match|did not appear": (
        "The file is not as you expect. Read it again around the target lines, and copy the old "
        "text exactly, with its indentation, before you try another edit."
    ),
}


def add_hint(event: AfterTool) -> None:
    if event.tool not in ("edit", "patch"):
        return
    reason = event.error.message.partition("\n")[0]  # The rest may quote the file.
    for pattern, hint in _HINTS.items():
        if re.search(pattern, reason, re.IGNORECASE):
            event.error.message += f"\n\n[edit recovery hint] {hint}"
            return

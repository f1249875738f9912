"""The end of a task's log, as the model may read it."""

import os
import re
from pathlib import Path

from plainhook_suite._shared.redaction import redact

_WINDOW_BYTES = 512 * 1024
_ESCAPE = r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)|[()].)"
_CONTROLS = dict.fromkeys([*range(0x09), *range(0x0E, 0x20)])
_PROMPT = r"""(?ix)
    [(\[]y(?:es)?/no?\b
  | \b(?:continue|overwrite|proceed|replace|(?:do|would|are)\ you)\b.*\?
  | \bpress\ (?:any\ key|\W?enter|\W?return)
  | \b(?:password|passphrase|username)\b[^:]*:\s*$
"""


def tail(log: Path, count: int, window: int = _WINDOW_BYTES) -> str:
    """The last lines, as a terminal would leave them, with secrets hidden."""
    try:
        with log.open("rb") as file:
            start = file.seek(max(0, file.seek(0, os.SEEK_END) - window))
            text = file.read(window).decode(errors="replace").rstrip()
    except FileNotFoundError:
        return ""
    if start:  # The cut may have halved a secret, which would no longer be recognised.
        text = "..." + text[1024:] if "\n" not in text else text.partition("\n")[2]
    text = redact(re.sub(_ESCAPE, "", text).translate(_CONTROLS))
    lines = text.rsplit("\n", count)[-count:]  # A list of every short line would take megabytes.
    # A progress bar redraws its line.
    return "\n".join(line.rstrip("\r").rpartition("\r")[2] for line in lines)


def prompt_in(log: Path) -> str:
    """A log's last line if it asks for input, as "Overwrite? (y/n)" does, or else ""."""
    line = tail(log, 1, 4096)[-1024:]
    return line if re.search(_PROMPT, line) else ""

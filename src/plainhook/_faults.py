"""Keeps one plugin's failure away from the others and from the user's turn."""

import logging

from plainhook._extras import MissingExtra
from plainhook.errors import explain

log = logging.getLogger("plainhook")

# Told apart by name, so that asyncio is not imported for it.
_INTERRUPTIONS = {"KeyboardInterrupt", "CancelledError", "GeneratorExit"}


def report_fault(plugin: str, doing: str, error: BaseException) -> None:
    """Log a plugin's failure, or raise `error` again if it is the caller being interrupted.

    Callers catch `BaseException`: a Rust extension's panic and `sys.exit` are no `Exception`.
    """
    if type(error).__name__ in _INTERRUPTIONS:
        raise error
    trace = None if isinstance(error, MissingExtra) else error
    log.error("plugin %r failed %s: %s", plugin, doing, explain(error), exc_info=trace)

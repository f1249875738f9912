"""Polling, because a fixed sleep is too short on a busy machine and too long on any other."""

import time

PATIENCE = 600
"""Seconds that a whole session may take. Only a hang should reach this, not a busy machine."""


def wait_for(predicate, timeout=120):
    """Return the first true value of `predicate()`, or raise TimeoutError."""
    deadline = time.monotonic() + timeout
    while not (value := predicate()):
        if time.monotonic() >= deadline:
            raise TimeoutError(f"{predicate!r} still gave {value!r} after {timeout} s")
        time.sleep(0.05)
    return value

"""Asks git, or another program that only looks, a question with a quick answer."""

import os
from collections.abc import Container, Sequence
from pathlib import Path

_SECONDS = 5


def output_of(argv: Sequence[str], folder: Path, statuses: Container[int] = (0,)) -> str | None:
    """What the program prints. None if it does not run, takes long or ends with another status."""
    import subprocess

    try:
        done = subprocess.run(
            argv, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, timeout=_SECONDS
        )
    except (OSError, ValueError, subprocess.TimeoutExpired):
        return None
    return os.fsdecode(done.stdout) if done.returncode in statuses else None


def git_output(
    arguments: Sequence[str], folder: Path, statuses: Container[int] = (0,)
) -> str | None:
    """A repository's own settings could name a program for git to run as its file monitor."""
    return output_of(["git", "-c", "core.fsmonitor=false", *arguments], folder, statuses)

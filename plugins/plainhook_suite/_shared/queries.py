"""Runs git, or another quick program that changes nothing, for its output."""

import os
from collections.abc import Container, Sequence
from pathlib import Path

_SECONDS = 5


def output_of(argv: Sequence[str], folder: Path, statuses: Container[int] = (0,)) -> str | None:
    """A program's output. None if it cannot run, times out or exits with another status."""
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
    """As `output_of`, for git. The repository's config may not name a file monitor to run."""
    return output_of(["git", "-c", "core.fsmonitor=false", *arguments], folder, statuses)

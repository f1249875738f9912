"""Finds the `opencode run` that this worker will end with. OpenCode tells plugins nothing of it."""

from contextlib import suppress
from pathlib import Path


def find_run_command() -> int | None:
    """The process id of `opencode run`, if the server is that command's own.

    V1 runs plugins in the command itself, and V2's `--standalone` in a child, `serve --stdio`.
    A shared server outlives the command. Without psutil no plugin has a reason to ask.
    """
    with suppress(ModuleNotFoundError):
        import psutil

        with suppress(psutil.Error):
            process = psutil.Process().parent()
            if process and "--stdio" in process.cmdline():
                process = process.parent()
            if process and "run" in process.cmdline()[1:]:
                return process.pid
    return None


def print_error(process_id: int, text: str) -> None:
    """Write a line where that process writes its errors, or else on the terminal."""
    for stream in (Path(f"/proc/{process_id}/fd/2"), Path("/dev/tty")):
        with suppress(OSError), stream.open("a", encoding="utf-8") as file:
            file.write(f"plainhook: {text}\n")
            return

"""Finds a command's exit status where a framework's shell tool reports one."""

import re

from plainhook import Json

# OpenAI's sandbox puts a header above the output.
_SANDBOX_HEADER = re.compile(r"Chunk ID: \w+\nWall time: .*\nProcess exited with code (-?\d+)\n")
# Pydantic AI's `run_command` labels its streams, and adds a last line unless the status is 0.
_HARNESS_LABELS = ("[stdout]\n", "[stderr]\n", "(no output)")
_HARNESS_FAILURE = re.compile(r"\n\[exit code: (-?\d+)\](?:\n\[.*\])?\Z")
_HARNESS_TIMEOUT = re.compile(r"\n\[Command timed out.*\]\Z")


def with_exit_status(metadata: object, tool: str, output: str) -> Json:
    """A result's metadata, with the status under V2's key `exit` if it is known."""
    metadata = metadata if isinstance(metadata, dict) else {}
    status = metadata.get("exit_code")
    if status is None:
        status = _status_in(tool, output)
    return {"exit": status} | metadata if isinstance(status, int) else metadata


def _status_in(tool: str, output: str) -> int | None:
    if tool in ("exec_command", "write_stdin") and (header := _SANDBOX_HEADER.match(output)):
        return int(header[1])
    if tool == "run_command" and output.startswith(_HARNESS_LABELS):
        if failure := _HARNESS_FAILURE.search(output):
            return int(failure[1])
        return None if _HARNESS_TIMEOUT.search(output) else 0
    return None

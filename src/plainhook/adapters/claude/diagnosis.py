"""Checks a Claude Code install by running its hook as Claude Code would."""

import json
import shlex
import subprocess
from collections.abc import Iterator
from pathlib import Path

from plainhook.adapters.claude import events, settings
from plainhook.errors import PlainhookError
from plainhook.finding import Finding

_START_SECONDS = 30
_REINSTALL = "run `plainhook install claude` again, with the same --project"


def diagnose(root: Path) -> Iterator[Finding]:
    """Nothing, if plainhook is not installed for Claude Code."""
    for file in (settings.user_file(), settings.project_file(root)):
        try:
            entries = settings.installed(file)
        except PlainhookError as error:
            yield Finding("claude", str(error), "correct that file")
            continue
        if entries and (missing := events.HANDLERS.keys() - entries.keys()):
            yield Finding("claude", f"{file} lacks {', '.join(sorted(missing))}", _REINSTALL)
        elif entries:
            fault = _try(entries["PreToolUse"]["command"], root)
            yield Finding("claude", fault or f"the hooks in {file} run", fault and _REINSTALL)


def _try(command: str, root: Path) -> str:
    event = json.dumps({"hook_event_name": "Setup", "session_id": "", "cwd": str(root)})
    try:
        done = subprocess.run(
            shlex.split(command), input=event.encode(), capture_output=True, timeout=_START_SECONDS
        )
    except (OSError, ValueError, subprocess.TimeoutExpired) as error:
        return f"the hook does not start: {error}"
    cause = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
    return f"the hook fails: {cause}" if done.returncode else ""

"""Checks a Claude Code install by running its hook as Claude Code would."""

import json
import shlex
import subprocess
from collections.abc import Iterator
from pathlib import Path

from plainhook._ui.finding import Finding
from plainhook.adapters.claude import events, settings
from plainhook.errors import PlainhookError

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
            yield from _try(entries["PreToolUse"]["command"], root, file)


def _try(command: str, root: Path, file: Path) -> Iterator[Finding]:
    event = json.dumps({"hook_event_name": events.CHECKUP, "session_id": "", "cwd": str(root)})
    try:
        done = subprocess.run(
            shlex.split(command), input=event.encode(), capture_output=True, timeout=_START_SECONDS
        )
        cause = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        reply = {} if done.returncode else json.loads(done.stdout)
    except (OSError, ValueError, subprocess.TimeoutExpired) as error:
        yield Finding("claude", f"the hook does not start: {error}", _REINSTALL)
        return
    if done.returncode:
        yield Finding("claude", f"the hook fails: {cause}", _REINSTALL)
    elif fault := reply.get("systemMessage"):
        yield Finding("claude", fault, "correct that option or plugin")
    else:
        yield Finding("claude", f"the hooks in {file} run")
    yield from (Finding(**each) for each in reply.get("findings", ()))

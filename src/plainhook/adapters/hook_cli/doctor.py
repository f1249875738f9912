"""Checks an agent's installed hooks by running one as the agent would."""

import json
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path

from plainhook import Finding, PlainhookError
from plainhook.adapters.hook_cli.command import CHECKUP
from plainhook.adapters.hook_cli.settings import Installed, Settings, argv_of, command, uncovered
from plainhook.adapters.hook_cli.table import HookAgent, Scope

_MAX_START_SECONDS = 30


def diagnose(agent: HookAgent, root: Path) -> Iterator[Finding]:
    """Check each install. There is no finding if plainhook is not installed for the agent."""
    # In the home folder, the project's file is the user's.
    scopes = {agent.settings.path(scope, root): scope for scope in reversed(agent.settings.scopes)}
    for file, scope in reversed(scopes.items()):
        try:
            installed = Settings(agent, scope, root).installed()
        except PlainhookError as error:
            yield Finding(agent.name, str(error), "correct that file")
            continue
        if installed:
            yield from _try_hook(agent, scope, installed, root)
            yield from agent.check(file, root)


def _reinstall(agent: HookAgent, scope: Scope) -> str:
    flag = "" if scope == "user" else f" --{scope}"
    return f"run `plainhook install {agent.name}{flag}` again"


def _try_hook(
    agent: HookAgent, scope: Scope, installed: list[Installed], root: Path
) -> Iterator[Finding]:
    remedy = _reinstall(agent, scope)
    if scope == "project" and not shutil.which("plainhook"):
        fault = "the project's hooks run `plainhook`, which is not on PATH"
        yield Finding(agent.name, fault, "install plainhook as a tool, with uv or pipx")
        return
    # A committed file may have come with any cloned repository, so its command is never run.
    argv = command(scope, "hook", agent.name) if scope == "project" else argv_of(installed[0].hook)
    event = json.dumps({"hook_event_name": CHECKUP, "cwd": str(root)})
    try:
        done = subprocess.run(
            argv, input=event.encode(), capture_output=True, timeout=_MAX_START_SECONDS
        )
        cause = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        reply = json.loads(done.stdout or "{}")
    except (OSError, ValueError, subprocess.TimeoutExpired) as error:
        yield Finding(agent.name, f"the hook does not start: {error}", remedy)
        return
    if "faults" not in reply:
        cause = cause or "it gave no answer, so it may run an older plainhook"
        yield Finding(agent.name, f"the hook fails: {cause}", remedy)
        return
    for fault in reply["faults"]:
        yield Finding(agent.name, fault, "correct that option or plugin")
    file = agent.settings.path(scope, root)
    if missing := uncovered(installed, reply["used"]):
        yield Finding(agent.name, f"{file} lacks hooks for {', '.join(missing)}", remedy)
    elif not reply["faults"]:
        yield Finding(agent.name, f"the hooks in {file} run")
    yield from (Finding(**each) for each in reply["findings"])

"""Checks an agent's installed hooks by running one as the agent would."""

import json
import shutil
import subprocess
from collections.abc import Iterator
from itertools import product
from pathlib import Path

from plainhook import Finding, PlainhookError
from plainhook.adapters.hook_cli.command import CHECKUP
from plainhook.adapters.hook_cli.event import Event, Outcome
from plainhook.adapters.hook_cli.settings import Installed, Settings, argv_of, command, uncovered
from plainhook.adapters.hook_cli.table import HookAgent, Scope
from plainhook.adapters.kit import Capability
from plainhook.files import repository_top

_MAX_START_SECONDS = 30


def diagnose(agent: HookAgent, root: Path) -> Iterator[Finding]:
    """Check each install. There is no finding if plainhook is not installed for the agent."""
    for file, (scope, folder) in _settings_files(agent, root).items():
        try:
            settings = Settings(agent, scope, folder)
            if not (installed := settings.installed()):
                continue
            settings.check_encoding()
        except PlainhookError as error:
            yield Finding(agent.name, str(error), "correct that file")
            continue
        yield from _try_hook(agent, scope, installed, file, root)
        yield from _try_reply(agent)
        yield from agent.check(file, root)


def _settings_files(agent: HookAgent, root: Path) -> dict[Path, tuple[Scope, Path]]:
    """The files that the agent loads if it starts in `root`, each with its scope and project."""
    top = (repository_top(root) or root) if agent.settings.covers_subfolders else root
    folders = [folder for folder in (root, *root.parents) if folder.is_relative_to(top)]
    files: dict[Path, tuple[Scope, Path]] = {}
    for scope, folder in product(agent.settings.scopes, folders):
        # In the home folder, the project's file is the user's.
        files.setdefault(agent.settings.path(scope, folder), (scope, folder))
    return files


def _reinstall(agent: HookAgent, scope: Scope) -> str:
    flag = "" if scope == "user" else f" --{scope}"
    return f"run `plainhook install {agent.name}{flag}` again"


def _try_reply(agent: HookAgent) -> Iterator[Finding]:
    """Check that the table's `reply` passes on what its capabilities promise."""
    promises = [
        (Capability.WRITES, "execute.before", "tool_input", Outcome(tool_input={"path": "a"})),
        (Capability.REFUSALS, "execute.before", "refusal", Outcome(refusal="No.")),
        (Capability.GATES, "experimental.idle", "follow_up", Outcome(follow_up="Go on.")),
    ]
    for capability, hook, field, outcome in promises:
        for name, handler in agent.events.items():
            if capability not in agent.capabilities or hook not in handler.hooks:
                continue
            event = Event({"hook_event_name": name})
            try:
                is_dropped = agent.reply(event, outcome) == agent.reply(event, Outcome())
            except (LookupError, TypeError):
                continue  # It reads a field that only the agent's own event has.
            if is_dropped:
                fault = f"the reply to {name} leaves out the outcome's {field}"
                yield Finding(agent.name, fault, "correct `reply` in the agent's table")


def _try_hook(
    agent: HookAgent, scope: Scope, installed: list[Installed], file: Path, root: Path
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
    if missing := uncovered(installed, reply["used"]):
        yield Finding(agent.name, f"{file} lacks hooks for {', '.join(missing)}", remedy)
    elif not reply["faults"]:
        yield Finding(agent.name, f"the hooks in {file} run")
    yield from (Finding(**each) for each in reply["findings"])

"""Finds the settings by which Copilot CLI would skip our hooks, for `plainhook doctor`."""

import os
from collections.abc import Iterator
from pathlib import Path

from plainhook import Finding
from plainhook.adapters.hook_cli import read_settings
from plainhook.files import repository_top


def home() -> Path:
    """The folder of the user's own Copilot settings."""
    return Path(os.environ.get("COPILOT_HOME") or Path.home() / ".copilot")


def user_hooks() -> Path:
    """The file for the hooks of a user's own install."""
    return home() / "hooks" / "plainhook.json"


def check_settings(file: Path, root: Path) -> Iterator[Finding]:
    """Check that Copilot, if it starts in `root`, will run the hooks in `file`."""
    in_project = (repository_top(root) or root) / ".github" / "copilot"
    shared, local = in_project / "settings.json", in_project / "settings.local.json"
    for settings in (file, home() / "settings.json", shared, local):
        if read_settings(settings).get("disableAllHooks") is True:
            yield Finding("copilot", f"{settings} switches hooks off", "remove `disableAllHooks`")
    # The user's own hooks need no trust, and answer in the place of a project's.
    if not user_hooks().exists() and _is_untrusted(root):
        fault = f"Copilot CLI skips {file}, since you have not trusted {root}"
        yield Finding("copilot", fault, "start copilot there, and trust the folder for the future")


def _is_untrusted(folder: Path) -> bool:
    config = home() / "config.json"
    if not config.exists():  # This user has never started Copilot, and may use another agent.
        return False
    if os.environ.get("COPILOT_ALLOW_ALL") == "true":  # Its other spellings grant no trust.
        return False
    match read_settings(config):
        case {"trustedFolders": list(trusted)} | {"trusted_folders": list(trusted)}:
            return not any(folder.is_relative_to(Path(str(each)).resolve()) for each in trusted)
    return True

"""Finds the settings by which Gemini CLI would skip our hooks, for `plainhook doctor`."""

import os
from collections.abc import Iterator
from pathlib import Path

from plainhook import Finding
from plainhook.adapters.hook_cli import read_settings

HOOK_NAME = "plainhook"
"""The name by which a user switches our hooks off and on in Gemini CLI."""

PROJECT_SETTINGS = ".gemini/settings.json"
"""The file that a team commits."""


def home() -> Path:
    """The folder of the user's own Gemini settings."""
    return Path(os.environ.get("GEMINI_CLI_HOME") or Path.home()) / ".gemini"


def user_settings() -> Path:
    """The file for the hooks of a user's own install."""
    return home() / "settings.json"


def check_settings(file: Path, root: Path) -> Iterator[Finding]:
    """Check that Gemini, if it starts in `root`, will run our hooks."""
    for settings in (user_settings(), root / PROJECT_SETTINGS):
        match read_settings(settings).get("hooksConfig"):
            case {"enabled": False}:
                remedy = "set `hooksConfig.enabled` to true"
                yield Finding("gemini", f"{settings} switches hooks off", remedy)
            case {"disabled": list(names)} if HOOK_NAME in names:
                remedy = f"enter `/hooks enable {HOOK_NAME}` in Gemini CLI"
                yield Finding("gemini", f"{settings} switches plainhook's hooks off", remedy)
    if os.environ.get("GEMINI_RESTRICTED_MODE") == "true":
        fault = "Gemini CLI runs no hooks in restricted mode"
        yield Finding("gemini", fault, "unset GEMINI_RESTRICTED_MODE")
        return
    match _is_trusted(root):
        case False:
            fault = f"Gemini CLI runs no hooks in {root}, which is not trusted"
            yield Finding("gemini", fault, "start gemini there, and enter /permissions")
        case None:  # No fault: Gemini asks, or else does not start.
            yield Finding("gemini", f"Gemini CLI will ask you to trust {root}, which hooks need")


def _is_trusted(folder: Path) -> bool | None:
    """Gemini's decision, in the order that it makes it. None if the user has made none."""
    if (forced := os.environ.get("GEMINI_CLI_TRUST_WORKSPACE")) in ("true", "false"):
        return forced == "true"
    match read_settings(user_settings()):
        case {"security": {"folderTrust": {"enabled": False}}}:
            return True
    file = os.environ.get("GEMINI_CLI_TRUSTED_FOLDERS_PATH") or home() / "trustedFolders.json"
    rules = read_settings(Path(file))
    for path in sorted(rules, key=len, reverse=True):  # The longest rule that fits wins.
        covered = Path(path).parent if rules[path] == "TRUST_PARENT" else Path(path)
        if folder.is_relative_to(covered.resolve()):
            return bool(rules[path] != "DO_NOT_TRUST")
    return None

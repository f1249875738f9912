"""The command line. A plugin adds a command with an entry point in `plainhook.commands`."""

from plainhook._config import project_file, project_root
from plainhook.cli.install import found_agents, install_agent
from plainhook.cli.settings import Settings, pass_settings

__all__ = [
    "Settings",
    "found_agents",
    "install_agent",
    "pass_settings",
    "project_file",
    "project_root",
]

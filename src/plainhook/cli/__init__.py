"""The command line. A plugin adds a command with an entry point in `plainhook.commands`."""

from plainhook.cli.settings import Settings, pass_settings
from plainhook.config import project_root

__all__ = ["Settings", "pass_settings", "project_root"]

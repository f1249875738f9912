"""Finds the directory whose state a command shows. Each one that an agent ran in has its own."""

from pathlib import Path

from plainhook import Store
from plainhook.cli import project_root
from plainhook_suite._shared.overclock import FOLDER


def state_root(plugin: str) -> Path:
    """The nearest directory with state of this plugin's, from here up to the project's top."""
    here = Path.cwd().resolve()
    top = project_root(here) or here
    for directory in (here, *here.parents):
        has_state = Store(directory, plugin).path.exists() or (directory / FOLDER).is_dir()
        if has_state or directory == top:
            return directory
    return here

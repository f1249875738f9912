"""Reads shell text without running it.

    script = read("cd web && sudo git clean -fd > log")
    [command.program for command in script.commands]    # cd, sudo, git

Script files, aliases and the values of variables are not seen.
"""

from plainhook_suite._shared.shell.reader import read
from plainhook_suite._shared.shell.script import Redirect, Script, SimpleCommand
from plainhook_suite._shared.shell.wrappers import SHELLS

__all__ = ["SHELLS", "Redirect", "Script", "SimpleCommand", "read"]

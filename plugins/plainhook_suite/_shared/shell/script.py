"""The records that describe a shell text: its commands and their redirections."""

import re

import attrs


@attrs.frozen
class Redirect:
    """A redirection, such as `2> log`. The `operator` lacks the file descriptor."""

    operator: str
    target: str
    """A file or a descriptor, unquoted. For `<<` and `<<<` it is the text that is fed in."""

    @property
    def writes(self) -> bool:
        """Whether it opens a file for writing. `2>&1` does not; `> /dev/null` does."""
        duplicates = self.operator == ">&" and re.fullmatch(r"\d+-?|-", self.target)
        return ">" in self.operator and not duplicates


@attrs.frozen
class SimpleCommand:
    """One program with its arguments. A bare assignment or redirection has no words."""

    words: tuple[str, ...]
    """The unquoted words. Expansions stay as written: `$HOME`, `$(date)`, `*.py`."""
    text: str
    """The command's source, with its own assignments and redirections."""
    assignments: tuple[str, ...] = ()
    """The `NAME=value` words before the program."""
    redirects: tuple[Redirect, ...] = ()
    """The command's own redirections, after those of the groups, loops and wrappers around it."""
    piped: bool = False
    """Whether its input comes from a pipe."""
    wrappers: tuple[str, ...] = ()
    """The programs that run it, outermost first, such as `sudo` and `sh`. They are listed too."""
    literal: bool = True
    """Whether the words are final, with no variable, substitution, glob or braces to expand."""

    @property
    def program(self) -> str:
        """The first word in lower case, without its directory or `.exe`."""
        path = self.words[0] if self.words else ""
        return path.replace("\\", "/").rpartition("/")[2].lower().removesuffix(".exe")


@attrs.frozen
class Script:
    """Every command of a text, in all branches. Each comes before the commands inside it."""

    commands: tuple[SimpleCommand, ...]
    parsed: bool
    """If false, some of the text was not understood, and commands may be missing or wrong."""

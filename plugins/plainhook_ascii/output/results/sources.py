"""Tells whether a tool result holds the text or the names of files, and of which."""

import glob
import os
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from plainhook import AfterTool, Context

FILE_TOOLS = ("read", "grep", "glob", "shell")
"""Text from any other tool may go back through a tool whose calls are not restored."""

# A command that prints files without naming one. After a pipe, these only filter another's output.
_PRINTS_FILES = re.compile(
    r"""(?: ^ | [;&(\n] | \|\| | \b(?:do|then|sudo) \s | \b xargs \s (?:[^\s|;&]+ \s){0,4}?
          | -exec \s | -l?c \s ["'] )
        [ \t]* (?: [\w./]*/ )?
        (?: cat|tac|bat|nl|head|tail|less|more|sed|awk|cut|sort|diff|jq|yq|[ef]?grep|rg|ag
          | git|ls|find|fd|tree|Get-Content ) (?: \s | $ )""",
    re.VERBOSE,
)
_WORD = re.compile(r"""[^\s"'`;&|<>()=,]+""")
_QUOTED = re.compile(r"""(?<=["'])[^"'\n]+(?=["'])""")
_CHANGE_OF_FOLDER = re.compile(r"""\bcd\s+["']?([^"';&|\n]*[^"';&|\s])""")
# `src/a.py:12:`, `+++ b/src/a.py` and `==> src/a.py <==`, as grep, diff and head name a file.
_NAMED_IN_OUTPUT = re.compile(r"(?m)^(?:\+\+\+ (?:b/)?|==> )?([^\s:]{1,300})(?::|\t| <==$|$)")
_MAX_NAMES = 2000


def quoted_files(context: Context, event: AfterTool, text: str) -> list[Path] | None:
    """The files that a result may quote, as far as can be told. None if it is not file text."""
    if event.tool == "read":
        name = event.input.get("path")
        return [context.workspace.resolve(name)] if isinstance(name, str) else []
    if event.tool in ("grep", "glob"):
        return []
    if event.tool != "shell":
        arguments = (value for value in event.input.values() if isinstance(value, str))
        return _existing(context, [""], [*arguments]) or None

    command = str(event.input.get("command", ""))
    workdir = str(event.input.get("workdir") or "")
    folders = [workdir, *(str(Path(workdir, to)) for to in _CHANGE_OF_FOLDER.findall(command))]
    named = _existing(context, folders, [*_WORD.findall(command), *_QUOTED.findall(command)])
    if not (named or _PRINTS_FILES.search(command)):
        return None
    return named + _existing(context, folders, _NAMED_IN_OUTPUT.findall(text))


def _existing(context: Context, folders: list[str], names: list[str]) -> list[Path]:
    """The files that any of the names, or patterns, stands for in any of the folders."""

    def candidates() -> Iterator[str]:
        for name in dict.fromkeys(names):
            for folder in folders:
                path = os.fspath(context.workspace.resolve(str(Path(folder, name))))
                yield path
                if "*" in name and "\0" not in path:
                    yield from glob.iglob(path)  # noqa: PTH207 (the pattern is absolute)

    found = filter(os.path.isfile, islice(candidates(), _MAX_NAMES))
    return [Path(path) for path in dict.fromkeys(found)]

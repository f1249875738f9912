"""Asks the agent host about a command, with the questions that OpenCode's shell tool asks."""

import os
from pathlib import Path

from plainhook import Context, ToolCall
from plainhook.files import repository_top
from plainhook_suite._shared import shell

_DECLARATIONS = {"", "declare", "export", "local", "readonly", "typeset", "unset"}


async def ask_to_run(context: Context, call: ToolCall, script: shell.Script, cwd: Path) -> None:
    """Ask for each command of a script and each folder outside the repository, or raise."""
    folders, commands = [cwd], []
    for command in script.commands:
        if command.wrappers:
            continue
        writes = any(redirect.writes for redirect in command.redirects)
        if not writes and (target := _destination(command)):
            folders.append(Path(os.path.realpath(folders[-1] / target)))
        elif writes or not _only_declares(command):
            commands += [command.text, *_outer_redirections(command)]
    if not (commands and script.parsed):
        commands.append(call.arguments["command"])

    top = repository_top(context.root) or context.root
    if outside := [(each / "*").as_posix() for each in folders if not each.is_relative_to(top)]:
        await context.ask(call, "external_directory", dict.fromkeys(outside))
    await context.ask(call, "shell", dict.fromkeys(commands))


def _destination(command: shell.SimpleCommand) -> str:
    """Where a `cd` goes, if the text alone tells."""
    match command.words:
        case ("cd" | "pushd", target) if command.literal and not target.startswith(("-", "+")):
            return os.path.expanduser(target)  # noqa: PTH111 (Path raises for an unknown user.)
    return ""


def _only_declares(command: shell.SimpleCommand) -> bool:
    return "".join(command.words[:1]) in _DECLARATIONS


def _outer_redirections(command: shell.SimpleCommand) -> list[str]:
    """The redirections of a group or loop around a command, as `> f` in `{ a; } > f`."""
    alone = shell.read(command.text).commands if command.redirects else ()
    own = {redirect for each in alone for redirect in each.redirects}
    outer = (redirect for redirect in command.redirects if redirect.writes and redirect not in own)
    return [f"{redirect.operator} {redirect.target}" for redirect in outer]

"""The `plainhook` command: finds subcommands, and turns faults into one line."""

import gc
import io
import logging
import os
import pkgutil
import sys
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any, NoReturn

import click

from plainhook.cli.settings import with_option_flags
from plainhook.errors import PlainhookError, explain

_OWN_COMMANDS = {
    "demo": "plainhook.cli.demo:demo",
    "doctor": "plainhook.cli.doctor:doctor",
    "install.kilo": "plainhook.cli.opencode:install",
    "install.opencode": "plainhook.cli.opencode:install",
    "mcp": "plainhook.cli.mcp:mcp",
    "opencode-paths": "plainhook.cli.opencode:paths",
    "plugins": "plainhook.cli.plugins:plugins",
    "rewrite": "plainhook.cli.rewrite:rewrite",
    "uninstall.kilo": "plainhook.cli.opencode:uninstall",
    "uninstall.opencode": "plainhook.cli.opencode:uninstall",
}
_AGENT_GROUPS = {
    "hook": "Answer an agent's command hook.",
    "install": "Add plainhook to an agent. With no name, offer each agent on this machine.",
    "uninstall": "Remove plainhook from an agent. With no name, offer each agent that has it.",
}
"""The commands that take an agent's name. Each entry point in `plainhook.agents` is one."""
_WITHOUT_A_NAME = {
    "install": "plainhook.cli.install:offer_found_agents",
    "uninstall": "plainhook.cli.uninstall:offer_installed_agents",
}


@cache
def _all_commands() -> dict[str, str]:
    """Each command's name, with its import path. This needs a scan of what is installed."""
    entry_points = metadata.entry_points()
    commands = {each.name: each.value for each in entry_points.select(group="plainhook.commands")}
    for agent in entry_points.select(group="plainhook.agents"):
        commands |= {f"{group}.{agent.name}": agent.value for group in _AGENT_GROUPS}
    return commands | _OWN_COMMANDS


class _LazyGroup(click.Group):
    """Imports a command only to run it. The name `install.x` is `plainhook install x`."""

    def __init__(self, *args: Any, prefix: str = "", **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._prefix = prefix

    def list_commands(self, ctx: click.Context) -> list[str]:
        names = (name for name in _all_commands() if name.startswith(self._prefix))
        return sorted({name.removeprefix(self._prefix).partition(".")[0] for name in names})

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        name = self._prefix + cmd_name
        if name in _AGENT_GROUPS:
            return _agent_group(name)
        target = _OWN_COMMANDS.get(name) or _all_commands().get(name)
        if not target:
            return None
        try:
            loaded = pkgutil.resolve_name(target)
            if isinstance(loaded, click.Command):
                return loaded
            if not self._prefix:
                raise PlainhookError("it is no click command")
            from plainhook.cli.agents import agent_command

            return agent_command(self._prefix.removesuffix("."), cmd_name)
        except Exception as error:  # One broken command must not stop `--help`.
            return _broken(cmd_name, f"{target} failed to load: {explain(error)}")


def _agent_group(name: str) -> click.Group:
    if name not in _WITHOUT_A_NAME:
        return _LazyGroup(name, prefix=f"{name}.", help=_AGENT_GROUPS[name])
    offer = pkgutil.resolve_name(_WITHOUT_A_NAME[name])
    return _LazyGroup(
        name,
        prefix=f"{name}.",
        help=_AGENT_GROUPS[name],
        params=offer.params,
        callback=offer.callback,
        invoke_without_command=True,
    )


def _broken(name: str, fault: str) -> click.Command:
    """A command that takes any arguments, and reports why the real one cannot run."""
    anything = {"ignore_unknown_options": True, "allow_extra_args": True}
    return click.Command(name, anything, lambda: _fail(fault), help=fault)


class _OneLineFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return f"plainhook: {record.getMessage()}"


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="plainhook", message="plainhook %(version)s")
@with_option_flags
def cli() -> None:
    """Keep a coding agent's text plain ASCII without harming a file."""


def main() -> NoReturn:
    """Run the command that `sys.argv` names, and exit."""
    # Python has `None` for a stream that the caller closed.
    sys.stdin = sys.stdin or Path(os.devnull).open()  # noqa: SIM115
    sys.stdout = sys.stdout or Path(os.devnull).open("w")  # noqa: SIM115
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # A narrow console must not stop a report.
            stream.reconfigure(errors="backslashreplace")
    handler = logging.StreamHandler()
    handler.setFormatter(_OneLineFormatter())
    logging.getLogger("plainhook").addHandler(handler)
    try:
        # On Windows click would expand `$name`, `~` and `*`, which mangles `routes/$id.tsx`.
        status = cli.main(prog_name="plainhook", standalone_mode=False, windows_expand_args=False)
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        status = 2
    except click.Abort:
        status = 130
    except click.ClickException as error:
        _fail(error.format_message())
    except PlainhookError as error:
        _fail(str(error))
    except OSError as error:
        _fail(f"{os.fsdecode(error.filename)}: {error.strerror}" if error.filename else str(error))
    gc.freeze()  # Otherwise a tenth of a short command goes on collecting as Python exits.
    sys.exit(status if isinstance(status, int) else 0)


def _fail(message: str) -> NoReturn:
    click.echo(f"plainhook: {' '.join(message.splitlines())}", err=True)
    # To an agent host, status 2 from a hook means "block this prompt or call".
    sys.exit(1 if _is_hook(sys.argv[1:]) else 2)


def _is_hook(arguments: list[str]) -> bool:
    while arguments and arguments[0].startswith("-"):
        takes_value = arguments[0] in ("--set", "--config")
        arguments = arguments[2 if takes_value else 1 :]
    return arguments[:1] == ["hook"]

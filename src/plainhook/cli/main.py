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

_GROUPS = {
    "hook": "Answer an agent host's command hook.",
    "install": "Add plainhook to an agent host.",
    "uninstall": "Remove plainhook from an agent host.",
}
_OWN = {
    "demo": "plainhook.cli.demo:demo",
    "doctor": "plainhook.cli.doctor:doctor",
    "hook.claude": "plainhook.cli.claude_hook:hook",
    "install.claude": "plainhook.cli.claude:install",
    "install.opencode": "plainhook.cli.opencode:install",
    "mcp": "plainhook.cli.mcp:mcp",
    "plugins": "plainhook.cli.plugins:plugins",
    "rewrite": "plainhook.cli.rewrite:rewrite",
    "uninstall.claude": "plainhook.cli.claude:uninstall",
    "uninstall.opencode": "plainhook.cli.opencode:uninstall",
}


@cache
def _every_command() -> dict[str, str]:
    """The host's commands and the plugins'. Only these need a scan of what is installed."""
    return {e.name: e.value for e in metadata.entry_points(group="plainhook.commands")} | _OWN


class _Commands(click.Group):
    """Imports a command only to run it. The name `install.x` is `plainhook install x`."""

    def __init__(self, *args: Any, prefix: str = "", **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._prefix = prefix

    def list_commands(self, ctx: click.Context) -> list[str]:
        names = (name for name in _every_command() if name.startswith(self._prefix))
        return sorted({name.removeprefix(self._prefix).partition(".")[0] for name in names})

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        name = self._prefix + cmd_name
        if name in _GROUPS:
            return _Commands(name, prefix=f"{name}.", help=_GROUPS[name])
        if not (target := _OWN.get(name) or _every_command().get(name)):
            return None
        try:
            command: click.Command = pkgutil.resolve_name(target)
        except Exception as error:  # It must not take `--help` down with it.
            return _broken(cmd_name, f"{target} failed to load: {explain(error)}")
        return command


def _broken(name: str, fault: str) -> click.Command:
    anything = {"ignore_unknown_options": True, "allow_extra_args": True}
    return click.Command(name, anything, lambda: _fail(fault), help=fault)


class _OneLine(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return f"plainhook: {record.getMessage()}"


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="plainhook", message="plainhook %(version)s")
@with_option_flags
def cli() -> None:
    """Keep a coding agent's text plain ASCII without harming a file."""


def main() -> NoReturn:
    gc.set_threshold(50_000)  # Starting up makes many objects and no garbage.
    # Python has `None` for a stream that the caller closed.
    sys.stdin = sys.stdin or Path(os.devnull).open()  # noqa: SIM115
    sys.stdout = sys.stdout or Path(os.devnull).open("w")  # noqa: SIM115
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # A narrow console must not stop a report.
            stream.reconfigure(errors="backslashreplace")
    handler = logging.StreamHandler()
    handler.setFormatter(_OneLine())
    logging.getLogger("plainhook").addHandler(handler)
    try:
        status = cli.main(prog_name="plainhook", standalone_mode=False)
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

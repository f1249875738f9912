"""The `plainhook` command: finds subcommands, and turns faults into one line."""

import io
import logging
import os
import sys
from functools import cache
from importlib import metadata
from typing import Any, NoReturn

import click

from plainhook.cli.settings import with_option_flags
from plainhook.errors import PlainhookError

_GROUPS = {
    "hook": "Answer an agent host's command hook.",
    "install": "Add plainhook to an agent host.",
    "uninstall": "Remove plainhook from an agent host.",
}


@cache
def _entry_points() -> metadata.EntryPoints:
    return metadata.entry_points(group="plainhook.commands")


class _Commands(click.Group):
    """Imports a command only to run it. The entry point `install.x` is `plainhook install x`."""

    def __init__(self, *args: Any, prefix: str = "", **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._prefix = prefix

    def list_commands(self, ctx: click.Context) -> list[str]:
        names = (name for name in _entry_points().names if name.startswith(self._prefix))
        return sorted({name.removeprefix(self._prefix).partition(".")[0] for name in names})

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        name = self._prefix + cmd_name
        if name in _entry_points().names:
            command: click.Command = _entry_points()[name].load()
            return command
        if cmd_name in self.list_commands(ctx):
            return _Commands(cmd_name, prefix=f"{name}.", help=_GROUPS.get(name))
        return None


class _OneLine(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return f"plainhook: {record.getMessage()}"


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="plainhook", message="plainhook %(version)s")
@with_option_flags
def cli() -> None:
    """Keep a coding agent's text plain ASCII without harming a file."""


def main() -> NoReturn:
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
    sys.exit(status if isinstance(status, int) else 0)


def _fail(message: str) -> NoReturn:
    click.echo(f"plainhook: {' '.join(message.splitlines())}", err=True)
    sys.exit(2)

"""`plainhook install claude` and `plainhook uninstall claude`."""

from pathlib import Path

import click

from plainhook import _config as config
from plainhook.adapters.claude import events
from plainhook.adapters.claude import settings as claude
from plainhook.cli.extras import warn_of_missing_extras
from plainhook.cli.settings import Settings, pass_settings

_project = click.option("--project", is_flag=True, help="For this project, not for this user.")


@click.command()
@_project
@pass_settings
def install(settings: Settings, project: bool) -> None:
    """Add hooks to Claude Code's settings. Options given with --set are saved in your config."""
    host = settings.host()  # Bad options are refused before anything is written.
    claude.write(file := _file(project), claude.entries(host, settings.file))
    click.echo(f"Installed the Claude Code hooks in {file}")
    if settings.overrides:
        click.echo(f"Saved your options, for all projects, in {config.save(settings.overrides)}")
    if host.tools:
        flags = ("--config", str(settings.file)) if settings.file else ()
        scope, server = "local" if project else "user", claude.command("mcp", *flags)
        click.echo(f"For the tools, run: claude mcp add -s {scope} {events.SERVER} -- {server}")
    warn_of_missing_extras(host.plugins, mcp=bool(host.tools))
    click.echo("Restart Claude Code to load them. `plainhook doctor` checks them.")


@click.command()
@_project
@pass_settings
def uninstall(_: Settings, project: bool) -> None:
    """Remove the hooks from Claude Code's settings. Your options and state stay."""
    removed = claude.write(file := _file(project), {})
    click.echo(f"Removed the hooks from {file}" if removed else f"plainhook is not in {file}")


def _file(project: bool) -> Path:
    return claude.project_file(Path.cwd()) if project else claude.user_file()

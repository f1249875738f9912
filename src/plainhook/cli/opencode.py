"""`plainhook install opencode` and `plainhook uninstall opencode`."""

import json
from pathlib import Path

import click

from plainhook import _config as config
from plainhook.adapters.opencode import install as installer
from plainhook.cli.extras import warn_of_missing_extras
from plainhook.cli.settings import Settings, pass_settings

_project = click.option("--project", is_flag=True, help="For this project, not for this user.")
_directory = click.option(
    "--dir",
    "directory",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="The plugin directory itself, which you then list in opencode.json.",
)


@click.command()
@_project
@_directory
@pass_settings
def install(settings: Settings, project: bool, directory: Path | None) -> None:
    """Write the OpenCode plugin. Options given with --set are saved in your config file."""
    target = _target(project, directory)
    if "plugins" in settings.overrides:
        raise click.UsageError("'plugins' counts only in opencode.json; set it there")
    host = settings.host()  # Bad options are refused before anything is written.
    installer.install(target, settings.file)
    click.echo(f"Installed the OpenCode plugin in {target}")
    if settings.overrides:
        click.echo(f"Saved your options, for all projects, in {config.save(settings.overrides)}")
    if directory:
        click.echo(
            'List that directory under "plugins" in opencode.json ("plugin" on OpenCode V1).'
        )
    entry = json.dumps({"plugin": [str(target)]}, ensure_ascii=False)
    click.echo(f"On OpenCode V1 the terminal UI also needs this in tui.json: {entry}")
    warn_of_missing_extras(host.plugins)
    click.echo("Restart OpenCode to load it. `plainhook doctor` checks it.")


@click.command()
@_project
@_directory
@pass_settings
def uninstall(_: Settings, project: bool, directory: Path | None) -> None:
    """Remove the OpenCode plugin. Your options and state stay."""
    target = _target(project, directory)
    removed = installer.uninstall(target)
    click.echo(f"Removed {target}" if removed else f"plainhook is not installed in {target}")


def _target(project: bool, directory: Path | None) -> Path:
    if project and directory:
        raise click.UsageError("give --project or --dir, not both")
    if directory:
        return directory.absolute()
    return installer.project_directory(Path.cwd()) if project else installer.global_directory()

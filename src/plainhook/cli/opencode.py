"""`plainhook install opencode` and `plainhook uninstall opencode`."""

import json
from pathlib import Path

import click

from plainhook.adapters.opencode import install as installer
from plainhook.cli import install as common
from plainhook.cli.settings import Settings, pass_settings

_directory = click.option(
    "--dir",
    "directory",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="The plugin directory itself, which you then list in opencode.json.",
)


@click.command()
@common.project_flag
@_directory
@common.dry_run_flag
@pass_settings
def install(settings: Settings, project: bool, directory: Path | None, dry_run: bool) -> None:
    """Write the OpenCode plugin. Options given with --set are saved in your config file."""
    target = _target(project, directory)
    if "plugins" in settings.overrides:
        raise click.UsageError("'plugins' counts only in opencode.json; set it there")
    if directory:  # Its options may be beside its entry in opencode.json.
        options = common.NewOptions(settings.overrides)
    else:
        options = common.NewOptions.choose(settings, is_shared=project)
    # Bad options are refused before anything is written.
    host = Settings(options.values, settings.file).host()
    if dry_run:
        _show_files(target, "write", installer.stale_files(target))
        options.save(dry_run)
        return
    installer.install(target, settings.file, is_shared=project)
    click.echo(f"Installed the OpenCode plugin in {target}")
    options.save(dry_run)
    if directory:
        click.echo(
            'List that directory under "plugins" in opencode.json ("plugin" on OpenCode V1).'
        )
    entry = json.dumps({"plugin": [str(target)]}, ensure_ascii=False)
    click.echo(f"On OpenCode V1 the terminal UI also needs this in tui.json: {entry}")
    if project:
        common.advise_on_sharing(target.parent)
    common.warn_of_missing_extras(host.plugins)
    click.echo("Restart OpenCode to load it. `plainhook doctor` checks it.")


@click.command()
@common.project_flag
@_directory
@common.dry_run_flag
@pass_settings
def uninstall(_: Settings, project: bool, directory: Path | None, dry_run: bool) -> None:
    """Remove the OpenCode plugin. Your options and state stay."""
    target = _target(project, directory)
    if dry_run:
        launch = installer.read_launch(target)
        _show_files(target, "remove", launch.files if launch else [])
        return
    removed = installer.uninstall(target)
    click.echo(f"Removed {target}" if removed else f"plainhook is not installed in {target}")


@click.command("opencode-paths", hidden=True)
def paths() -> None:
    """Tell a project's committed plugin where this machine's interpreter and log are."""
    click.echo(json.dumps(installer.own_paths()))


def _show_files(target: Path, action: str, names: list[str]) -> None:
    if names:
        click.echo(f"Would {action} the plugin in {target}: {', '.join(sorted(names))}")
    else:
        click.echo(f"Would leave the plugin's files in {target} as they are")


def _target(project: bool, directory: Path | None) -> Path:
    if project and directory:
        raise click.UsageError("give --project or --dir, not both")
    if directory:
        return directory.absolute()
    return installer.project_directory(Path.cwd()) if project else installer.global_directory()

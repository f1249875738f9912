"""`plainhook install` and `uninstall` for `opencode`, and for `kilo`, which has its plugin API."""

import json
from contextlib import suppress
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
    help="The plugin directory itself, which you then list in the agent's config.",
)


@click.command()
@common.project_flag
@_directory
@common.dry_run_flag
@pass_settings
def install(settings: Settings, project: bool, directory: Path | None, dry_run: bool) -> None:
    """Write the plugin. Options given with --set are saved in your config file."""
    program = _program()
    title = installer.PROGRAMS[program]
    target = _target(project, directory)
    if "plugins" in settings.overrides:
        raise click.UsageError(f"'plugins' counts only in {program}.json; set it there")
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
    click.echo(f"Installed the {title} plugin in {target}")
    options.save(dry_run)
    if program == "opencode":
        _advise_on_opencode(target, is_listed=bool(directory))
    elif directory:
        click.echo(f'List that directory under "plugin" in {program}.json.')
    if project:
        common.advise_on_sharing(target.parent)
    common.warn_of_missing_extras(host.plugins)
    click.echo(f"Restart {title} to load it. `plainhook doctor` checks it.")


@click.command()
@common.project_flag
@_directory
@common.dry_run_flag
@pass_settings
def uninstall(_: Settings, project: bool, directory: Path | None, dry_run: bool) -> None:
    """Remove the plugin. Your options and state stay."""
    target = _target(project, directory)
    if dry_run:
        launch = installer.read_launch(target)
        _show_files(target, "remove", launch.files if launch else [])
        return
    removed = installer.uninstall(target)
    if removed and project:
        with suppress(OSError):  # A folder that holds anything else stays.
            for folder in target.parents[:2]:
                folder.rmdir()
    click.echo(f"Removed {target}" if removed else f"plainhook is not installed in {target}")


@click.command("opencode-paths", hidden=True)
def paths() -> None:
    """Tell a project's committed plugin where this machine's interpreter and log are."""
    click.echo(json.dumps(installer.own_paths()))


def _program() -> str:
    """The name under which the command was called, which is one of `installer.PROGRAMS`."""
    return str(click.get_current_context().info_name)


def _advise_on_opencode(target: Path, *, is_listed: bool) -> None:
    if is_listed:
        click.echo(
            'List that directory under "plugins" in opencode.json ("plugin" on OpenCode V1).'
        )
    entry = json.dumps({"plugin": [str(target)]}, ensure_ascii=False)
    click.echo(f"On OpenCode V1 the terminal UI also needs this in tui.json: {entry}")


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
    if project:
        return installer.project_directory(Path.cwd(), _program())
    return installer.global_directory(_program())

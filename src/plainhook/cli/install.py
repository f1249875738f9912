"""What every `plainhook install NAME` shares, and `plainhook install` with no name."""

import os
import shutil
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Self

import attrs
import click

from plainhook import _config as config
from plainhook._plugins.checkup import missing_extras
from plainhook._plugins.discovery import Plugin
from plainhook.cli.settings import Settings, pass_settings
from plainhook.errors import PlainhookError
from plainhook.files import write_file

ABOUT_OPTIONS = "Options given with --set are saved in your config file."

project_flag = click.option(
    "--project", is_flag=True, help="For everyone in this project, in files that you commit."
)
dry_run_flag = click.option("--dry-run", is_flag=True, help="Show the change, and make none.")


@attrs.frozen
class NewOptions:
    """The options that an install saves: those of `--set`, or a first choice for the user."""

    values: dict[str, Any]
    is_first_choice: bool = False
    project_file: Path | None = None
    """Where they go, if not in the user's config file."""

    @classmethod
    def choose(cls, settings: Settings, *, is_shared: bool) -> Self:
        """Choose `recommended` unless there are options already."""
        if is_shared and settings.file:
            raise click.UsageError("--config is a path on this machine; use plainhook.toml instead")
        user_file = config.user_file()
        has_own = settings.file or (user_file.exists() and config.read(user_file))
        if settings.overrides or has_own or (is_shared and config.project_file(Path.cwd())):
            return cls(settings.overrides)
        project_file = Path.cwd() / "plainhook.toml" if is_shared else None
        return cls({"recommended": True}, True, project_file)

    def save(self, dry_run: bool) -> None:
        """Save the options and say so, or only say what would be saved."""
        if not self.values:
            return
        file = self.project_file or config.user_file()
        if dry_run:
            what = "the preset `recommended`" if self.is_first_choice else "your options"
            click.echo(f"Would save {what} in {file}")
            return
        if self.project_file:
            write_file(file, b"recommended = true\n")
        else:
            config.save(self.values)
        if self.is_first_choice:
            click.echo(f"You had no options yet, so the preset `recommended` is now on in {file}")
        else:
            click.echo(f"Saved your options, for all projects, in {file}")


def found_agents() -> list[str]:
    """The agents that `plainhook install` knows and that are on this machine, by name."""
    context = click.get_current_context()
    names = _agent_commands("install").list_commands(context)
    return [name for name in names if shutil.which(name) or _has_folder(name)]


def _has_folder(agent: str) -> bool:
    """An agent that runs in an editor is on no PATH, but has ~/.claude or ~/.config/opencode."""
    configs = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")
    return (Path.home() / f".{agent}").is_dir() or (configs / agent).is_dir()


def install_agent(name: str, *, project: bool = False, dry_run: bool = False) -> None:
    """Do what `plainhook install NAME` does in the current directory, from another command."""
    run_for_agent("install", name, project=project, dry_run=dry_run)


def run_for_agent(action: str, name: str, *, project: bool, dry_run: bool) -> None:
    """Run `plainhook ACTION NAME`, where the action is `install` or `uninstall`."""
    context = click.get_current_context()
    command = _agent_commands(action).get_command(context, name)
    if command is None:
        raise PlainhookError(f"there is no agent {name!a}; see `plainhook {action} --help`")
    flags = [flag for flag, is_on in (("--project", project), ("--dry-run", dry_run)) if is_on]
    with command.make_context(name, flags, parent=context) as inner:
        command.invoke(inner)


@click.command()
@project_flag
@dry_run_flag
@click.option("--yes", "-y", is_flag=True, help="Install in each agent found, without asking.")
@pass_settings
def offer_found_agents(_: Settings, project: bool, dry_run: bool, yes: bool) -> None:
    """The flags and the action of `plainhook install` itself."""
    if names_an_agent(has_flags=project or dry_run):
        return
    found = found_agents()
    if not found:
        known = ", ".join(_agent_commands("install").list_commands(click.get_current_context()))
        raise PlainhookError(f"found no agent on this machine; name one of {known}")
    click.echo(f"Found {', '.join(found)}.")
    for name in found if yes or dry_run else confirmed(found, "Install in"):
        click.echo()
        install_agent(name, project=project, dry_run=dry_run)


def names_an_agent(*, has_flags: bool) -> bool:
    """Whether `install` or `uninstall` has an agent's name, so that its own command runs next."""
    context = click.get_current_context()
    name = context.invoked_subcommand
    if name and has_flags:  # Ignoring --dry-run would make the change.
        raise click.UsageError(f"put the flags after the name: {context.command_path} {name} ...")
    return bool(name)


def confirmed(names: Iterable[str], question: str) -> list[str]:
    """The agents for which the user answers yes."""
    try:
        return [name for name in names if click.confirm(f"{question} {name}?", default=True)]
    except click.Abort as error:
        if isinstance(error.__context__, EOFError):
            raise PlainhookError("got no answer; name an agent, or give --yes") from None
        raise


def show_change(file: Path, old: str | None, new: str | None) -> None:
    """Print a file's change as a unified diff. None stands for no file."""
    import difflib

    names = [str(file) if text is not None else "/dev/null" for text in (old, new)]
    old_lines, new_lines = (old or "").splitlines(), (new or "").splitlines()
    # Lines of context are left out, since settings may hold keys.
    diff = difflib.unified_diff(old_lines, new_lines, names[0], names[1], n=0, lineterm="")
    click.echo("\n".join(diff) or f"Would leave {file} as it is")


def advise_on_sharing(installed: Path) -> None:
    """Say what a project install needs to work for others."""
    click.echo(f"Commit {installed}. It runs the `plainhook` on each user's PATH.")
    if not config.project_file(Path.cwd()):
        click.echo("The project has no options of its own yet. `plainhook init` writes them.")
    if not shutil.which("plainhook"):
        warning = "`plainhook` is not on your PATH; install it as a tool, with uv or pipx"
        click.echo(f"plainhook: {warning}", err=True)


def warn_of_missing_extras(plugins: Iterable[Plugin], *, mcp: bool = False) -> None:
    """Name the extras that the chosen plugins lack, before an agent runs into that."""
    for finding in missing_extras(plugins, mcp=mcp):
        click.echo(f"plainhook: {finding.text}; {finding.remedy}", err=True)


def _agent_commands(action: str) -> click.Group:
    context = click.get_current_context()
    top = context.find_root().command
    group = top.get_command(context, action) if isinstance(top, click.Group) else None
    assert isinstance(group, click.Group), "this runs only under the plainhook command"
    return group

"""`plainhook uninstall` with no name."""

from collections.abc import Iterator
from importlib import metadata
from pathlib import Path

import click

from plainhook.adapters.hook_cli.table import load_agent
from plainhook.adapters.opencode import install as opencode
from plainhook.cli import install as common
from plainhook.cli.agents import settings_to_uninstall
from plainhook.cli.settings import Settings, pass_settings
from plainhook.errors import explain


@click.command()
@common.project_flag
@common.dry_run_flag
@click.option("--yes", "-y", is_flag=True, help="Remove it from each agent, without asking.")
@pass_settings
def offer_installed_agents(_: Settings, project: bool, dry_run: bool, yes: bool) -> None:
    """The flags and the action of `plainhook uninstall` itself."""
    if common.names_an_agent(has_flags=project or dry_run):
        return
    found = sorted(_installed_agents(project))
    if not found:
        whom = "this project" if project else "this user; for a project's install, give --project"
        click.echo(f"plainhook is in no agent for {whom}.")
        return
    click.echo(f"plainhook is in {', '.join(found)}.")
    for name in found if yes or dry_run else common.confirmed(found, "Remove it from"):
        click.echo()
        common.run_for_agent("uninstall", name, project=project, dry_run=dry_run)


def _installed_agents(project: bool) -> Iterator[str]:
    for program in opencode.PROGRAMS:
        in_project = opencode.project_directory(Path.cwd(), program)
        if opencode.read_launch(in_project if project else opencode.global_directory(program)):
            yield program
    for entry_point in metadata.entry_points(group="plainhook.agents"):
        try:
            targets = settings_to_uninstall(
                load_agent(entry_point), "project" if project else "user"
            )
        except Exception as error:  # One agent's fault must not keep plainhook in the others.
            click.echo(f"plainhook: skipped {entry_point.name}: {explain(error)}", err=True)
            continue
        if any(target.installed() for target in targets):
            yield entry_point.name

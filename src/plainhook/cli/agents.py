"""`hook`, `install` and `uninstall` for each agent in the entry-point group `plainhook.agents`."""

import json
import shlex
import sys
from importlib import metadata
from pathlib import Path

import click

from plainhook.adapters.hook_cli import HookAgent, Scope
from plainhook.adapters.hook_cli import settings as hooks
from plainhook.adapters.hook_cli.command import Invocation, open_adapter, run_hook
from plainhook.adapters.hook_cli.table import load_agent
from plainhook.cli import install as common
from plainhook.cli.settings import Settings, pass_settings


def hook_command(agent: HookAgent) -> click.Command:
    """Build `plainhook hook NAME`."""

    @click.command(agent.name, help=f"Answer the {agent.title} hook event on standard input.")
    @click.option("--event", default="", help="The event, if the input does not name it.")
    @click.option("--project", is_flag=True, help="Do nothing if this user has an own install.")
    @pass_settings
    def hook(settings: Settings, event: str, project: bool) -> None:
        invocation = Invocation(settings.file, settings.overrides, event, project)
        click.echo(json.dumps(run_hook(agent, invocation, sys.stdin.buffer.read())))

    return hook


def install_command(agent: HookAgent) -> click.Command:
    """Build `plainhook install NAME`."""

    @click.command(agent.name, help=f"Add hooks to {agent.title}. {common.ABOUT_OPTIONS}")
    @common.project_flag
    @common.dry_run_flag
    @pass_settings
    def install(settings: Settings, project: bool, dry_run: bool, local: bool = False) -> None:
        scope, root = _scope(project, local), Path.cwd()
        options = common.NewOptions.choose(settings, is_shared=project)
        # Bad options are refused before anything is written.
        adapter = open_adapter(agent, root, Invocation(settings.file, options.values))
        with adapter.host as host:
            wanted = hooks.registrations(agent, scope, adapter, settings.file)
            plugins, has_tools = host.plugins, bool(host.tools)
        target = hooks.Settings(agent, scope, root)
        target.check_encoding()
        target.set_hooks({each.event: agent.settings.entry(each) for each in wanted})
        _apply(target, dry_run)
        if not dry_run:
            click.echo(f"Installed the {agent.title} hooks in {target.file}")
        options.save(dry_run)
        if dry_run:
            return
        if has_tools and agent.add_mcp_server:
            flags = ("--config", str(settings.file)) if settings.file else ()
            server = shlex.join(hooks.command(scope, "mcp", *flags))
            click.echo(f"For the tools, run: {agent.add_mcp_server(scope)} {server}")
        common.warn_of_missing_extras(plugins, mcp=has_tools)
        if project:
            common.advise_on_sharing(target.file)
        if agent.after_install:
            click.echo(agent.after_install)
        click.echo(f"Restart {agent.title} to load them. `plainhook doctor` checks them.")

    return _with_local_flag(agent, install)


def uninstall_command(agent: HookAgent) -> click.Command:
    """Build `plainhook uninstall NAME`."""

    @click.command(agent.name, help=f"Remove the {agent.title} hooks. Your options and state stay.")
    @common.project_flag
    @common.dry_run_flag
    @pass_settings
    def uninstall(_: Settings, project: bool, dry_run: bool, local: bool = False) -> None:
        scope = _scope(project, local)
        targets = settings_to_uninstall(agent, scope)
        found = [target for target in targets if target.installed()]
        for target in found:
            target.set_hooks({})
            _apply(target, dry_run)
            if not dry_run:
                click.echo(f"Removed the hooks from {target.file}")
        if not found:
            click.echo(f"plainhook is not in {targets[0].file}")
        elif agent.remove_mcp_server and not dry_run:
            click.echo(f"If you added the tools, also run: {agent.remove_mcp_server(scope)}")

    return _with_local_flag(agent, uninstall)


def settings_to_uninstall(agent: HookAgent, scope: Scope) -> list[hooks.Settings]:
    """The files that an uninstall looks in. Both of a project's files make an install for it."""
    has_local = scope == "project" and agent.settings.local
    scopes: list[Scope] = [scope, "local"] if has_local else [scope]
    return [hooks.Settings(agent, each, Path.cwd()) for each in scopes]


def agent_command(group: str, name: str) -> click.Command:
    """Build `plainhook GROUP NAME`, where the group is `hook`, `install` or `uninstall`."""
    builders = {"hook": hook_command, "install": install_command, "uninstall": uninstall_command}
    return builders[group](load_agent(metadata.entry_points(group="plainhook.agents")[name]))


def _with_local_flag(agent: HookAgent, command: click.Command) -> click.Command:
    if agent.settings.local:
        about = "For this user in this project, in a file that is not committed."
        command.params.insert(1, click.Option(["--local"], is_flag=True, help=about))
    return command


def _scope(project: bool, local: bool) -> Scope:
    if project and local:
        raise click.UsageError("give --project or --local, not both")
    return "project" if project else "local" if local else "user"


def _apply(target: hooks.Settings, dry_run: bool) -> None:
    if dry_run:
        common.show_change(target.file, target.old_text, target.text)
    else:
        target.save()

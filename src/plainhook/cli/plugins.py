"""`plainhook plugins`."""

import click

from plainhook._plugins.discovery import discover, in_order
from plainhook.cli.settings import Settings, pass_settings


@click.command()
@pass_settings
def plugins(settings: Settings) -> None:
    """List every plugin in the order it runs."""
    enabled = {plugin.name: plugin for plugin in settings.host().plugins}
    everything = in_order((discover() | enabled).values())
    width = max(len(plugin.name) for plugin in everything)
    for plugin in everything:
        state = "on" if plugin.name in enabled else "off"
        if plugin.fault:
            state = "failed"
        row = f"{plugin.order:>4}  {plugin.name:<{width}}  {state:<6}  {plugin.distribution}"
        click.echo(f"{row}  {plugin.fault}".rstrip())

"""Finds the extras that the chosen plugins lack, before an agent runs into that."""

from collections.abc import Iterable, Iterator

import click

from plainhook.discovery import Plugin
from plainhook.extras import install_command, is_installed
from plainhook.finding import Finding


def missing_extras(plugins: Iterable[Plugin], *, mcp: bool = False) -> Iterator[Finding]:
    """A built-in plugin names its extra in its entry point."""
    users: dict[str, list[str]] = {"mcp": ["the MCP server"]} if mcp else {}
    for plugin in plugins:
        for extra in plugin.source.extras if plugin.distribution == "plainhook" else ():
            users.setdefault(extra, []).append(plugin.name)
    for extra, names in users.items():
        if not is_installed(extra):
            text = f"the {extra} extra is not installed, and is needed by {', '.join(names)}"
            yield Finding("extra", text, f"run `{install_command(extra)}`")


def warn_of_missing_extras(plugins: Iterable[Plugin], *, mcp: bool = False) -> None:
    for finding in missing_extras(plugins, mcp=mcp):
        click.echo(f"plainhook: {finding.text}; {finding.remedy}", err=True)

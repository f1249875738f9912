"""Warns of the extras that the chosen plugins lack, before an agent runs into that."""

from collections.abc import Iterable

import click

from plainhook._plugins.checkup import missing_extras
from plainhook._plugins.discovery import Plugin


def warn_of_missing_extras(plugins: Iterable[Plugin], *, mcp: bool = False) -> None:
    for finding in missing_extras(plugins, mcp=mcp):
        click.echo(f"plainhook: {finding.text}; {finding.remedy}", err=True)

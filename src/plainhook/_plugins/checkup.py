"""Finds the extras that enabled plugins need and that are not installed."""

from collections.abc import Iterable, Iterator

from plainhook._extras import install_command, is_installed
from plainhook._plugins.discovery import Plugin
from plainhook._ui.finding import Finding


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

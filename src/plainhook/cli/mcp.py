"""`plainhook mcp`."""

import logging
import sys
from contextlib import redirect_stdout
from pathlib import Path

import click

from plainhook._agent_host import AgentHost
from plainhook.cli.settings import Settings, pass_settings

log = logging.getLogger("plainhook")


@click.command()
@click.option(
    "--root",
    type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path),
    help="The project, if it is not the current directory.",
)
@pass_settings
def mcp(settings: Settings, root: Path | None) -> None:
    """Serve the plugins' tools to an MCP client, on standard input and output."""
    import asyncio

    from plainhook.adapters.mcp import serve

    with redirect_stdout(sys.stderr):  # The SDK guards the stream only once it is serving.
        # With its state on disk, the client's hooks know what these tools have shown the model.
        host = settings.host(root=root, agent_host=AgentHost("mcp", resumes=True))
    if not host.tools:
        log.warning("no plugin with tools is on; try --set ast=true")
    asyncio.run(serve(host))

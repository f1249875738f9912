"""`plainhook hook claude`."""

import json
import logging
import os
import sys
from contextlib import redirect_stdout
from pathlib import Path

import attrs
import click

from plainhook import _config as config
from plainhook._agent_host import AgentHost
from plainhook.adapters.claude import events
from plainhook.adapters.claude.payload import Payload
from plainhook.cli.settings import Settings, pass_settings
from plainhook.errors import PlainhookError, explain


class _Warnings(logging.Handler):
    """Claude Code hides what a hook prints unless it fails, so these go into the reply."""

    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self.lines: list[str] = []

    def emit(self, record: logging.LogRecord) -> None:
        self.lines.append(f"plainhook: {record.getMessage()}")


@click.command()
@pass_settings
def hook(settings: Settings) -> None:
    """Answer the Claude Code hook event on standard input."""
    event, warnings = _read_event(), _Warnings()
    logging.getLogger("plainhook").addHandler(warnings)
    root = Path(os.environ.get("CLAUDE_PROJECT_DIR") or event.cwd)
    with redirect_stdout(sys.stderr):  # A plugin's `print` must not spoil the reply.
        try:
            host = settings.host(root=root, agent_host=AgentHost("claude", lasting=False))
        except Exception as error:
            warnings.lines.append(f"plainhook is off: {explain(error)}. Run `plainhook doctor`.")
            host = None
        if event.name not in ("UserPromptSubmit", events.CHECKUP):
            warnings.lines.clear()  # Faults in starting are the same each time: once a prompt does.
        if host:
            with host:
                reply = events.answer(events.bridge(host, None, None, lasting=False), event)
                if event.name == events.CHECKUP:
                    reply["findings"] = [attrs.asdict(finding) for finding in host.diagnose()]
        else:
            reply = events.answer_unaided(
                config.protected(settings.file, settings.overrides), event
            )
    lines = [*warnings.lines, *filter(None, [reply.get("systemMessage")])]
    click.echo(json.dumps(reply | ({"systemMessage": "\n".join(lines)} if lines else {})))


def _read_event() -> Payload:
    try:
        event = json.loads(sys.stdin.buffer.read())
    except (ValueError, RecursionError) as error:
        raise PlainhookError(f"standard input is not JSON: {error}") from None
    if not (isinstance(event, dict) and "hook_event_name" in event):
        raise PlainhookError("standard input is not a hook event: it has no hook_event_name")
    return Payload.from_json(event)

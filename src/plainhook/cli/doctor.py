"""`plainhook doctor`."""

import tempfile
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path

import click

from plainhook._sessions.store import state_directory
from plainhook._ui.finding import Finding
from plainhook.adapters.hook_cli.doctor import diagnose
from plainhook.adapters.hook_cli.table import load_agent
from plainhook.adapters.opencode import diagnosis as opencode
from plainhook.cli.settings import Settings, pass_settings
from plainhook.errors import PlainhookError, explain


@click.command()
@click.option(
    "--dir",
    "directory",
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="Check the OpenCode plugin in this directory.",
)
@pass_settings
def doctor(settings: Settings, directory: Path | None) -> int:
    """Check the options, and the install in each agent. Exit 1 on a fault."""
    findings = [*_check_options(settings), *_check_state(), *_check_installs(directory)]
    for finding in dict.fromkeys(findings):  # Agent hosts mostly share their options.
        click.echo(f"{'FAIL' if finding.remedy else 'ok':<5} {finding.topic:<8} {finding.text}")
        if finding.remedy:
            click.echo(f"{'':<14} To fix it, {finding.remedy}.")
    return int(any(finding.remedy for finding in findings))


def _check_state() -> Iterator[Finding]:
    state = state_directory()
    try:
        nearest = next(each for each in (state, *state.parents) if each.exists())
        with tempfile.TemporaryFile(dir=nearest) as trial:
            trial.write(b"?")  # A full disk may still take an empty file.
    except OSError as error:
        fault = f"cannot write in {state}: {error.strerror}"
        yield Finding("state", fault, "make that folder writable, with room to spare")


def _check_installs(directory: Path | None) -> list[Finding]:
    findings = list(opencode.diagnose(Path.cwd(), directory))
    if directory:
        remedy = "run `plainhook install opencode` with that --dir"
        return findings or [Finding("install", f"no OpenCode plugin at {directory}", remedy)]
    findings += opencode.diagnose(Path.cwd(), None, "kilo")
    for entry_point in metadata.entry_points(group="plainhook.agents"):
        try:
            findings += diagnose(load_agent(entry_point), Path.cwd())
        except Exception as error:  # One agent's fault must not hide the other findings.
            fault = f"cannot be checked: {explain(error)}"
            findings.append(Finding(entry_point.name, fault, "correct that, and check again"))
    absent = "plainhook is in no agent, for this project or this user"
    return findings or [Finding("install", absent, "run `plainhook install`")]


def _check_options(settings: Settings) -> Iterator[Finding]:
    try:
        host = settings.host()
    except PlainhookError as error:
        yield Finding("options", str(error), "correct or remove that where it is set")
        return
    plugins = host.plugins
    yield Finding("options", f"{len(plugins)} plugins are on")
    yield from host.diagnose()
    for plugin in plugins:
        if plugin.fault:
            remedy = f"repair {plugin.distribution}, or set {plugin.name} to false"
            yield Finding("plugin", f"{plugin.name}: {plugin.fault}", remedy)

"""`plainhook workflow`."""

from collections.abc import Iterator
from pathlib import Path

import click

from plainhook import Host, PlainhookError, needs_extra
from plainhook.cli import Settings, pass_settings
from plainhook_suite.workflow.pages import PackFile

# No Bash: an agent's file cannot hold it to commands that read.
_READING_TOOLS = "Read, Grep, Glob, WebFetch, WebSearch, Skill"


@click.group()
def workflow() -> None:
    """The commands, skills and agents of the workflow pack."""


@workflow.command()
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@click.option("--force", is_flag=True, help="Replace files that differ.")
@pass_settings
def export(settings: Settings, folder: Path, force: bool) -> None:
    """Write the pack in Claude Code's layout. DIR is usually .claude or ~/.claude."""
    host = settings.host("workflow")
    with needs_extra("suite"):
        import yaml  # noqa: F401 (Or the host would report the failure, and then so would we.)
    files = dict(_files(host))
    for plugin in host.plugins:
        if plugin.name == "workflow" and plugin.fault:
            raise PlainhookError(f"nothing was exported: {plugin.fault}")
    outcomes = [_write(folder / name, data, force) for name, data in files.items()]
    counts = (f"{outcomes.count(each)} {each}" for each in ("written", "unchanged", "kept"))
    click.echo(f"{folder}: {', '.join(counts)}")


def _files(host: Host) -> Iterator[tuple[Path, bytes]]:
    for command in host.catalog.commands:
        page = PackFile({"description": command.description}, command.template)
        yield Path("commands", f"{command.name}.md"), bytes(page)
    for agent in host.catalog.agents:
        tools = {"tools": _READING_TOOLS} if agent.read_only else {}
        fields = {"name": agent.name, "description": agent.description, **tools}
        page = PackFile(fields, agent.prompt)
        yield Path("agents", f"{agent.name}.md"), bytes(page)
    for skill in host.catalog.skills:
        folder = skill.path.parent
        for file in filter(Path.is_file, sorted(folder.rglob("*"))):
            yield Path("skills", skill.name, file.relative_to(folder)), file.read_bytes()


def _write(file: Path, data: bytes, force: bool) -> str:
    try:
        if file.is_file() and _lines(file.read_bytes()) == _lines(data):
            return "unchanged"
        if file.exists() or file.is_symlink():
            if not force:
                click.echo(f"kept your {file}, which differs; --force replaces it", err=True)
                return "kept"
            click.echo(f"replacing {file}", err=True)
            file.unlink()  # A link's target is some other file of the user's.
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(data)
    except OSError as error:
        raise PlainhookError(f"cannot write {file}: {error.strerror}") from None
    return "written"


def _lines(data: bytes) -> list[str]:
    """A file's lines, the same with or without a BOM, CRLF or a last line end."""
    return data.decode("utf-8-sig", "surrogateescape").splitlines()

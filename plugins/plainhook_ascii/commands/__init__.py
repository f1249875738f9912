"""`plainhook check` and `plainhook fix`: a write's substitutions and vetoes, for whole trees."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from plainhook.cli import Settings, pass_settings
from plainhook_ascii.commands import diff, report
from plainhook_ascii.commands.fixing import write_fixes
from plainhook_ascii.commands.selection import FileSelection

F = TypeVar("F", bound=Callable[..., Any])


def _choosing_files(command: F) -> F:
    for decorate in (
        click.option("--since", metavar="REV", help="Only text added since this git revision."),
        click.option("--staged", is_flag=True, help="Only text that git's index adds."),
        click.argument("paths", nargs=-1, type=click.Path(readable=False, path_type=Path)),
    ):
        command = decorate(command)
    return command


@click.command()
@_choosing_files
@click.option("--unsafe-fixes", is_flag=True, help="Fail for unsafe fixes too.")
@click.option(
    "--format", "style", type=click.Choice(list(report.FORMATS)), default="text", help="The report."
)
@pass_settings
def check(
    settings: Settings,
    paths: tuple[Path, ...],
    staged: bool,
    since: str | None,
    unsafe_fixes: bool,
    style: str,
) -> int:
    """List the characters that `plainhook fix` would replace.

    PATHS are files and directories, by default the current one. The exit status is 1 if there
    are any such characters, and 2 on an error.

    A fix that could change a program or break a link is marked as unsafe. It fails the check only
    with --unsafe-fixes, --staged or --since.
    """
    selection = FileSelection(settings, paths, staged, since)
    findings = {source.path: found for source in selection if (found := source.findings())}
    outcome = report.Report(
        findings, selection.skips, unsafe_fails=unsafe_fixes or selection.added_only
    )
    if text := "\n".join(report.FORMATS[style](outcome)):
        click.echo(text)
    counts = [sum(map(outcome.fails, found)) for found in findings.values()]
    unsafe = sum(finding.unsafe for found in findings.values() for finding in found)
    _summarize(selection, "to replace", counts)
    if unsafe and not outcome.unsafe_fails:
        _offer_unsafe_fixes(unsafe)
    elif unsafe and not unsafe_fixes:
        click.echo(f"{unsafe} unsafe: edit by hand, or use `fix --unsafe-fixes`.", err=True)
    return 2 if selection.failed else int(any(counts))


@click.command()
@_choosing_files
@click.option("--unsafe-fixes", is_flag=True, help="Also fix strings, values and headings.")
@click.option("--diff", "preview", is_flag=True, help="Print a patch and change nothing.")
@pass_settings
def fix(
    settings: Settings,
    paths: tuple[Path, ...],
    staged: bool,
    since: str | None,
    unsafe_fixes: bool,
    preview: bool,
) -> int:
    """Replace characters with ASCII in comments, docstrings and the prose of documents.

    PATHS are files and directories, by default the current one. The exit status is 2 on an error.

    Unsafe fixes can change what a program prints, or a heading's anchor: run your tests after them.
    """
    selection, counts, unsafe_left = FileSelection(settings, paths, staged, since), [], 0
    for source in selection:
        with selection.noting_faults(source.path):
            if preview:
                fixed, count = source.fixed(unsafe=unsafe_fixes)
            else:
                fixed, count = write_fixes(selection, source, unsafe=unsafe_fixes)
            if count and preview:
                name = report.relative(source.path)
                click.echo(diff.unified(name, source.text.encode(), fixed.text.encode()), nl=False)
            elif count:
                click.echo(f"{report.shown(source.path)}: {count} replaced")
            counts.append(count)
            if not unsafe_fixes:
                unsafe_left += sum(finding.unsafe for finding in fixed.findings())
    _summarize(selection, "to replace" if preview else "replaced", counts)
    if unsafe_left:
        _offer_unsafe_fixes(unsafe_left)
    return 2 if selection.failed else 0


def _summarize(selection: FileSelection, outcome: str, counts: list[int]) -> None:
    for skip in selection.skips:
        what = skip.reason if skip.failed else f"skipped: {skip.reason}"
        click.echo(f"plainhook: {report.shown(skip.path)}: {what}", err=True)
    for attribute, count in selection.off_limits.items():
        click.echo(f"plainhook: {_files(count)} skipped: {attribute} in .gitattributes", err=True)
    examined = _files(selection.examined)
    if any(counts):
        click.echo(f"{sum(counts)} {outcome} in {sum(map(bool, counts))} of {examined}.", err=True)
    else:
        click.echo(f"Nothing {outcome} in {examined}.", err=True)


def _offer_unsafe_fixes(count: int) -> None:
    click.echo(f"{count} more can be replaced with `fix --unsafe-fixes`.", err=True)


def _files(count: int) -> str:
    return "1 file" if count == 1 else f"{count} files"

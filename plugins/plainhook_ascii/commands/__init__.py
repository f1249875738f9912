"""`plainhook check` and `plainhook fix`: a write's substitutions and vetoes, for whole trees."""

import os
from collections.abc import Callable
from itertools import zip_longest
from pathlib import Path
from typing import Any, TypeVar

import attrs
import click

from plainhook.cli import Settings, pass_settings
from plainhook_ascii import text_files
from plainhook_ascii.commands import atomic, diff, report
from plainhook_ascii.commands.source import Source, lines
from plainhook_ascii.commands.survey import Survey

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
@click.option(
    "--format", "style", type=click.Choice(list(report.FORMATS)), default="text", help="The report."
)
@pass_settings
def check(
    settings: Settings, paths: tuple[Path, ...], staged: bool, since: str | None, style: str
) -> int:
    """List the characters that `plainhook fix` would replace.

    PATHS are files and directories, by default the current one. The exit status is 1 if there
    are any such characters, and 2 on an error.
    """
    survey = Survey(settings, paths, staged, since)
    findings = {source.path: found for source in survey if (found := source.findings())}
    if text := "\n".join(report.FORMATS[style](findings, survey.skips)):
        click.echo(text)
    counts = [sum(not finding.reason for finding in found) for found in findings.values()]
    _conclude(survey, "to replace", counts)
    return 2 if survey.failed else int(any(counts))


@click.command()
@_choosing_files
@click.option("--diff", "preview", is_flag=True, help="Print a patch and change nothing.")
@pass_settings
def fix(
    settings: Settings, paths: tuple[Path, ...], staged: bool, since: str | None, preview: bool
) -> int:
    """Replace characters with ASCII wherever that cannot harm the file.

    PATHS are files and directories, by default the current one. The exit status is 2 on an error.
    """
    survey, counts = Survey(settings, paths, staged, since), []
    for source in survey:
        text, count = source.fixed()
        if not count:
            continue
        with survey.noting_faults(source.path):
            if preview:
                name = report.relative(source.path)
                click.echo(diff.unified(name, source.text.encode(), text.encode()), nl=False)
            else:
                if staged:
                    _fix_staged(survey, source, text)
                else:
                    atomic.replace(source.path, source.text.encode(), text.encode())
                click.echo(f"{report.shown(source.path)}: {count} replaced")
            counts.append(count)
    _conclude(survey, "to replace" if preview else "replaced", counts)
    return 2 if survey.failed else 0


def _fix_staged(survey: Survey, staged: Source, text: str) -> None:
    """Fix the index, and the same lines of the working file. Unstaged work is not touched."""
    if staged.path.is_file() and not staged.path.is_symlink():
        data = text_files.read(staged.path)
        working = attrs.evolve(staged, text=text_files.decode(data))
        changed = {old for old, new in zip_longest(lines(staged.text), lines(text)) if old != new}
        rows = {row for row, line in enumerate(lines(working.text)) if line in changed}
        if (new := working.fixed(rows)[0].encode()) != data:
            atomic.replace(staged.path, data, new)
    # pre-commit holds unstaged work as a patch against the index, and a changed index strands it.
    if staged.change and not os.environ.get("PRE_COMMIT"):
        survey.repository.stage(staged.change, text.encode())


def _conclude(survey: Survey, outcome: str, counts: list[int]) -> None:
    for skip in survey.skips:
        what = skip.reason if skip.failed else f"skipped: {skip.reason}"
        click.echo(f"plainhook: {report.shown(skip.path)}: {what}", err=True)
    examined = f"{survey.examined} file{'s' * (survey.examined != 1)}"
    if any(counts):
        click.echo(f"{sum(counts)} {outcome} in {sum(map(bool, counts))} of {examined}.", err=True)
    else:
        click.echo(f"Nothing {outcome} in {examined}.", err=True)

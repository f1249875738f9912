"""The commands `plainhook check` and `plainhook fix`."""

import shutil
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from functools import cache, partial
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

import click

from plainhook.cli import Settings, pass_settings, project_file
from plainhook.files import PathGlobs, repository_top
from plainhook_ascii.commands import diff, report, sarif
from plainhook_ascii.commands.fixing import write_fixes
from plainhook_ascii.commands.runner import Runner
from plainhook_ascii.commands.selection import Scope

F = TypeVar("F", bound=Callable[..., Any])

_FORMATS = {
    "text": report.as_text,
    "json": report.as_json,
    "github": report.as_github,
    "sarif": sarif.as_sarif,
}


def _with_shared_flags(command: F) -> F:
    path = click.Path(readable=False, path_type=Path)
    for decorate in (
        click.option("--no-cache", is_flag=True, help="Neither read nor write the cache."),
        click.option("--stdin-filename", type=path, help="Read standard input as this file."),
        click.option("--exclude", multiple=True, metavar="GLOB", help="Leave these paths out too."),
        click.option("--since", metavar="REV", help="Only text added since this git revision."),
        click.option("--staged", is_flag=True, help="Only text that git's index adds."),
        click.argument("paths", nargs=-1, type=path),
    ):
        command = decorate(command)
    return command


@click.command()
@_with_shared_flags
@click.option("--messages-since", metavar="REV", help="Check commit messages in place of files.")
@click.option("--unsafe-fixes", is_flag=True, help="Fail for unsafe fixes too.")
@click.option("--statistics", is_flag=True, help="Count each character, in place of the list.")
@click.option(
    "--format", "style", type=click.Choice(list(_FORMATS)), default="text", help="The report."
)
@pass_settings
def check(
    settings: Settings,
    /,
    unsafe_fixes: bool,
    statistics: bool,
    style: str,
    no_cache: bool,
    **flags: Any,
) -> int:
    """List the characters that `plainhook fix` would replace.

    PATHS are files and directories, by default the current one. The exit status is 1 if there
    are any such characters, and 2 on an error. Under the `strict` option, any other non-ASCII
    character fails the check too.

    A fix that could change a program or break a link is marked as unsafe. It fails the check only
    with --unsafe-fixes, --staged, --since or `strict`.
    """
    if statistics and style not in ("text", "json"):
        raise click.UsageError(f"--statistics has no {style} format")
    scope = Scope(**flags)
    runner = Runner(settings, scope, "check", cached=not no_cache)
    _mention_unused_options(settings)
    findings = {target: reviewed.findings for target, _, reviewed in runner if reviewed.findings}
    outcome = report.Report(findings, runner.skips, unsafe_fixes or scope.added_only)
    count_each = partial(report.as_statistics, in_json=style == "json")
    _print(count_each(outcome) if statistics else _FORMATS[style](outcome))

    failing, passing = outcome.totals()
    files = sum(map(outcome.has_failure, findings.values()))
    _summarize(runner, "to replace", failing.total(), files)
    if scope.messages_since is None:
        _advise(failing, passing, unsafe_fixes)
    elif failing:
        click.echo("Reword them with `git commit --amend` or `git rebase -i`.", err=True)
    return _exit_status(runner, bool(failing))


@click.command()
@_with_shared_flags
@click.option("--unsafe-fixes", is_flag=True, help="Also fix strings, values and headings.")
@click.option("--diff", "preview", is_flag=True, help="Print a patch and change nothing.")
@pass_settings
def fix(
    settings: Settings, /, unsafe_fixes: bool, preview: bool, no_cache: bool, **flags: Any
) -> int:
    """Replace characters with ASCII in comments, docstrings and the prose of documents.

    PATHS are files and directories, by default the current one. With `-`, the fixed text goes to
    standard output. The exit status is 2 on an error. Under the `strict` option, other characters
    are escaped, and the exit status is 1 if any is left.

    Unsafe fixes can change what a program prints, or a heading's anchor: run your tests after them.
    """
    scope = Scope(**flags)
    runner = Runner(settings, scope, "unsafe fix" if unsafe_fixes else "fix", cached=not no_cache)
    _mention_unused_options(settings)
    _spare_own_exclusions(settings, runner)
    counts, left, fixed_input = [], {}, None
    for target, source, reviewed in runner:
        with runner.noting_faults(target):
            if reviewed.replaced and preview:
                old, new = source.text.encode(), reviewed.fixed_text.encode()
                click.echo(diff.unified(report.relative(target.path), old, new), nl=False)
            elif reviewed.replaced and scope.stdin_filename:
                fixed_input = reviewed.fixed_text.encode()
            elif reviewed.replaced:
                reviewed = write_fixes(runner, target, source, reviewed)
                click.echo(f"{report.shown(target)}: {reviewed.replaced} replaced")
            counts.append(reviewed.replaced)
            left[target] = reviewed.findings
    if scope.stdin_filename and not preview:  # An editor gets its text back, whatever happened.
        output = sys.stdout.buffer
        output.write(runner.selection.stdin if fixed_input is None else fixed_input)
        shutil.copyfileobj(sys.stdin.buffer, output)
        output.flush()

    must_be_ascii = {target: findings for target, findings in left.items() if findings.strict}
    still_failing = report.Report(must_be_ascii, (), unsafe_fails=False)
    _print(report.as_text(still_failing), err=True)
    _summarize(runner, "to replace" if preview else "replaced", sum(counts), sum(map(bool, counts)))
    failing, passing = report.Report(left, (), unsafe_fails=False).totals()
    _advise(failing, passing, unsafe_fixes)
    return _exit_status(runner, any(map(still_failing.has_failure, must_be_ascii.values())))


def _mention_unused_options(settings: Settings) -> None:
    """In a repository with no options, a user may expect their own to count."""
    here = Path.cwd()
    if (
        repository_top(here)
        and not (project_file(here) or settings.file)
        and settings.own_options()
    ):
        advice = "`plainhook init` gives it options that everyone shares"
        click.echo(f"plainhook: your own options do not count in a repository; {advice}", err=True)


def _spare_own_exclusions(settings: Settings, runner: Runner) -> None:
    """The user's own `exclude` changes no finding, but `fix` must not write where it forbids."""
    globs = settings.own_options().get("exclude")
    if not isinstance(globs, list):
        return
    matcher = cache(partial(PathGlobs, list(map(str, globs))))
    allowed = []
    for target in runner.selection.targets:
        if matcher(target.project.root).matches(target.path):
            runner.selection.off_limits["your own exclude option"] += 1
        else:
            allowed.append(target)
    runner.selection.targets = allowed


def _print(pieces: Iterator[str], *, err: bool = False) -> None:
    while text := "".join(islice(pieces, 1000)):
        click.echo(text, nl=False, err=err)


def _summarize(runner: Runner, outcome: str, characters: int, texts: int) -> None:
    for skip in runner.skips:
        what = skip.reason if skip.exit_status else f"skipped: {skip.reason}"
        click.echo(f"plainhook: {report.shown(skip.target)}: {what}", err=True)
    for cause, count in runner.selection.off_limits.items():
        click.echo(f"plainhook: {_count(count, 'file')} skipped: {cause}", err=True)
    noun = "file" if runner.selection.scope.messages_since is None else "commit message"
    examined = _count(runner.examined, noun)
    if characters:
        click.echo(f"{characters} {outcome} in {texts} of {examined}.", err=True)
    else:
        click.echo(f"Nothing {outcome} in {examined}.", err=True)


def _advise(failing: Counter[str], passing: Counter[str], unsafe_fixes: bool) -> None:
    if passing["unsafe"]:
        click.echo(f"{passing['unsafe']} more can be replaced with `fix --unsafe-fixes`.", err=True)
    if failing["unsafe"] and not unsafe_fixes:
        advice = "edit by hand, or use `fix --unsafe-fixes`"
        click.echo(f"{failing['unsafe']} unsafe: {advice}.", err=True)
    if failing["refused"]:
        advice = "reword, mark the line with `plainhook: ignore`, or extend `asciiOnly.allow`"
        click.echo(f"{failing['refused']} with no fix: {advice}.", err=True)


def _exit_status(runner: Runner, failed: bool) -> int:
    return max([int(failed), *(skip.exit_status for skip in runner.skips)])


def _count(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count} {noun}s"

"""`plainhook ast`: the search and replace tools on the command line."""

import asyncio
import json
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

import click

from plainhook import Host, PlainhookError, ToolResult
from plainhook.cli import Settings, pass_settings
from plainhook_ast.display import counted, skip_line

F = TypeVar("F", bound=Callable[..., Any])


def _scope_options(command: F) -> F:
    for option in (
        click.option("--exclude", multiple=True, metavar="GLOB", help="Leave these out."),
        click.option("--include", multiple=True, metavar="GLOB", help="Take only these files."),
        click.option(
            "-l", "--lang", "--language", "language", required=True, help="Such as python."
        ),
        click.option("--not", metavar="RULE", help="Not what fits this."),
        click.option("--has", metavar="RULE", help="Only what holds this."),
        click.option("--inside", metavar="RULE", help="Only within this pattern or JSON rule."),
        click.option("--kind", help="Only nodes of this kind."),
        click.argument("paths", nargs=-1),
    ):
        command = option(command)
    return command


@click.group()
def ast() -> None:
    """Search and rewrite code by its structure."""


@ast.command()
@click.argument("pattern")
@_scope_options
@click.option("-C", "--context", type=int, help="Lines to show around each match.")
@click.option("--max-results", type=int, help="Stop after this many matches.")
@pass_settings
def search(settings: Settings, /, pattern: str, **given: Any) -> None:
    """Show the code that matches PATTERN, in PATHS or the current directory."""
    limits = {"contextLines": given["context"], "maxResults": given["max_results"]}
    wanted = {"pattern": pattern, **_constraints(given), **_scope(given)}
    click.echo(_call(_host(settings), "search", **wanted, **limits).text)


@ast.command()
@click.argument("pattern")
@click.argument("replacement")
@_scope_options
@click.option("--max-files", type=int, help="Fail if more files would change.")
@click.option("--max-replacements", type=int, help="Fail if there are more replacements.")
@click.option("--skip", multiple=True, metavar="FILE:LINE", help="Leave this match out.")
@click.option("--apply", is_flag=True, help="Write the changes.")
@pass_settings
def replace(
    settings: Settings, /, pattern: str, replacement: str, apply: bool, **given: Any
) -> None:
    """Show the diff of rewriting PATTERN as REPLACEMENT. Only --apply writes it."""
    host = _host(settings)
    operations = [{"pattern": pattern, "replacement": replacement, **_constraints(given)}]
    limits = {"maxFiles": given["max_files"], "maxReplacements": given["max_replacements"]}
    scope = _scope(given) | {"skip": [*given["skip"]]}
    preview = _call(host, "replace", operations=operations, **scope, **limits)
    plan = preview.metadata
    if "planId" not in plan:
        click.echo(preview.text, err=True)
        return
    click.echo("".join(file["patch"] for file in plan["files"]).encode(), nl=False)
    for each in plan["skipped"]:
        click.echo(skip_line(each), err=True)
    for warning in plan["warnings"]:
        click.echo(f"Warning: {warning}", err=True)
    if apply:
        _call(host, "apply", planId=plan["planId"])
    totals = plan["totals"]
    what = f"{counted(totals['replacements'], 'replacement')} in {counted(totals['files'], 'file')}"
    click.echo(f"Wrote {what}." if apply else f"{what}. Add --apply to write.", err=True)


def _host(settings: Settings) -> Host:
    """A host with only this plugin, so that no tool is renamed and no result is rewritten."""
    host = Host({"ast": settings.options().get("ast") or True, "results": False})
    return click.get_current_context().with_resource(host)


def _constraints(given: dict[str, Any]) -> dict[str, Any]:
    """The values of `--kind`, `--inside`, `--has` and `--not`, each a pattern or a JSON rule."""

    def rule(text: str) -> object:
        with suppress(ValueError):
            if isinstance(value := json.loads(text), dict):
                return value
        return text

    return {name: rule(given[name]) for name in ("kind", "inside", "has", "not") if given[name]}


def _scope(given: dict[str, Any]) -> dict[str, Any]:
    # A shell completes paths in any form, and the tools take only relative ones.
    relative = [os.path.relpath(Path(path).resolve()) for path in given["paths"] or ["."]]
    globs = {"include": [*given["include"]], "exclude": [*given["exclude"]]}
    return {"language": given["language"], "paths": relative, **globs}


def _call(host: Host, tool: str, **arguments: Any) -> ToolResult:
    result = asyncio.run(host.call_tool(f"ast_grep_{tool}", arguments))
    if result.is_error:
        raise PlainhookError(result.text.partition("\n")[0])
    return result

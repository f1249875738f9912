"""`plainhook init`: the files that a team commits, so that everyone gets the same findings."""

import json
import os
import re
import shlex
import sys
from contextlib import chdir
from importlib import metadata
from pathlib import Path
from textwrap import indent

import click

from plainhook import PlainhookError
from plainhook.cli import found_agents, install_agent, project_file
from plainhook.files import (
    BOM,
    Unexamined,
    decode_text,
    mostly_crlf,
    read_bytes,
    repository_top,
    write_file,
)

_CONFIG = """\
# The options of `plainhook check`, `plainhook fix` and coding agents, for everyone and for CI.
{preset} = true

# Paths to leave alone:
# exclude = ["vendor", "*.snap"]

# Other options for some paths:
# [[overrides]]
# files = ["docs"]
# emojis = false
"""

_PRE_COMMIT_ENTRY = """\
- repo: local
  hooks:
    - id: plainhook-fix
      name: plainhook fix
      entry: plainhook fix --
      language: python
      additional_dependencies: [{requirement}]
      types: [text]
      require_serial: true
      stages: [pre-commit]
    - id: plainhook-commit-msg
      name: plainhook fix (commit message)
      entry: plainhook fix
      language: python
      additional_dependencies: [{requirement}]
      always_run: true
      stages: [commit-msg]
"""

_WORKFLOW = """\
name: plainhook
on: [push, pull_request]
permissions:
  contents: read
jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
      - run: {install}
      - run: plainhook check --format github
      - if: github.event_name == 'pull_request'
        run: plainhook check --format github --messages-since "origin/$GITHUB_BASE_REF"
"""

_REPOS_IN_BLOCK_STYLE = re.compile(
    r"^repos:[ \t]*(?:#.*)?\r?\n(?=(?:[ \t]*(?:#.*)?\r?\n)*+(?P<indent> *)-\s)", re.MULTILINE
)
"""The line `repos:`, where the next line that is not blank or a comment starts an item."""


@click.command()
@click.option("--strict", is_flag=True, help="Allow no non-ASCII character at all.")
@click.option("--pre-commit/--no-pre-commit", default=None, help="Add the pre-commit hooks.")
@click.option("--ci/--no-ci", default=None, help="Add a GitHub Actions workflow.")
@click.option("--agent", "agents", multiple=True, metavar="NAME", help="Set this agent up too.")
@click.option(
    "--from",
    "requirement",
    metavar="REQUIREMENT",
    help="What pre-commit and CI give to pip, such as git+URL@TAG. By default, this version.",
)
def init(
    strict: bool,
    pre_commit: bool | None,
    ci: bool | None,
    agents: tuple[str, ...],
    requirement: str | None,
) -> None:
    """Set a repository up for a team: write plainhook.toml, and offer hooks, CI and agents.

    On a terminal it asks about what the flags leave open. It is safe to run again.
    """
    top = repository_top(Path.cwd()) or Path.cwd()
    asking = _is_interactive()
    if asking and pre_commit is None:
        pre_commit = click.confirm("Fix each commit, with pre-commit?", default=True)
    if asking and ci is None:
        ci = click.confirm("Check each push, with GitHub Actions?", default=True)
    if asking and not agents:
        question = "Add plainhook to this project's settings for {}?"
        agents = tuple(name for name in found_agents() if click.confirm(question.format(name)))
    if pre_commit or ci:
        requirement = requirement or _own_requirement() or _ask_for_requirement(asking)

    _write_config(top, "strict" if strict else "recommended")
    if pre_commit and requirement:
        _add_pre_commit_hooks(top / ".pre-commit-config.yaml", requirement)
    if ci and requirement:
        install = json.dumps(f"pipx install {shlex.quote(requirement)}")  # JSON is YAML too.
        _create(top / ".github/workflows/plainhook.yml", _WORKFLOW.format(install=install))
    for agent in agents:
        with chdir(top):
            install_agent(agent, project=True)

    click.echo("Next: run `plainhook fix` and `plainhook check`, and commit.")
    if pre_commit:
        click.echo("In each clone, run `pre-commit install -t pre-commit -t commit-msg`.")
    offers = {"--pre-commit": pre_commit is None, "--ci": ci is None, "--agent NAME": not agents}
    if not asking and any(offers.values()):
        flags = " ".join(flag for flag, is_open in offers.items() if is_open)
        click.echo(f"For more, run `plainhook init {flags}`, or any part of that.")


def _is_interactive() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


def _own_requirement() -> str | None:
    """How another machine installs the very version that is running. None if it cannot."""
    distribution = metadata.distribution("plainhook")
    if not (record := distribution.read_text("direct_url.json")):  # It came from an index.
        return f"plainhook=={distribution.version}"
    origin = json.loads(record)
    if origin["url"].startswith("file:"):
        return None
    fragment = f"#subdirectory={origin['subdirectory']}" if "subdirectory" in origin else ""
    if vcs := origin.get("vcs_info"):
        return f"{vcs['vcs']}+{origin['url']}@{vcs['commit_id']}{fragment}"
    return f"{origin['url']}{fragment}"


def _ask_for_requirement(asking: bool) -> str:
    problem = "this plainhook was installed from a local path, which other machines do not have"
    if not asking:
        raise PlainhookError(f"{problem}; say where they get it, as in --from git+URL@TAG")
    return str(click.prompt(f"Note: {problem}.\nWhere do they get it? (such as git+URL@TAG)"))


def _write_config(top: Path, preset: str) -> None:
    existing = project_file(top)
    if existing and existing.parent == top:
        advice = "; for --strict, it needs `strict = true`" if preset == "strict" else ""
        click.echo(f"Kept {_name(existing)}{advice}")
    else:
        _create(top / "plainhook.toml", _CONFIG.format(preset=preset))


def _add_pre_commit_hooks(file: Path, requirement: str) -> None:
    """Insert text, and not rewrite the YAML, so that the user's comments and layout stay."""
    entry = _PRE_COMMIT_ENTRY.format(requirement=json.dumps(requirement))
    if not file.exists():
        _create(file, "repos:\n" + indent(entry, "  "))
        return
    try:
        text = decode_text(read_bytes(file))
    except Unexamined:
        text = ""
    body = text.removeprefix(BOM)
    if re.search(r"^[^#\n]*\bid:\W*plainhook-", body, re.MULTILINE):
        click.echo(f"Kept {_name(file)}, which has plainhook's hooks")
    elif repos := _REPOS_IN_BLOCK_STYLE.search(body):
        entry = indent(entry, repos["indent"]).replace("\n", "\r\n" if mostly_crlf(text) else "\n")
        end = len(text) - len(body) + repos.end()
        write_file(file, (text[:end] + entry + text[end:]).encode())
        click.echo(f"Added the hooks to {_name(file)}")
    else:
        click.echo(f"Left {_name(file)} as it is. Add this to its `repos` by hand:\n\n{entry}")


def _create(file: Path, text: str) -> None:
    if file.exists():
        click.echo(f"Kept {_name(file)}")
    else:
        write_file(file, text.encode())
        click.echo(f"Wrote {_name(file)}")


def _name(file: Path) -> str:
    return os.path.relpath(file)

"""Markdown files with front matter, and the records that they describe."""

import re
from functools import cache
from pathlib import Path
from typing import Any

import attrs

from plainhook import Agent, Command, PlainhookError, Skill, needs_extra
from plainhook_suite.workflow.read_only_shell import check_command

_PACK = Path(__file__).parent / "pack"
_PAGE = re.compile(r"---[ \t]*\n(.*?)^---[ \t]*$(.*)", re.DOTALL | re.MULTILINE)


@attrs.frozen
class PackFile:
    """A Markdown file: the `fields` of its front matter, and its body. `bytes` writes it."""

    fields: dict[str, Any]
    body: str

    def __bytes__(self) -> bytes:
        import yaml

        front = yaml.safe_dump(self.fields, sort_keys=False, allow_unicode=True, width=10_000)
        return f"---\n{front}---\n\n{self.body}\n".encode()


def read(file: Path) -> PackFile:
    """Parse a file. Raises `PlainhookError` unless its front matter has a description."""
    with needs_extra("suite"):
        import yaml

    try:
        parts = _PAGE.fullmatch(file.read_text("utf-8-sig"))
        fields = parts and yaml.safe_load(parts[1])
    except (OSError, ValueError, yaml.YAMLError) as error:
        raise PlainhookError(f"cannot read {file}: {' '.join(str(error).split())}") from None
    if not (parts and isinstance(fields, dict) and isinstance(fields.get("description"), str)):
        raise PlainhookError(f"{file} must begin with front matter that has a description")
    return PackFile(fields, parts[2].strip())


def skill_files(folder: Path) -> list[Path]:
    """The `NAME/SKILL.md` files in a folder, in any letter case."""
    return sorted(folder.glob("*/[Ss][Kk][Ii][Ll][Ll].[Mm][Dd]"))


def skill(file: Path) -> Skill:
    """The skill in a `SKILL.md`, which is named after its folder."""
    page = read(file)
    return Skill(file.parent.name, page.fields["description"].strip(), page.body, file)


@cache
def skills() -> tuple[Skill, ...]:
    """The pack's skills."""
    return tuple(map(skill, skill_files(_PACK / "skills")))


@cache
def commands() -> tuple[Command, ...]:
    """The pack's slash commands."""
    return tuple(
        Command(name, page.fields["description"], page.body)
        for name, page in _pages("commands").items()
    )


@cache
def agents() -> tuple[Agent, ...]:
    """The pack's agents."""
    found = []
    for name, page in _pages("agents").items():
        about, mode, read_only = (page.fields[key] for key in ("description", "mode", "readOnly"))
        found.append(Agent(name, about, page.body, mode, read_only, check_command=check_command))
    return tuple(found)


@cache
def agent_names() -> frozenset[str]:
    """The names of the pack's agents, which are known without the extra that parses YAML."""
    return frozenset(file.stem for file in (_PACK / "agents").glob("*.md"))


def _pages(kind: str) -> dict[str, PackFile]:
    return {file.stem: read(file) for file in sorted((_PACK / kind).glob("*.md"))}

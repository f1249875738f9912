"""Agents, skills and slash commands that plugins add to an agent host."""

from pathlib import Path
from typing import Literal

import attrs


@attrs.frozen
class Agent:
    name: str
    description: str
    prompt: str
    mode: Literal["primary", "subagent", "all"] = "all"
    read_only: bool = False


@attrs.frozen
class Skill:
    name: str
    description: str
    content: str
    path: Path


@attrs.frozen
class Command:
    """`$ARGUMENTS` in the template stands for what the user typed after the command."""

    name: str
    description: str
    template: str


@attrs.frozen
class Catalog:
    agents: tuple[Agent, ...]
    skills: tuple[Skill, ...]
    commands: tuple[Command, ...]

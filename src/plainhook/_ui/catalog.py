"""Agents, skills and slash commands that plugins add to an agent host."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Literal

import attrs

from plainhook._tools.types import Tool
from plainhook.errors import Refused
from plainhook.events import BeforeTool

_READING_TOOLS = ("glob", "grep", "question", "read", "skill", "todowrite", "webfetch", "websearch")


def reading_tools(tools: Iterable[Tool]) -> list[str]:
    """The agent host's tools that change nothing, and those of `tools` that say so."""
    effects = dict.fromkeys(_READING_TOOLS, "read") | {tool.name: tool.effect for tool in tools}
    return [name for name, effect in effects.items() if effect == "read"]


@attrs.frozen
class Agent:
    name: str
    description: str
    prompt: str
    mode: Literal["primary", "subagent", "all"] = "all"
    read_only: bool = False
    """It has only the tools that are known to read, and delegates only to agents like itself."""
    check_command: Callable[[str], None] | None = attrs.field(default=None, kw_only=True)
    """Gives a read-only agent the shell. It raises `Refused` for a command that may write."""

    def vet(self, call: BeforeTool, tools: Iterable[Tool], peers: Iterable["Agent"]) -> None:
        """Raise `Refused` if this agent may not make the call, among these tools and agents."""
        if not self.read_only or call.tool in reading_tools(tools):
            return
        if call.tool == "shell" and self.check_command:
            self.check_command(str(call.input.get("command", "")))
        elif call.tool == "subagent":
            readers = [peer.name for peer in peers if peer.read_only and peer.mode != "primary"]
            if call.input.get("agent") not in readers:
                raise Refused(
                    f"{self.name} is read-only, and may delegate only to: {', '.join(readers)}."
                )
        else:
            raise Refused(
                f"{self.name} is read-only, so it cannot use {call.tool}. "
                "Describe the change in your answer instead."
            )


def checked_tools(agent: Agent) -> list[str]:
    """The tools that a read-only agent may call, but not with every input."""
    return ["subagent", "shell"] if agent.check_command else ["subagent"]


@attrs.frozen
class Skill:
    name: str
    description: str
    content: str
    path: Path


@attrs.frozen
class Command:
    """`$ARGUMENTS` stands for what the user typed after the command. If absent, that goes last."""

    name: str
    description: str
    template: str


@attrs.frozen
class Catalog:
    agents: tuple[Agent, ...]
    skills: tuple[Skill, ...]
    commands: tuple[Command, ...]

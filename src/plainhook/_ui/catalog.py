"""Agents, skills and slash commands that plugins add to an agent host."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Literal

import attrs

from plainhook._tools.types import Tool
from plainhook.errors import Refused
from plainhook.events import BeforeTool

_READING_TOOLS = ("glob", "grep", "question", "read", "skill", "todowrite", "webfetch", "websearch")


@attrs.frozen
class Agent:
    """A role with its own system prompt, which the user picks or another agent delegates to."""

    name: str
    description: str
    """When to use it. The model reads this as it chooses a subagent."""
    prompt: str
    mode: Literal["primary", "subagent", "all"] = "all"
    """Whether the user can pick it (`primary`), agents can delegate to it, or both."""
    read_only: bool = False
    """It has only the tools that are known to read, and delegates only to agents like itself."""
    check_command: Callable[[str], None] | None = attrs.field(default=None, kw_only=True)
    """Gives a read-only agent the shell. It raises `Refused` for a command that may write."""

    @staticmethod
    def reading_tools(tools: Iterable[Tool]) -> list[str]:
        """The agent host's tools that change nothing, and those of `tools` that say so."""
        effects = dict.fromkeys(_READING_TOOLS, "read") | {tool.name: tool.effect for tool in tools}
        return [name for name, effect in effects.items() if effect == "read"]

    @property
    def checked_tools(self) -> list[str]:
        """The tools that it may call when it is read-only, if `vet` accepts their input."""
        return ["subagent", "shell"] if self.check_command else ["subagent"]

    def vet(self, call: BeforeTool, tools: Iterable[Tool], peers: Iterable["Agent"]) -> None:
        """Raise `Refused` if this agent may not make the call, among these tools and agents."""
        if not self.read_only or call.tool in self.reading_tools(tools):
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


@attrs.frozen
class Skill:
    """Instructions that the model loads when their `description` fits its task."""

    name: str
    description: str
    content: str
    path: Path
    """The skill's own file. The content may refer to other files beside it."""


@attrs.frozen
class Command:
    """A slash command that sends `template` to the model as a prompt.

    `$ARGUMENTS` stands for what the user typed after the command. Without it, that text goes last.
    """

    name: str
    description: str
    template: str


@attrs.frozen
class Catalog:
    """The agents, skills and slash commands of all the plugins that are on."""

    agents: tuple[Agent, ...]
    skills: tuple[Skill, ...]
    commands: tuple[Command, ...]

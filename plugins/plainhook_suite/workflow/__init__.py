"""Five commands, ten skills and eleven agents, for taking a change from idea to release."""

import logging
import os

import attrs

from plainhook import Agent, BeforeTool, Command, Context, PlainhookError, Skill, hookimpl
from plainhook_suite.workflow import pages

log = logging.getLogger("plainhook.workflow")


class Workflow:
    """The `workflow` plugin."""

    order = 990

    @attrs.frozen
    class Options:
        """The options of `workflow`. See docs/suite/workflow.md."""

        enabled: bool = True
        commands: bool = True
        subagents: bool = True
        skills_path: str | None = None

    def __init__(self, context: Context) -> None:
        self._context = context
        self._options: Workflow.Options = context.options

    @hookimpl
    def register_commands(self) -> tuple[Command, ...]:
        """Offer the pack's slash commands."""
        return pages.commands() if self._options.enabled and self._options.commands else ()

    @hookimpl
    def register_agents(self) -> tuple[Agent, ...]:
        """Offer the pack's agents."""
        return pages.agents() if self._options.enabled and self._options.subagents else ()

    @hookimpl
    def register_skills(self) -> list[Skill]:
        """Offer the pack's skills. One of the same name in `skillsPath` wins."""
        if not self._options.enabled:
            return []
        by_name = {skill.name: skill for skill in (*pages.skills(), *self._own_skills())}
        return list(by_name.values())

    @hookimpl
    def tool_execute_before(self, event: BeforeTool) -> None:
        """Hold the pack's read-only agents to their limits, where no adapter does."""
        # An adapter vets the agents that it registers. In one that registers none, an agent
        # with one of our names is the user's own.
        if self._context.agent_host.name != "library" or event.agent not in pages.agent_names():
            return
        agents = self.register_agents()
        for agent in agents:
            if agent.name == event.agent:
                agent.vet(event, self._context.tools, agents)

    def _own_skills(self) -> list[Skill]:
        if not self._options.skills_path:
            return []
        given = os.path.expanduser(self._options.skills_path)  # noqa: PTH111 (Path may raise.)
        folder = self._context.root / given
        files, skills = pages.skill_files(folder), []
        if not files:
            log.warning("workflow.skillsPath: %s has no NAME/SKILL.md", folder)
        for file in files:
            try:
                skills.append(pages.skill(file))
            except PlainhookError as error:
                log.warning("workflow.skillsPath: %s", error)
        return skills

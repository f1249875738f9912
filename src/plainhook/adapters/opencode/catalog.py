"""Gives shim/catalog.js the plugins' agents, skills and slash commands."""

from plainhook import Agent, BeforeTool, Command, Host, Json, Refused
from plainhook.adapters.opencode.agent_host import OpenCode


def attach(host: Host, opencode: OpenCode) -> Json:
    """Describe the catalog, and serve the check of a read-only agent's tool calls."""
    catalog, tools = host.catalog, host.tools
    agents = {agent.name: agent for agent in catalog.agents}

    def vet(params: Json) -> Json:
        call, peers = BeforeTool.from_json(params), [agents[name] for name in params["peers"]]
        try:
            agents[call.agent].vet(call, tools, peers)
        except Refused as refusal:
            return {"refused": str(refusal)}
        return {}

    def described(agent: Agent) -> Json:
        fields: Json = {"name": agent.name, "description": agent.description, "mode": agent.mode}
        if agent.read_only:
            fields["uncheckedTools"] = agent.reading_tools(tools)
            fields["tools"] = [*agent.reading_tools(tools), *agent.checked_tools]
        return {**fields, "system": agent.prompt}

    opencode.channel.methods["vet"] = vet
    skills = [
        {
            "id": skill.name,
            "name": skill.name,
            "description": skill.description,
            "path": str(skill.path),
            "content": skill.content,
        }
        for skill in catalog.skills
    ]
    return {
        "catalog": {
            "agents": [described(agent) for agent in agents.values()],
            "skills": skills,
            "commands": [_command(command) for command in catalog.commands],
        }
    }


def _command(command: Command) -> Json:
    template = command.template
    if "$ARGUMENTS" not in template:  # As OpenCode does with the user's own commands.
        template += "\n\n$ARGUMENTS"
    return {"name": command.name, "description": command.description, "template": template}

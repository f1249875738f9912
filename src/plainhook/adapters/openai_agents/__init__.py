"""plainhook in the OpenAI Agents SDK: `agent = wrap(agent, options)`."""

from plainhook._plugins.extras import needs_extra

with needs_extra("openai-agents"):
    from plainhook.adapters.openai_agents.agent import wrap

__all__ = ["wrap"]

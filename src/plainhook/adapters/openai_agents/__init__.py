"""plainhook in the OpenAI Agents SDK: `agent = wrap(agent, options)`."""

from plainhook import needs_extra
from plainhook.adapters.kit import Capability

with needs_extra("openai-agents"):
    from plainhook.adapters.openai_agents.agent import wrap

CAPABILITIES = frozenset(Capability) - {Capability.WAKING, Capability.CATALOG}
"""What plugins can do in this framework."""

__all__ = ["CAPABILITIES", "wrap"]

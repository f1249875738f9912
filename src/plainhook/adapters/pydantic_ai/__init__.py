"""plainhook in Pydantic AI: `Agent(model, capabilities=[Plainhook(options)])`."""

from plainhook import needs_extra
from plainhook.adapters.kit import Capability

with needs_extra("pydantic-ai"):
    from plainhook.adapters.pydantic_ai.capability import Plainhook

CAPABILITIES = frozenset(Capability) - {Capability.WAKING, Capability.CATALOG}
"""What plugins can do in this framework."""

__all__ = ["CAPABILITIES", "Plainhook"]

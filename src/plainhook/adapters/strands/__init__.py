"""plainhook in Strands Agents: `Agent(plugins=[Plainhook(options)])`."""

from plainhook import needs_extra
from plainhook.adapters.kit import Capability

with needs_extra("strands"):
    from plainhook.adapters.strands.plugin import Plainhook

CAPABILITIES = frozenset(Capability) - {
    Capability.RAW_RESULTS,
    Capability.WAKING,
    Capability.CATALOG,
}
"""What plugins can do in this framework."""

__all__ = ["CAPABILITIES", "Plainhook"]

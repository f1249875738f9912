"""plainhook in LangChain: `create_agent(model, tools, middleware=[PlainhookMiddleware()])`."""

from plainhook import needs_extra
from plainhook.adapters.kit import Capability

with needs_extra("langchain"):
    from plainhook.adapters.langchain.middleware import PlainhookMiddleware

CAPABILITIES = frozenset(Capability) - {Capability.WAKING, Capability.CATALOG}
"""What plugins can do in this framework."""

__all__ = ["CAPABILITIES", "PlainhookMiddleware"]

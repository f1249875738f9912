"""plainhook in Pydantic AI: `Agent(model, capabilities=[Plainhook(options)])`."""

from plainhook._plugins.extras import needs_extra

with needs_extra("pydantic-ai"):
    from plainhook.adapters.pydantic_ai.capability import Plainhook

__all__ = ["Plainhook"]

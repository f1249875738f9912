"""plainhook in LangChain: `create_agent(model, tools, middleware=[PlainhookMiddleware()])`."""

from plainhook._plugins.extras import needs_extra

with needs_extra("langchain"):
    from plainhook.adapters.langchain.middleware import PlainhookMiddleware

__all__ = ["PlainhookMiddleware"]

"""plainhook in the Claude Agent SDK: `ClaudeAgentOptions(hooks=hooks(options))`.

The command hook shares this package and starts for every event, so the SDK is imported late.
"""

from typing import TYPE_CHECKING, Any

from plainhook.adapters.claude.table import CLAUDE

if TYPE_CHECKING:
    from plainhook.adapters.claude.sdk import hooks, mcp_servers

__all__ = ["CAPABILITIES", "hooks", "mcp_servers"]

CAPABILITIES = CLAUDE.capabilities


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from plainhook.adapters.claude import sdk

    return getattr(sdk, name)

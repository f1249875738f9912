"""plainhook in GitHub Copilot CLI: `plainhook install copilot`."""

from plainhook.adapters.copilot.table import COPILOT

__all__ = ["CAPABILITIES"]

CAPABILITIES = COPILOT.capabilities

"""plainhook in Gemini CLI: `plainhook install gemini`."""

from plainhook.adapters.gemini.table import GEMINI

__all__ = ["CAPABILITIES"]

CAPABILITIES = GEMINI.capabilities

"""plainhook in Codex CLI: `plainhook install codex`."""

from plainhook.adapters.codex.table import CODEX

__all__ = ["CAPABILITIES"]

CAPABILITIES = CODEX.capabilities

"""OpenCode: a JS shim inside it, and the Python worker that the shim starts."""

from plainhook.adapters.kit import Capability

CAPABILITIES = frozenset(Capability)

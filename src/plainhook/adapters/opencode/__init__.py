"""OpenCode: a JS shim inside it, and the Python worker that the shim starts."""

from plainhook.adapters.kit import Capability

CAPABILITIES = frozenset(Capability)
# Kilo reads a skill outside the project only if the user's own config names its folder.
KILO_CAPABILITIES = CAPABILITIES - {Capability.CATALOG}

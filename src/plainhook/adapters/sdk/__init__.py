"""plainhook in a loop that you wrote on the `anthropic` or `openai` SDK. See docs/sdk.md."""

from plainhook.adapters.kit import Capability
from plainhook.adapters.sdk.anthropic import AnthropicLoop
from plainhook.adapters.sdk.chat import ChatLoop
from plainhook.adapters.sdk.responses import ResponsesLoop
from plainhook.adapters.sdk.shapes import ShapeError

CAPABILITIES = frozenset(Capability) - {
    Capability.RAW_RESULTS,
    Capability.RETRIES,
    Capability.WAKING,
    Capability.CATALOG,
}
"""What plugins can do in such a loop."""
CHAT_CAPABILITIES = CAPABILITIES - {Capability.IMAGES}
"""What they can do in a `ChatLoop`."""

__all__ = [
    "CAPABILITIES",
    "CHAT_CAPABILITIES",
    "AnthropicLoop",
    "ChatLoop",
    "ResponsesLoop",
    "ShapeError",
]

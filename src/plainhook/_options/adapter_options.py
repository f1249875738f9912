"""The options that belong to adapters rather than to a plugin."""

from typing import Any

import attrs


@attrs.frozen
class AdapterOptions:
    """The top-level keys of a config file that a `Host` does not take."""

    hook_timeout_ms: int = attrs.field(default=15_000, validator=attrs.validators.ge(100))
    plugins: tuple[Any, ...] = ()
    """V2 plugins to run on V1. The shim reads them, and only from OpenCode's own config."""
    notify_idle: bool = False
    notify_permission: bool = False
    notify_question: bool = False
    notify_error: bool = False
    tools: dict[str, Any] = attrs.field(factory=dict)
    """Says which of an agent's other tools write files or run commands, as `tools=` does."""

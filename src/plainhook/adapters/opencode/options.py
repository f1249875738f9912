"""The options that belong to this adapter rather than to a plugin."""

import attrs


@attrs.frozen
class OpenCodeOptions:
    hook_timeout_ms: int = attrs.field(default=15_000, validator=attrs.validators.ge(100))

"""The options that belong to this adapter rather than to a plugin."""

from collections.abc import Mapping
from typing import Any

import attrs

from plainhook.options import option_keys, structure


@attrs.frozen
class OpenCodeOptions:
    hook_timeout_ms: int = attrs.field(default=15_000, validator=attrs.validators.ge(100))


def split_options(options: Mapping[str, Any]) -> tuple[OpenCodeOptions, dict[str, Any]]:
    """This adapter's options, and the rest, which are for the `Host`."""
    keys = option_keys(OpenCodeOptions)
    own = {key: value for key, value in options.items() if key in keys}
    rest = {key: value for key, value in options.items() if key not in keys}
    return structure(OpenCodeOptions, own, ""), rest

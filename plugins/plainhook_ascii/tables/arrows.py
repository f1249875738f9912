"""Arrows."""

from plainhook import hookimpl
from plainhook_ascii.tables.anyascii import category

order = 130
project_options = True


@hookimpl
def register_substitutions() -> dict[str, str]:
    return category("arrows")

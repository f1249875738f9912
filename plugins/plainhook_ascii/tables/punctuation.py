"""Dashes, curly quotes, the ellipsis, special spaces and letterlike symbols."""

from plainhook import hookimpl
from plainhook_ascii.tables.anyascii import category

order = 100
project_options = True


@hookimpl
def register_substitutions() -> dict[str, str]:
    """AnyAscii's values for this category."""
    return category("punctuation")

"""Technical symbols, dingbats, and the emoji that have an ASCII look-alike."""

from plainhook import hookimpl
from plainhook_ascii.tables.anyascii import category

order = 150
project_options = True


@hookimpl
def register_substitutions() -> dict[str, str]:
    """AnyAscii's values for this category."""
    return category("emojis")

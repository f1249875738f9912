"""The user's own values, which beat every built-in table."""

import re
from collections.abc import Mapping

from plainhook import Context, OptionsError, hookimpl

MAX_VALUE_LENGTH = 16
_CODE_POINT = re.compile(r"U\+((?:10|0?[0-9A-F])?[0-9A-F]{4})", re.IGNORECASE)


class Map:
    """Adds the table in the user's options."""

    order = 170
    project_options = True
    Options = dict[str, str]

    def __init__(self, context: Context) -> None:
        self._table = user_table(context.options)

    @hookimpl
    def register_substitutions(self) -> dict[str, str]:
        """The user's values."""
        return self._table


def user_table(options: Mapping[str, str]) -> dict[str, str]:
    """The table that the options describe. Raises `OptionsError`, naming a bad key or value."""
    table = {}
    for key, value in options.items():
        character = _character(str(key))
        if len(character) != 1 or character.isascii():
            raise OptionsError(
                f"option 'map': the key {key!a} must be one non-ASCII character, "
                "or its code point, as in 'U+2014'"
            )
        if _character(value) == character:
            table[character] = character
        elif value.isascii() and value.isprintable() and len(value) <= MAX_VALUE_LENGTH:
            table[character] = value
        else:
            raise OptionsError(
                f"option 'map': the value {value!a:.60} for {key!a} must be at most "
                f"{MAX_VALUE_LENGTH} printable ASCII characters, or the key itself to keep it"
            )
    return table


def _character(written: str) -> str:
    if code := _CODE_POINT.fullmatch(written):
        return chr(int(code[1], 16))
    # An emoji is usually pasted with a variation selector that the user cannot see.
    return written[:1] + written[1:].removesuffix("\N{VARIATION SELECTOR-16}")

"""Presses keys, under the names that people give them."""

import re

from playwright.async_api import Error, Keyboard

from plainhook import ToolError

_NAMES = """Alt ArrowDown ArrowLeft ArrowRight ArrowUp Backspace Control Delete End Enter Escape
Home Insert Meta PageDown PageUp Shift Space Tab"""
_KEY_NAMES = {name.lower(): name for name in _NAMES.split()} | {
    "ctrl": "Control",
    "cmd": "Meta",
    "del": "Delete",
    "esc": "Escape",
    "return": "Enter",
    **{side.lower(): f"Arrow{side}" for side in ("Down", "Left", "Right", "Up")},
}


async def press(keyboard: Keyboard, combination: str) -> None:
    """Press one key, or several together, such as `ctrl+a`."""
    names = re.split(r"(?<=[^+])\+", combination)  # `Control++` ends with the plus key.
    held = []
    try:
        for name in names:
            key = _KEY_NAMES.get(name.lower(), name)
            await keyboard.down(key)
            held.append(key)
    except Error as error:
        if "Unknown key" not in error.message:
            raise
        advice = "Use a name such as Enter, F5 or Control+a, or fill to type text."
        raise ToolError(f"There is no such key. {advice}") from None
    finally:  # Playwright's own `press` would leave Control down after an unknown key.
        for key in reversed(held):
            await keyboard.up(key)

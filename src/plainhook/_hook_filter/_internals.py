"""Parses JSON with the C scanner beneath `json`, whose import takes as long as Python's start.

If a Python lacks that scanner, the error leaves every event to the full hook.
"""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class _ScannerSettings:
    strict = True
    object_hook = object_pairs_hook = array_hook = None
    parse_int, parse_float, parse_constant = int, float, float


def parse_json(text: str) -> "Any":
    """The JSON value that `text` starts with. What is raised for bad JSON varies with Python."""
    from _json import make_scanner

    value, _ = make_scanner(_ScannerSettings())(text.lstrip(), 0)  # type: ignore[arg-type]
    return value

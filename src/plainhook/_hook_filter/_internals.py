"""Parses JSON with the C scanner beneath `json`, whose import takes as long as Python's start.

If a Python lacks that scanner, the error leaves every event to the full hook.
"""


class _ScannerSettings:
    strict = True
    object_hook = object_pairs_hook = array_hook = None
    parse_int, parse_float, parse_constant = int, float, float


def parse_object(text: str) -> dict:  # type: ignore[type-arg]
    """The JSON object that `text` starts with."""
    from _json import make_scanner

    value, _ = make_scanner(_ScannerSettings())(text.lstrip(), 0)  # type: ignore[arg-type]
    return dict(value)

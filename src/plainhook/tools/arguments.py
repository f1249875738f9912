"""Checks a call's arguments, which most agent hosts do not, and fills in defaults."""

from typing import Any

from plainhook.records import Json, copy_json
from plainhook.tools.records import ToolError

_LONGEST_MESSAGE = 300  # jsonschema quotes the whole offending value.


def checked_arguments(schema: Json, arguments: object) -> Json:
    from jsonschema import Draft202012Validator
    from jsonschema.exceptions import best_match

    complete: Json = _complete(schema, arguments)
    if error := best_match(Draft202012Validator(schema).iter_errors(complete)):
        where, message = error.json_path.removeprefix("$").removeprefix("."), error.message
        if len(message) > _LONGEST_MESSAGE:
            message = f"{message[:100]} ... {message[-100:]}"
        raise ToolError(f"[INVALID_ARGUMENT] {where or 'arguments'}: {message}")
    return complete


def _complete(schema: Any, value: Any) -> Any:
    if not isinstance(schema, dict):
        return value
    if isinstance(value, list):
        return [_complete(schema.get("items"), item) for item in value]
    if isinstance(value, float) and value.is_integer() and schema.get("type") == "integer":
        return int(value)
    if not isinstance(value, dict):
        return value
    properties = {k: v for k, v in schema.get("properties", {}).items() if isinstance(v, dict)}
    defaults = {k: copy_json(v["default"]) for k, v in properties.items() if "default" in v}
    # Some models send null for an optional argument that they mean to leave out.
    optional = {k for k, v in properties.items() if "null" not in v.get("type", "null")}
    given = {k: v for k, v in value.items() if v is not None or k not in optional}
    return {k: _complete(properties.get(k), v) for k, v in (defaults | given).items()}

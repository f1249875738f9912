"""Checks a call's arguments, which most agent hosts do not, and fills in defaults."""

from collections.abc import Callable
from typing import Any

from plainhook._json_record import Json, copy_json
from plainhook._tools.types import ToolError

_MAX_MESSAGE_LENGTH = 300  # jsonschema quotes the whole offending value.


def schema_fault(schema: Json) -> str | None:
    """What is wrong with a tool's parameters. A model provider would refuse every request."""
    import json

    from jsonschema import Draft202012Validator, SchemaError

    if not isinstance(schema, dict) or schema.get("type") != "object":
        return 'its parameters must be a JSON Schema with "type": "object"'
    try:
        json.dumps(schema, allow_nan=False)
        Draft202012Validator.check_schema(schema)
    except (SchemaError, TypeError, ValueError) as error:
        return f"its parameters are not a JSON Schema: {str(error).splitlines()[0]}"
    return None


def checked_arguments(schema: Json, arguments: object) -> Json:
    """The arguments with their defaults filled in. Raises `ToolError` if they do not fit."""
    from jsonschema import Draft202012Validator
    from jsonschema.exceptions import best_match

    validator = Draft202012Validator(schema)
    complete: Json = _complete(
        schema, arguments, lambda part: validator.evolve(schema=part).is_valid(None)
    )
    if error := best_match(validator.iter_errors(complete)):
        where, message = error.json_path.removeprefix("$").removeprefix("."), error.message
        if len(message) > _MAX_MESSAGE_LENGTH:
            message = f"{message[:100]} ... {message[-100:]}"
        raise ToolError(f"[INVALID_ARGUMENT] {where or 'arguments'}: {message}")
    return complete


def _complete(schema: Any, value: Any, takes_null: Callable[[Json], bool]) -> Any:
    if not isinstance(schema, dict):
        return value
    if isinstance(value, list):
        return [_complete(schema.get("items"), item, takes_null) for item in value]
    if isinstance(value, float) and value.is_integer() and "integer" in schema.get("type", ()):
        return int(value)
    if not isinstance(value, dict):
        return value
    properties = {k: v for k, v in schema.get("properties", {}).items() if isinstance(v, dict)}
    defaults = {k: copy_json(v["default"]) for k, v in properties.items() if "default" in v}
    # Some models send null for an optional argument that they mean to leave out.
    given = {k: v for k, v in value.items() if v is not None or takes_null(properties.get(k, {}))}
    return {k: _complete(properties.get(k), v, takes_null) for k, v in (defaults | given).items()}

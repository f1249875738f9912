"""Builds the JSON Schemas of tools' parameters, and checks options."""

from typing import Any

Schema = dict[str, Any]


def parameters(*required: str, **properties: Schema) -> Schema:
    """An object that refuses unknown keys, so that a stray `workdir` is not silently ignored."""
    closed = {"required": list(required), "additionalProperties": False}
    return {"type": "object", "properties": properties, **closed}


def field(json_type: str, description: str, **constraints: Any) -> Schema:
    """One parameter, as in `field("integer", "How many.", minimum=1)`."""
    return {"type": json_type, **constraints, "description": description}


def require_positive(**amounts: float) -> None:
    """Raise `ValueError` for the first option that is not above 0."""
    for key, amount in amounts.items():
        if not amount > 0:
            raise ValueError(f"{key} must be more than 0, not {amount}")

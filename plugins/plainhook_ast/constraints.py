"""Turns a call's `kind`, `inside`, `has` and `not` into part of an ast-grep rule."""

import json
from collections.abc import Mapping
from typing import Any

NAMES = ("kind", "inside", "has", "not")


def constraints_in(arguments: Mapping[str, Any]) -> str:
    """As JSON, or empty if there are none."""
    given = {name: arguments[name] for name in NAMES if arguments.get(name)}
    return json.dumps(_rule(given)) if given else ""


def _rule(given: Any) -> Any:
    """A string is a pattern. Unlike in ast-grep, `inside` and `has` look to any depth."""
    if not isinstance(given, dict):
        return {"pattern": given}
    rule = dict(given)
    for key, value in given.items():
        if key in ("inside", "has"):
            rule[key] = {"stopBy": "end", **_rule(value)}
        elif key in ("not", "follows", "precedes"):
            rule[key] = _rule(value)
        elif key in ("all", "any") and isinstance(value, list):
            rule[key] = [*map(_rule, value)]
    return rule

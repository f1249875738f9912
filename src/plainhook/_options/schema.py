"""Merges layers of options, and checks them against the types that plugins declare."""

import re
from collections.abc import Iterable, Mapping, Sequence
from types import NoneType, UnionType
from typing import Any, Literal, TypeVar, Union, get_args, get_origin

import attrs

from plainhook.errors import OptionsError

T = TypeVar("T")

_NAMES: dict[Any, str] = {
    bool: "true or false",
    int: "a whole number",
    float: "a number",
    str: "a string",
    list: "a list",
    dict: "a table",
    NoneType: "null",
}


def merge(weaker: Mapping[str, Any], stronger: Mapping[str, Any]) -> dict[str, Any]:
    """Lay options over others. Tables merge, and a bare `true` keeps the settings beneath it."""
    merged = dict(weaker)
    for key, value in stronger.items():
        beneath = merged.get(key)
        if isinstance(value, Mapping) and isinstance(beneath, Mapping):
            merged[key] = merge(beneath, value)
        elif not (value is True and isinstance(beneath, Mapping | list)):
            merged[key] = value
    return merged


def camel_case(name: str) -> str:
    """A field's name as users write it: `max_chars` gives `maxChars`."""
    head, *rest = name.split("_")
    return head + "".join(word.capitalize() for word in rest)


def option_keys(cls: type) -> list[str]:
    """The keys under which users set the fields of an attrs class."""
    return [camel_case(field.alias) for field in attrs.fields(cls) if field.init]


def split(cls: type[T], options: Mapping[str, Any]) -> tuple[T, dict[str, Any]]:
    """An attrs class built from the top-level keys that are its own, and the other options."""
    keys = option_keys(cls)
    own = {key: value for key, value in options.items() if key in keys}
    return structure(cls, own, ""), {key: options[key] for key in options if key not in keys}


def nearest(name: str, valid: Iterable[str], cutoff: float = 0) -> str:
    """The valid name that is most like a misspelt one. Empty if none is as like as `cutoff`."""
    from difflib import get_close_matches

    by_lower_case = {candidate.lower(): candidate for candidate in valid}
    matches = get_close_matches(name.lower(), by_lower_case, n=1, cutoff=cutoff)
    return by_lower_case[matches[0]] if matches else ""


def unknown_option(key: object, valid: Sequence[str], table: str = "") -> OptionsError:
    """The error for a key that is not among the `valid` ones. It names the nearest."""
    if not valid:
        return OptionsError(f"unknown option '{table}.{key}': {table!r} is only true or false")
    prefix = table and f"{table}."
    closest = nearest(str(key), valid)
    return OptionsError(f"unknown option '{prefix}{key}'; the nearest is '{prefix}{closest}'")


def is_collection(kind: Any) -> bool:
    """Whether users write a value of this kind as a table or a list."""
    return _shape(kind) in (dict, list)


def structure(kind: Any, value: Any, key: str) -> Any:
    """Build a `kind` from a JSON or TOML value, or raise `OptionsError` naming `key`.

    Nothing is coerced: `"false"` is no boolean and a string is no list.
    """
    if not _fits(kind, value):
        raise OptionsError(f"option {key!r} must be {describe(kind)}, not {value!a:.60}")
    origin, arguments = get_origin(kind) or kind, get_args(kind)
    if origin in (Union, UnionType):
        return structure(next(a for a in arguments if _fits(a, value)), value, key)
    if attrs.has(origin):
        return _structure_class(origin, value, key)
    if _shape(kind) is dict:
        inner = arguments[1] if arguments else Any
        return {name: structure(inner, item, f"{key}.{name}") for name, item in value.items()}
    if _shape(kind) is list:
        inner = arguments[0] if arguments else Any
        items = [structure(inner, item, f"{key}[{at}]") for at, item in enumerate(value)]
        return origin(items) if origin in (list, set, frozenset) else tuple(items)
    if _shape(kind) in _NAMES or origin in (Any, Literal):
        return value
    try:
        return re.compile(value) if origin is re.Pattern else origin(value)
    except (TypeError, ValueError, re.error) as error:
        raise OptionsError(f"option {key!r}: {error}") from None


def _structure_class(cls: type, table: Mapping[str, Any], key: str) -> Any:
    fields = {camel_case(f.alias): f for f in attrs.fields(attrs.resolve_types(cls)) if f.init}
    prefix, arguments = key and f"{key}.", {}
    for name, value in table.items():
        if (field := fields.get(camel_case(str(name)))) is None:
            raise unknown_option(name, list(fields), key)
        arguments[field.alias] = structure(field.type or Any, value, f"{prefix}{name}")
    for name, field in fields.items():
        if field.default is attrs.NOTHING and field.alias not in arguments:
            raise OptionsError(f"option '{prefix}{name}' is required")
    try:
        return cls(**arguments)
    except (TypeError, ValueError) as error:  # from the class's own validators
        reason = error.args[0] if error.args else error
        raise OptionsError(f"option {key!r}: {reason}" if key else str(reason)) from error


def _shape(kind: Any) -> Any:
    """The JSON type that a value of this kind is written as."""
    origin = get_origin(kind) or kind
    if origin is Any or origin in _NAMES or not isinstance(origin, type):
        return origin
    if attrs.has(origin) or issubclass(origin, Mapping):
        return dict
    return list if issubclass(origin, Iterable) and not issubclass(origin, str) else origin


def _fits(kind: Any, value: Any) -> bool:
    shape = _shape(kind)
    if shape in (Union, UnionType):
        return any(_fits(member, value) for member in get_args(kind))
    if shape is Literal:
        return any(type(value) is type(c) and value == c for c in get_args(kind))
    if shape is Any or isinstance(value, bool):
        return shape in (Any, bool)
    accepted: Any = {dict: Mapping, list: (list, tuple, set, frozenset), float: (int, float)}
    # Any other class, such as `Path`, is written as a string.
    return isinstance(value, accepted.get(shape, shape if shape in _NAMES else (str, shape)))


def describe(kind: Any) -> str:
    """How a message names the values of a kind, such as `a list`."""
    shape = _shape(kind)
    if shape in (Union, UnionType):
        return " or ".join(describe(m) for m in get_args(kind) if m is not NoneType)
    if shape is Literal:
        return "one of " + ", ".join(map(repr, get_args(kind)))
    return _NAMES.get(shape, "a string")

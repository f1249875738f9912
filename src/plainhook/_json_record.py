"""Lossless conversion between JSON and the attrs objects that hooks receive."""

from collections.abc import Callable
from functools import cache
from typing import Any, Self

import attrs

Json = dict[str, Any]

_ATOMS = frozenset({str, int, float, bool, type(None)})


def copy_json(value: Any) -> Any:
    """Copy the containers and share the strings, which is much quicker than `deepcopy`."""
    if isinstance(value, dict):
        return {k: v if type(v) in _ATOMS else copy_json(v) for k, v in value.items()}
    if isinstance(value, list):
        return [copy_json(item) for item in value]
    return value


def wire(kind: type, *, key: str | None = None, of: type | None = None, **field: Any) -> Any:
    """An attribute kept in JSON under `key` as a `kind`, or as a list `of` records.

    It defaults to `kind()` unless given a `default`.
    """
    if "default" not in field:
        field |= {"default": ""} if kind is str else {"factory": kind}
    return attrs.field(metadata={"wire": (key, kind, of)}, **field)


@attrs.frozen
class _Slot:
    name: str
    kind: type
    of: "type[Record] | None"
    default: Any


def _find_slots(cls: type) -> dict[str, _Slot]:
    slots = {}
    for field in attrs.fields(cls):
        if "wire" in field.metadata:
            key, kind, of = field.metadata["wire"]
            default = kind() if isinstance(field.default, attrs.Factory) else field.default  # type: ignore[arg-type]
            slots[key or field.name] = _Slot(field.name, kind, of, default)
    return slots


_slots: Callable[[type], dict[str, _Slot]] = cache(_find_slots)


@attrs.define
class Record:
    """A JSON object with attributes for the fields that plainhook knows.

    Every other field, and any that has an unexpected type, is in `extra` and goes back as it came.
    """

    extra: Json = attrs.field(factory=dict, kw_only=True)
    _source: Json = attrs.field(factory=dict, kw_only=True, eq=False, repr=False)

    @classmethod
    def from_json(cls, data: Json) -> Self:
        """Build a record that shares nothing mutable with `data`."""
        record = cls(source=data)
        slots, extra = _slots(cls), record.extra
        for key, value in data.items():
            if (slot := slots.get(key)) is None:
                extra[key] = value if type(value) in _ATOMS else copy_json(value)
            elif slot.kind is type(value) is str:  # Most are; this saves two calls.
                setattr(record, slot.name, value)
            elif (decoded := _decode(slot, value)) is not None:
                setattr(record, slot.name, decoded)
            else:
                extra[key] = copy_json(value)
        return record

    def to_json(self) -> Json:
        """The record as JSON. A field that was absent stays so while it holds its default."""
        data, source = self.extra.copy(), self._source
        for key, slot in _slots(type(self)).items():
            value = getattr(self, slot.name)
            if (key in source and key not in data) or value != slot.default:
                data[key] = value if slot.kind is str else _encode(slot, value, source.get(key))
        return data


def _decode(slot: _Slot, value: Any) -> Any:
    if slot.of is None:
        if isinstance(value, slot.kind):
            return copy_json(value)
        if isinstance(value, dict) and issubclass(slot.kind, Record):
            return slot.kind.from_json(value)
    elif isinstance(value, str):  # A bare string stands for one text part.
        return [slot.of.from_json({"type": "text", "text": value})]
    elif isinstance(value, list):
        records = [slot.of.from_json(item) for item in value if isinstance(item, dict)]
        return records if len(records) == len(value) else None
    return None


def _encode(slot: _Slot, value: Any, source: Any) -> Any:
    if slot.of is None:
        return value.to_json() if isinstance(value, Record) else value
    items = [item.to_json() for item in value]
    if isinstance(source, str) and len(items) == 1:
        return items[0].get("text", items)
    return items

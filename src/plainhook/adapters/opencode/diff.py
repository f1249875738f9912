"""What changed in an event, so that the shim can change OpenCode's own objects in place."""

from collections.abc import Iterator
from typing import Any

from plainhook import Json


def changes(old: Any, new: Any, path: tuple[str | int, ...] = ()) -> Iterator[Json]:
    """`{path, value}` sets, `{path}` deletes, and `{path, at, remove, value}` splices a list."""
    if isinstance(old, dict) and isinstance(new, dict):
        for key in old.keys() - new.keys():
            yield {"path": (*path, key)}
        for key, value in new.items():
            if key not in old:
                yield {"path": (*path, key), "value": value}
            elif old[key] != value:
                yield from changes(old[key], value, (*path, key))
    elif isinstance(old, list) and isinstance(new, list):
        if len(old) != len(new):
            yield _splice(old, new, path)
            return
        for index, (before, after) in enumerate(zip(old, new, strict=True)):
            if before != after:
                yield from changes(before, after, (*path, index))
    else:
        yield {"path": path, "value": new}


def _splice(old: list[Any], new: list[Any], path: tuple[str | int, ...]) -> Json:
    shorter = min(len(old), len(new))
    head = next((i for i in range(shorter) if old[i] != new[i]), shorter)
    tail = next((i for i in range(shorter - head) if old[-1 - i] != new[-1 - i]), shorter - head)
    value = new[head : len(new) - tail]
    return {"path": path, "at": head, "remove": len(old) - head - tail, "value": value}

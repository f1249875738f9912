"""Fits a text into a budget by keeping both of its ends."""

import json
from bisect import bisect_right
from collections.abc import Callable, Sequence
from typing import Any

import attrs

_MIN_ROOM = 60
_SHORT_STRING = 200
_SMALL_OBJECT = 50


@attrs.frozen
class Budget:
    """The size of a cut text, and the lines at each end that get room first."""

    characters: int
    head_lines: int
    tail_lines: int

    def head_share(self, amount: int) -> int:
        """The head's part of an amount: a quarter, for 10 head lines and 30 tail lines."""
        return amount * self.head_lines // (self.head_lines + self.tail_lines)


def cut_text(text: str, budget: Budget, pointer: str) -> str:
    """Both ends of a text, around a notice whose `pointer` says where the whole is."""
    lines = text.removesuffix("\n").count("\n") + 1

    def notice(size: int, first: int, last: int) -> str:
        return f"[truncated: cut {size} characters, lines {first}-{last} of {lines}; {pointer}]\n"

    room = max(budget.characters - len(notice(len(text), lines, lines)) - 1, _MIN_ROOM)
    head_wants = _length_of_lines(text[: room + 1], budget.head_lines)
    # Backwards, a line comes after its line end.
    tail_wants = _length_of_lines(text[-room - 2 : -1][::-1], budget.tail_lines)
    if (spare := room - head_wants - tail_wants) >= 0:
        head_room = head_wants + budget.head_share(spare)
    else:
        head_room = min(head_wants, max(budget.head_share(room), room - tail_wants))

    # Stop at a line end, unless a long line would leave much of the room unused.
    slack = max(room // 10, _SHORT_STRING)
    start = text.rfind("\n", max(head_room - slack, 0), head_room) + 1 or head_room
    end = len(text) - (room - start if budget.tail_lines else 0)
    end = text.find("\n", end - 1, min(end + slack, len(text) - 1)) + 1 or end
    first, last = text.count("\n", 0, start) + 1, text.count("\n", 0, end - 1) + 1
    head = text[:start].removesuffix("\n") + "\n" if start else ""
    return head + notice(end - start, first, last) + text[end:]


def _length_of_lines(text: str, count: int) -> int:
    return sum(len(line) + 1 for line in text.split("\n")[:count])


class _Number(str):
    """A JSON number, kept as it was written since a float would round it."""


def cut_json(text: str, budget: Budget, pointer: str) -> str | None:
    """JSON with its long arrays, objects and strings shortened. None if that cannot be done."""
    text = text.removeprefix("\N{BYTE ORDER MARK}")
    if not text.lstrip().startswith(("{", "[", '"')):
        return None
    try:
        value = json.loads(text, parse_int=_Number, parse_float=_Number, object_pairs_hook=tuple)

        def size(keep: int) -> int:
            return len(_Shortener(budget, keep, pointer).dump(value))

        # Doubling first keeps every trial close to the budget, however large the text is.
        limit = 2
        while limit < len(text) and size(limit) <= budget.characters:
            limit *= 2
        keep = bisect_right(range(1, limit), budget.characters, key=size)
        return _Shortener(budget, keep, pointer).dump(value) if keep else None
    except (ValueError, RecursionError):
        return None


@attrs.define
class _Shortener:
    """Writes JSON, with `keep` members of whatever has more. An object is a tuple of pairs."""

    budget: Budget
    keep: int
    pointer: str

    def dump(self, value: Any) -> str:
        if isinstance(value, _Number):
            return value
        if isinstance(value, list):
            items = self._ends(value, self.keep, "items", lambda notice: [notice])
            return "[" + ",".join(map(self.dump, items)) + "]"
        if isinstance(value, tuple):
            keep = max(self.keep, _SMALL_OBJECT)
            pairs = self._ends(value, keep, "keys", lambda notice: ((notice, None),))
            return "{" + ",".join(f"{_quote(key)}:{self.dump(item)}" for key, item in pairs) + "}"
        if isinstance(value, str) and not isinstance(value, _CutNotice):
            keep = max(self.keep, _SHORT_STRING)
            value = self._ends(value, keep, "characters", str)
        return _quote(value)

    def _ends(self, whole: Sequence[Any], keep: int, unit: str, wrap: Callable[[str], Any]) -> Any:
        if len(whole) <= keep:
            return whole
        cut, head = len(whole) - keep, self.budget.head_share(keep)
        where = f"; {self.pointer}" if self.pointer else ""
        notice = _CutNotice(f"[truncated: cut {cut} {unit}{where}]")
        self.pointer = ""  # Once is enough.
        return whole[:head] + wrap(notice) + whole[head + cut :]


class _CutNotice(str):
    """A notice of a cut, which is itself never shortened."""


def _quote(value: object) -> str:
    """A value as JSON. Half of a surrogate pair stays an escape, as UTF-8 cannot hold it."""
    return json.dumps(value, ensure_ascii=False).encode(errors="backslashreplace").decode()

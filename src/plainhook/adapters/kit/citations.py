"""Moves a citation's offsets along with the text that plugins have rewritten."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import accumulate
from typing import Any

from plainhook import Json

MAX_EDITS = 400
"""A line that differs in more tokens counts as replaced whole."""
_TOKEN = re.compile(r"[A-Za-z0-9]+|.", re.DOTALL)
_LINE = re.compile(r"[^\n]*\n|[^\n]+")


class Offsets:
    """Maps positions in `old` to positions in `new`. Both count characters."""

    def __init__(self, old: str, new: str) -> None:
        self._old, self._new = old, new

    def start(self, offset: int) -> int:
        """Where a range starts now. Inside a replacement, it takes in all of the new text."""
        old_start, new_start, length = self._runs[max(0, bisect_right(self._starts, offset) - 1)]
        return new_start + max(0, min(offset - old_start, length))

    def end(self, offset: int) -> int:
        """Where a range ends now. Inside a replacement, it takes in all of the new text."""
        index = min(bisect_left(self._ends, offset), len(self._runs) - 1)
        old_start, new_start, length = self._runs[index]
        return new_start + max(0, min(offset - old_start, length))

    def annotation(self, annotation: Any) -> Any:
        """A copy of an OpenAI or LangChain annotation, with its offsets moved."""
        if not isinstance(annotation, dict) or self._old == self._new:
            return annotation
        moves = {"start_index": self.start, "end_index": self.end}
        if annotation.get("type") == "file_citation":  # Other kinds' `index` is no offset.
            moves["index"] = self.end
        moved: Json = annotation | {
            key: move(annotation[key])
            for key, move in moves.items()
            if isinstance(annotation.get(key), int)
        }
        if "start_index" in moved and "end_index" in moved:
            cited = self._old[annotation["start_index"] : annotation["end_index"]]
            if cited and annotation.get("cited_text") == cited:
                moved["cited_text"] = self._new[moved["start_index"] : moved["end_index"]]
        if isinstance(inner := annotation.get("url_citation"), dict):  # As in chat completions.
            moved["url_citation"] = self.annotation(inner)
        match annotation:  # LangChain's standard form of a file citation.
            case {"type": "citation", "extras": {"file_id": _, "index": int(index)} as extras}:
                if "start_index" not in annotation:
                    moved["extras"] = {**extras, "index": self.end(index)}
        return moved

    @cached_property
    def _runs(self) -> list[tuple[int, int, int]]:
        """Each unchanged stretch, as its start in `old`, its start in `new` and its length."""
        old_lines, new_lines = _LINE.findall(self._old), _LINE.findall(self._new)
        if len(old_lines) != len(new_lines):
            old_lines, new_lines = [self._old], [self._new]
        runs, old_at, new_at = [], 0, 0
        for old_line, new_line in zip(old_lines, new_lines, strict=True):
            runs.append((old_at, new_at, 0))
            for old_start, new_start, length in _unchanged(old_line, new_line):
                runs.append((old_at + old_start, new_at + new_start, length))
            old_at, new_at = old_at + len(old_line), new_at + len(new_line)
        return [*runs, (old_at, new_at, 0)]

    @cached_property
    def _starts(self) -> list[int]:
        return [start for start, _, _ in self._runs]

    @cached_property
    def _ends(self) -> list[int]:
        return [start + length for start, _, length in self._runs]


def with_text(block: Json, text: str) -> Json:
    """A copy of a text block with other text, whose annotations still point at the same words."""
    changed = block | {"text": text}
    if (annotations := block.get("annotations")) and isinstance(annotations, list):
        changed["annotations"] = [*map(Offsets(block["text"], text).annotation, annotations)]
    return changed


def _unchanged(old: str, new: str) -> Iterator[tuple[int, int, int]]:
    old_tokens, new_tokens = _TOKEN.findall(old), _TOKEN.findall(new)
    old_edges = [0, *accumulate(map(len, old_tokens))]
    new_edges = [0, *accumulate(map(len, new_tokens))]
    for old_index, new_index, count in _common_runs(old_tokens, new_tokens):
        length = old_edges[old_index + count] - old_edges[old_index]
        yield old_edges[old_index], new_edges[new_index], length


def _common_runs(old: Sequence[str], new: Sequence[str]) -> tuple[tuple[int, int, int], ...]:
    """A longest common subsequence, by Myers's algorithm, as runs of equal tokens.

    `difflib` takes the longest run first, which in repetitive text pairs the wrong repeats.
    """
    # By diagonal (old index minus new index): the furthest old index, and the runs up to there.
    furthest: dict[int, tuple[int, tuple[tuple[int, int, int], ...]]] = {1: (0, ())}
    for edits in range(MAX_EDITS):
        for diagonal in range(-edits, edits + 1, 2):
            inserted = furthest.get(diagonal + 1, (-1, ()))
            deleted = furthest.get(diagonal - 1, (-1, ()))
            start, runs = inserted if inserted[0] > deleted[0] else (deleted[0] + 1, deleted[1])
            end = start
            while end < len(old) and end - diagonal < len(new) and old[end] == new[end - diagonal]:
                end += 1
            if end > start:
                runs = (*runs, (start, start - diagonal, end - start))
            if end >= len(old) and end - diagonal >= len(new):
                return runs
            furthest[diagonal] = end, runs
    return ()

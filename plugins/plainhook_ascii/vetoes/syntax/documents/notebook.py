"""Jupyter notebooks: each cell is read in its own language, and outputs stay as they were."""

import json
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from plainhook import Replacement
from plainhook.files import BOM
from plainhook_ascii.output.json_text import STRING
from plainhook_ascii.vetoes.syntax.catalog import language_named
from plainhook_ascii.vetoes.syntax.code import judge_of
from plainhook_ascii.vetoes.syntax.documents import markdown
from plainhook_ascii.vetoes.syntax.excerpt import Excerpt
from plainhook_ascii.vetoes.syntax.language import Judge, Purpose, Verdict
from plainhook_ascii.vetoes.syntax.rules import regex

_SOURCE = rf'"source"\s*:\s*({STRING}|\[(?:\s*{STRING}\s*,?)*+\s*\])|{STRING}'
_JSON_SYNTAX = r'\A[^"]*"|"[^"]*(?:"|\Z)|\\(?:u....|.)'


class Cell(NamedTuple):
    """A cell whose `source` has its JSON value from `start` to `end` of the notebook."""

    start: int
    end: int
    source: Excerpt
    """The decoded text. Its places in the JSON count from `start`."""
    language: str
    """`markdown`, or the kernel's language."""


def judge(text: str, proposed: Sequence[Replacement], purpose: Purpose) -> list[Verdict]:
    """Judge each cell's `source`. Nothing changes in a notebook that is not valid."""
    verdicts: list[Verdict] = ["it is not part of a cell's text"] * len(proposed)
    for cell, inside in cells_at(text, [each.start for each in proposed]):
        is_prose = cell.language == "markdown"
        own = markdown.judge if is_prose else judge_of(language_named(cell.language))
        literal = Excerpt.of_span(text, cell.start, cell.end)
        verdicts[inside] = literal.judged(_in_json(own), proposed[inside], purpose)
    return verdicts


def cells_at(text: str, positions: Sequence[int]) -> Iterator[tuple[Cell, slice]]:
    """Each cell of a known language that holds some of the sorted `positions`, and their slice."""
    languages = _languages_by_source(text)
    for match in regex(_SOURCE).finditer(text) if languages else ():
        start, end = match.span(1)
        inside = slice(bisect_left(positions, start), bisect_left(positions, end))
        if positions[inside] and (source := _decoded(match[1])).text in languages:
            yield Cell(start, end, source, languages[source.text]), inside


def _languages_by_source(text: str) -> dict[str, str]:
    try:
        notebook = json.loads(text.removeprefix(BOM))
        kernel = notebook.get("metadata", {}).get("kernelspec", {}).get("language", "python")
        by_kind = {"markdown": "markdown", "code": kernel.lower()}
        cells = (("".join(cell["source"]), cell["cell_type"]) for cell in notebook["cells"])
        return {
            source: by_kind[kind]
            for source, kind in cells
            if kind in by_kind and not source.startswith("%%")
        }
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return {}


def _in_json(own: Judge) -> Judge:
    """Turn the judge of a cell's text into a judge of the JSON strings that encode it."""

    def judge(literal: str, proposed: Sequence[Replacement], purpose: Purpose) -> list[Verdict]:
        return [
            each if isinstance(each, str) else each._replace(text=_escaped(each.text))
            for each in _decoded(literal).judged(own, proposed, purpose)
        ]

    return judge


def _decoded(literal: str) -> Excerpt:
    escapes = (
        Replacement(*match.span(), json.loads(f'"{match[0]}"') if match[0][0] == "\\" else "")
        for match in regex(_JSON_SYNTAX).finditer(literal)
    )
    return Excerpt.decoded(literal, escapes)


def _escaped(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)[1:-1]

"""Jupyter notebooks: each cell is read in its own language, and outputs stay as they were."""

import json
from bisect import bisect_left
from collections.abc import Sequence

from plainhook import Replacement
from plainhook_ascii.output.json_text import STRING
from plainhook_ascii.vetoes.syntax.catalog import language_named
from plainhook_ascii.vetoes.syntax.code import judge_of
from plainhook_ascii.vetoes.syntax.documents import markdown
from plainhook_ascii.vetoes.syntax.excerpt import Excerpt
from plainhook_ascii.vetoes.syntax.language import Judge, Purpose, Verdict
from plainhook_ascii.vetoes.syntax.rules import regex

_SOURCE = rf'"source"\s*:\s*({STRING}|\[(?:\s*{STRING}\s*,?)*+\s*\])|{STRING}'
_JSON_SYNTAX = r'\A[^"]*"|"[^"]*(?:"|\Z)|\\(?:u....|.)'


def judge(text: str, proposed: Sequence[Replacement], purpose: Purpose) -> list[Verdict]:
    """Judge each cell's `source`. Nothing changes in a notebook that is not valid."""
    verdicts: list[Verdict] = ["it is not part of a cell's text"] * len(proposed)
    judges, starts = _judges_by_source(text), [each.start for each in proposed]
    for match in regex(_SOURCE).finditer(text) if judges else ():
        inside = slice(bisect_left(starts, match.start(1)), bisect_left(starts, match.end(1)))
        if proposed[inside] and (own := judges.get(_decoded(match[1]).text)):
            literal = Excerpt.of_span(text, *match.span(1))
            verdicts[inside] = literal.judged(_in_json(own), proposed[inside], purpose)
    return verdicts


def _judges_by_source(text: str) -> dict[str, Judge]:
    try:
        notebook = json.loads(text)
        kernel = notebook.get("metadata", {}).get("kernelspec", {}).get("language", "python")
        by_kind = {"markdown": markdown.judge, "code": judge_of(language_named(kernel))}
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

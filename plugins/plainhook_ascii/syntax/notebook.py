"""Jupyter notebooks: each cell is read in its own language, and outputs stay as they were."""

import json
from collections.abc import Iterator

import attrs

from plainhook_ascii.json_text import STRING
from plainhook_ascii.syntax import formats, grammars, prose
from plainhook_ascii.syntax.language import Embedded, Piece
from plainhook_ascii.syntax.rules import CONTROL, Rule, either, regex

_SOURCE = rf'"source"\s*:\s*({STRING}|\[(?:\s*{STRING}\s*,?)*+\s*\])|{STRING}'
_IN_JSON = Rule(
    "it would be syntax in the notebook's JSON",
    either(r'\\(?:u....|.)?|"', CONTROL),
    ((r'"\s*,\s*"|\A[^"]*"|"[^"]*\Z', "it is part of the notebook's JSON"),),
)


def _lex(text: str) -> Iterator[Piece]:
    try:
        notebook = json.loads(text)
        kinds = {"".join(cell["source"]): cell["cell_type"] for cell in notebook["cells"]}
        kernel = notebook.get("metadata", {}).get("kernelspec", {}).get("language", "python")
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        yield from grammars.JSON.lex(text)
        return
    for match in regex(_SOURCE).finditer(text):
        source = "".join(json.loads(match[1])) if match[1] else ""
        if source and kinds.get(source) == "markdown":
            yield *match.span(1), Embedded(prose.TEXT, _IN_JSON, in_json=True)
        elif source and kinds.get(source) == "code" and not source.startswith("%%"):
            language = grammars.PYTHON if kernel == "python" else formats.HASH_COMMENTS
            yield *match.span(1), Embedded(language, _IN_JSON, in_json=True)


NOTEBOOK = attrs.evolve(grammars.JSON, lex=_lex)

"""Writes non-ASCII characters as the escapes of a file's language, where the value is the same."""

import json
import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import PurePath

from plainhook import Replacement
from plainhook.files import BOM
from plainhook_ascii.vetoes.ascii_only.escapes import data, markup, powershell, programs
from plainhook_ascii.vetoes.ascii_only.escapes.regions import CODE, Finder, Region, Style, shifted

# In lower case: `.ext` is an extension, `name` a whole name, and `!program` a shebang's program.
_NAMES: dict[Finder, str] = {
    programs.PYTHON: ".py .pyi .pyw !python",
    programs.JAVASCRIPT: ".js .cjs .mjs .jsx !node",
    programs.TYPESCRIPT: ".ts .cts .mts",
    programs.TSX: ".tsx",
    programs.JAVA: ".java",
    programs.kotlin: ".kt .kts",
    programs.CSHARP: ".cs .csx",
    programs.GO: ".go",
    programs.RUST: ".rs",
    programs.ruby: ".rb .rake .gemspec .ru gemfile rakefile !ruby",
    programs.php: ".php .phtml !php",
    data.JSON: ".json .jsonc .jsonl .ndjson .geojson .webmanifest .arb",
    data.TOML: ".toml pipfile",
    data.YAML: ".yaml .yml .cff",
    data.CSS: ".css",
    markup.html: ".html .htm",
    markup.component: ".vue .svelte",
    markup.xml: ".xml .xhtml .svg .xsl .xslt .xsd .plist .xaml .csproj .props .resx .rss .xlf",
    powershell.script: ".ps1 .psm1 !pwsh",
    powershell.data_file: ".psd1",
}
_FINDERS = {name: finder for finder, names in _NAMES.items() for name in names.split()}
_SHEBANG = r"#![ \t]*(?:\S*/)?(?:env[ \t]+(?:-\S+[ \t]+)*)?([a-z]*)"
_LOOK_BACK = 80  # How much text before a character is searched for `Style.not_after`.


def escape(
    path: PurePath, text: str, positions: Sequence[int]
) -> tuple[list[Replacement], dict[int, str]]:
    """Escape the characters at the sorted `positions`. Also returns why each other one stays."""
    if path.suffix.lower() == ".ipynb":
        return _escape_cells(text, positions)
    return _escape_regions(_regions(path, text), text, positions)


def _escape_cells(text: str, positions: Sequence[int]) -> tuple[list[Replacement], dict[int, str]]:
    """In a notebook the escape must be Python's: Jupyter saves one of JSON as the character."""
    from plainhook_ascii.vetoes.syntax.documents import notebook

    escapes, reasons = [], dict.fromkeys(positions, "only a Python cell's strings are escaped")
    for cell, inside in notebook.cells_at(text, positions):
        if cell.language != "python":
            continue
        outer = {}  # For a position in the cell, the one in the notebook.
        for at in positions[inside]:
            if inner := cell.source.inward(Replacement(at - cell.start, at - cell.start + 1, "")):
                outer[inner.start] = at
        code = cell.source.text
        made, left = _escape_regions(programs.python_cell(code), code, list(outer))
        reasons |= {outer[at]: reason for at, reason in left.items()}
        for at, _, new in made:
            escapes.append(Replacement(outer[at], outer[at] + 1, json.dumps(new)[1:-1]))
            del reasons[outer[at]]
    return escapes, reasons


def _escape_regions(
    regions: Iterable[Region], text: str, positions: Sequence[int]
) -> tuple[list[Replacement], dict[int, str]]:
    owners = [Region(0, len(text), CODE)] * len(positions)
    for region in regions:
        first, last = bisect_left(positions, region.start), bisect_left(positions, region.end)
        owners[first:last] = [region] * (last - first)

    escapes, reasons = [], {}
    last_escaped = -2  # One escape can always follow another, which saves the search.
    to_requote: defaultdict[Region, dict[int, str]] = defaultdict(dict)
    for position, region in zip(positions, owners, strict=True):
        character, style = text[position], region.style
        if isinstance(style, str):
            reasons[position] = style
        elif _has_no_escape(character, style):
            reasons[position] = "no escape has the same value here"
        elif position != last_escaped + 1 and _joins_text_before(text, position, region, style):
            reasons[position] = "an escape would join the text before it"
        elif region.requoted:
            to_requote[region][ord(character)] = style.escape(character)
        else:
            escapes.append(Replacement(position, position + 1, style.escape(character)))
            last_escaped = position
    for region, table in to_requote.items():
        escapes.append(Replacement(region.start, region.end, region.requoted.translate(table)))
    return sorted(escapes), reasons


def _regions(path: PurePath, text: str) -> Iterator[Region]:
    body = text.removeprefix(BOM)
    find = _FINDERS.get(path.suffix.lower()) or _FINDERS.get(path.name.lower())
    if not find and (shebang := re.match(_SHEBANG, body)):
        find = _FINDERS.get(f"!{shebang[1]}")
    if find:
        yield from shifted(find(body), len(text) - len(body))
    else:
        yield Region(0, len(text), "nothing is escaped in this kind of text")


def _has_no_escape(character: str, style: Style) -> bool:
    is_surrogate = "\ud800" <= character <= "\udfff"
    return is_surrogate or bool(style.never and re.match(style.never, character))


def _joins_text_before(text: str, position: int, region: Region, style: Style) -> bool:
    """Whether an escape at `position` would follow text that `style.not_after` matches."""
    if region.requoted or not style.not_after:
        return False
    start = max(position - _LOOK_BACK, region.start)
    before = text[start:position]
    # Of a run of backslashes that fills the window, it is not known whether it is odd.
    is_unknown = start > region.start and not before.strip("\\`")
    return is_unknown or bool(re.search(rf"(?:{style.not_after})\Z", before))

"""Writes HTML as Markdown or plain text."""

import re
import time
from collections import Counter
from collections.abc import Iterator
from typing import Any

from bs4 import Tag
from markdownify import MarkdownConverter

from plainhook import ToolError

MARK = "\0"
"""Stands on both sides of a heading's number in converted text. Parsed HTML never holds it."""

_MAX_SECONDS = 30
_MAX_COLUMNS = 100
_LANGUAGE = re.compile(r"\b(?:language-|lang-|highlight-(?:source-)?|brush: ?)([\w+#]+)")
_NO_LANGUAGE = ("default", "none")
_LINE_CLASSES = {"line", "code-line", "token-line"}

_Row = list[tuple[Tag, str]]


class Converter(MarkdownConverter):
    """Writes Markdown, or with `plain` only the words. `headings` has those that it has marked.

    Lists and tables are done here: markdownify takes quadratic time over a numbered list, knows no
    `rowspan`, and leaves out the header's rule after a caption.
    """

    def __init__(self, plain: bool) -> None:
        inline = ["a", "b", "strong", "i", "em", "code", "kbd", "samp", "img", "del", "s"]
        super().__init__(
            escape_asterisks=False, escape_underscores=False, strip=inline if plain else None
        )
        self.headings: list[Tag] = []
        self._plain = plain
        self._deadline = time.monotonic() + _MAX_SECONDS
        self._items: Counter[int] = Counter()
        self._rows: list[_Row] = [[]]
        """The rows of the current table. Distilling leaves no table inside another."""

    def process_tag(self, node: Tag, parent_tags: Any = None) -> str:
        """Convert a tag and all that it holds, within the time limit."""
        if time.monotonic() > self._deadline:  # Nothing else can stop the thread that this is on.
            raise ToolError(f"The page took longer than the limit of {_MAX_SECONDS} s to convert.")
        if node.name == "pre":
            return self._code_block(node)
        try:
            return str(super().process_tag(node, parent_tags))  # type: ignore[misc]
        except RecursionError:  # Tags that are never closed nest without end.
            return node.get_text(" ")

    def convert_hN(self, n: int, el: Tag, text: str, parent_tags: Any) -> str:
        """Write a heading on one line, after its number between two `MARK`s."""
        if "_inline" in parent_tags or not text.strip():
            return text
        self.headings.append(el)
        signs = "" if self._plain else "#" * n + " "
        return f"\n\n{MARK}{len(self.headings) - 1}{MARK}{signs}{' '.join(text.split())}\n\n"

    def convert_a(self, el: Tag, text: str, parent_tags: Any) -> str:
        """Write a link. One that holds blocks, such as a card, gets its URL after them."""
        if el.get("href") and (MARK in text or "\n\n" in text.strip()):  # A card is one link.
            return f"\n\n{text.strip()}\n\n<{el['href']}>\n\n"
        return str(super().convert_a(el, text, parent_tags))  # type: ignore[misc]

    def convert_sup(self, el: Tag, text: str, parent_tags: Any) -> str:
        """Write a superscript as `2^32`, not 232. Footnotes and ordinals get no sign."""
        is_plain = el.a or re.fullmatch(r"st|nd|rd|th|TM|\[.*\]|\W*", text)
        return text if is_plain else f"^{_grouped(text)}"

    def convert_sub(self, el: Tag, text: str, parent_tags: Any) -> str:
        """Write a subscript as `x_i`."""
        return f"_{_grouped(text)}" if text.strip() else text

    def convert_em(self, el: Tag, text: str, parent_tags: Any) -> str:
        """Write emphasis, unless the text has an asterisk, which the signs would hide."""
        return text if "*" in el.get_text() else str(super().convert_em(el, text, parent_tags))  # type: ignore[misc]

    def convert_b(self, el: Tag, text: str, parent_tags: Any) -> str:
        """Write bold text, with the same exception as `convert_em`."""
        return text if "*" in el.get_text() else str(super().convert_b(el, text, parent_tags))  # type: ignore[misc]

    convert_i, convert_strong = convert_em, convert_b

    def convert_dt(self, el: Tag, text: str, parent_tags: Any) -> str:
        """Write a term. One with an id is an entry of an API reference, and joins the outline."""
        if "sig" in el.get_attribute_list("class"):
            signature = " ".join(el.get_text().split())
            text = signature if self._plain else f"`{signature}`"
        if el.get("id") and text.strip() and "_inline" not in parent_tags:
            self.headings.append(el)
            text = f"{MARK}{len(self.headings) - 1}{MARK}{text.strip()}"
        return str(super().convert_dt(el, text, parent_tags))  # type: ignore[misc]

    def convert_input(self, el: Tag, text: str, parent_tags: Any) -> str:
        """Write a checkbox in a list as `[x]` or `[ ]`."""
        if el.get("type") != "checkbox" or "li" not in parent_tags:
            return text
        return "[x]" if el.has_attr("checked") else "[ ]"

    def convert_li(self, el: Tag, text: str, parent_tags: Any) -> str:
        """Write a list item with its bullet or number."""
        bullet = "- "
        if el.parent and el.parent.name == "ol":
            bullet = f"{_number(el.parent, 'start') + self._items[id(el.parent)]}. "
            self._items[id(el.parent)] += 1
        indented = re.sub(r"\n(?=.)", "\n" + " " * len(bullet), text.strip())
        return f"{bullet}{indented}\n" if indented else "\n"

    def convert_td(self, el: Tag, text: str, parent_tags: Any) -> str:
        """Keep a cell for `convert_table`."""
        if "table" not in parent_tags:
            return f"{text} "
        self._rows[-1].append((el, text.strip().replace("\n", " ").replace("|", r"\|")))
        return ""

    convert_th = convert_td

    def convert_tr(self, el: Tag, text: str, parent_tags: Any) -> str:
        """End the current row."""
        self._rows.append([])
        return text

    def convert_table(self, el: Tag, text: str, parent_tags: Any) -> str:
        """Write the kept rows as a table, after the `text` outside cells, such as a caption."""
        grid = list(_grid([row for row in self._rows if row]))
        self._rows = [[]]
        if grid:
            width = max(map(len, grid))
            grid[:1] = [grid[0] + [""] * (width - len(grid[0])), ["---"] * width]
        table = "\n".join(f"| {' | '.join(row)} |" for row in grid)
        return "\n\n" + f"{text.strip()}\n\n{table}".strip() + "\n\n"

    def _code_block(self, pre: Tag) -> str:
        for line in filter(_ends_a_line, pre.find_all(True)):
            line.append("\n")
        code = pre.get_text().strip("\n").rstrip()
        if self._plain or not code:
            return f"\n\n{code}\n\n"
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
        return f"\n\n{fence}{_language(pre)}\n{code}\n{fence}\n\n"


def _grouped(text: str) -> str:
    return text if re.fullmatch(r"[-+\N{MINUS SIGN}]?[\w*]+", text) else f"({text})"


def _number(tag: Tag, attribute: str) -> int:
    found = re.fullmatch(r"\s*(\d{1,9})\s*", str(tag.get(attribute)))
    return int(found[1]) if found else 1


def _grid(rows: list[_Row]) -> Iterator[list[str]]:
    """Each row's texts, with a blank wherever another cell reaches in."""
    taken_until: dict[int, int] = {}
    for at, row in enumerate(rows):
        texts: list[str] = []
        for cell, text in row:
            while taken_until.get(len(texts), 0) > at:
                texts.append("")
            first = len(texts)
            spanned = range(first, min(first + _number(cell, "colspan"), _MAX_COLUMNS))
            taken_until |= dict.fromkeys(spanned, at + _number(cell, "rowspan"))
            texts += [text] + [""] * (len(spanned) - 1)
        yield texts


def _ends_a_line(tag: Tag) -> bool:
    """Whether a tag in a code block stands for a line end, as `<span class="line">` may."""
    if not _is_line(tag):
        return tag.name == "br"
    after = tag.next_sibling
    if isinstance(after, str) and after.startswith(("\n", "\r")):
        return False
    inner = (each for each in tag.descendants if isinstance(each, Tag))
    return not ("\n" in tag.get_text() or any(t.name == "br" or _is_line(t) for t in inner))


def _is_line(tag: Tag) -> bool:
    return tag.name == "div" or not _LINE_CLASSES.isdisjoint(tag.get_attribute_list("class"))


def _language(pre: Tag) -> str:
    for tag in (pre.code or pre, pre, *pre.find_parents(limit=2)):
        data = tag.get("data-language") or tag.get("data-lang") or ""
        if named := _LANGUAGE.search(" ".join([f"lang-{data}", *tag.get_attribute_list("class")])):
            return "" if named[1] in _NO_LANGUAGE else named[1]
    return ""

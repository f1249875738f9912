"""Finds a page's content among its furniture, and writes it as Markdown or plain text."""

import re
import time
from typing import Any
from urllib.parse import urljoin

from bs4 import BeautifulSoup, Tag
from markdownify import MarkdownConverter

from plainhook import ToolError

HEADINGS = ["h1", "h2", "h3", "h4", "h5", "h6"]
MARK = "\0"
"""Stands on both sides of a heading's number in converted text. Parsed HTML never holds it."""

_MOST_SECONDS = 30
_UNSEEN = {"script", "style", "noscript", "template", "svg", "iframe", "nav", "title", "select"}
_MARGINS = {"header", "footer", "aside"}
_NOISE_ROLES = {"navigation", "search", "banner", "contentinfo"}
_NOISE_CLASSES = {"lineno", "linenos", "headerlink", "copybtn", "copy-button"}
_CONTAINERS = ("main, [role=main]", "article", "#content, #main, #main-content, .markdown-body")
_LANGUAGE = re.compile(r"\b(?:language|lang|highlight(?:-source)?)-([\w+#]+)")


def content_of(soup: BeautifulSoup, base: str) -> Tag:
    """The element that holds the content. It tidies `soup` in place."""
    waiting: list[Tag] = [soup]
    while waiting:
        if _is_noise(tag := waiting.pop()):
            tag.extract()
        else:
            _tidy(tag, base)
            waiting += (child for child in tag.children if isinstance(child, Tag))
    whole = len(soup.get_text(strip=True))
    for selector in _CONTAINERS:
        found = soup.select(selector)
        # Several articles are a list of posts, and a small one is a teaser beside the content.
        least = 1 if selector is _CONTAINERS[0] else whole / 2
        if len(found) == 1 and len(found[0].get_text(strip=True)) >= least:
            return found[0]
    return soup


def absolute(base: str, link: object) -> str:
    """Where a link leads, or nothing if that is a script, inline data or no URL at all."""
    try:
        url = urljoin(base, str(link).strip())
    except ValueError:
        return ""
    return "" if url.lower().startswith(("javascript:", "data:")) else url.replace(" ", "%20")


def _is_noise(tag: Tag) -> bool:
    if tag.name in _UNSEEN:
        return not tag.has_attr("shadowrootmode")
    if tag.name in _MARGINS:  # Inside the content, these hold its title and its notes.
        inside = any(p.name in ("main", "article") or p.get("role") == "main" for p in tag.parents)
        return not (inside or tag.find("h1"))
    if tag.name == "button":
        return tag.get_text(strip=True).lower().startswith("copy")
    if tag.name == "a" and str(tag.get("href")).startswith("#") and tag.find_parent(HEADINGS):
        del tag["href"]
        if not re.search(r"\w", tag.get_text()):
            tag.clear()  # A permalink's sign. The link stays, for it may carry the heading's id.
        return False
    if tag.get("hidden") in ("", "hidden"):  # Other tabs hold the same example in other languages.
        return tag.get("role") != "tabpanel" and tag.name not in ("html", "body")
    classes = tag.get_attribute_list("class")
    return tag.get("role") in _NOISE_ROLES or not _NOISE_CLASSES.isdisjoint(classes)


def _tidy(tag: Tag, base: str) -> None:
    for attribute in {"href", "src"} & tag.attrs.keys():
        tag[attribute] = absolute(base, tag[attribute])
    if tag.name == "img" and not (tag.get("src") and tag.get("alt")):
        tag.replace_with(str(tag.get("alt", "")))
    elif tag.name == "table" and tag.find(["pre", "table", *HEADINGS]):
        # A Markdown cell is one line, so a table that lays out blocks is read as those blocks.
        tag.name = "div"
        for part in tag.find_all(["tr", "td", "th"]):
            if not part.find_parent("table"):
                part.name = "div"
    elif tag.name in ("main", "summary", "details", "figure", "form", "address", *_MARGINS):
        tag["role"] = "main" if tag.name == "main" else tag.get("role") or ""
        tag.name = "div"  # markdownify would run these blocks together.


class Converter(MarkdownConverter):
    """Writes Markdown, or with `plain` only the words. `headings` has those that it has marked."""

    def __init__(self, plain: bool) -> None:
        inline = ["a", "b", "strong", "i", "em", "code", "kbd", "samp", "img", "del", "s"]
        super().__init__(
            bullets="-",
            escape_asterisks=False,
            escape_underscores=False,
            strip=inline if plain else None,
            table_infer_header=True,
        )
        self.headings: list[Tag] = []
        self._plain = plain
        self._deadline = time.monotonic() + _MOST_SECONDS

    def process_tag(self, node: Tag, parent_tags: Any = None) -> str:
        if time.monotonic() > self._deadline:  # Nothing else can stop the thread that this is on.
            raise ToolError(f"The page took longer than the limit of {_MOST_SECONDS} s to convert.")
        if node.name == "pre":
            return self._code_block(node)
        try:
            return str(super().process_tag(node, parent_tags))  # type: ignore[misc]
        except RecursionError:  # Tags that are never closed nest without end.
            return node.get_text(" ")

    def convert_hN(self, n: int, el: Tag, text: str, parent_tags: Any) -> str:
        if "_inline" in parent_tags or not text.strip():
            return text
        self.headings.append(el)
        signs = "" if self._plain else "#" * n + " "
        return f"\n\n{MARK}{len(self.headings) - 1}{MARK}{signs}{' '.join(text.split())}\n\n"

    def convert_td(self, el: Tag, text: str, parent_tags: Any) -> str:
        cell = text.replace("|", r"\|")
        return str(super().convert_td(el, cell, parent_tags))  # type: ignore[misc]

    convert_th = convert_td

    def _code_block(self, pre: Tag) -> str:
        for line in pre.find_all(["div", "br"]):  # Highlighters end lines with either.
            if line.name == "br" or not (line.find(["br", "div"]) or "\n" in line.get_text()):
                line.append("\n")
        code = pre.get_text().strip("\n").rstrip()
        if self._plain or not code:
            return f"\n\n{code}\n\n"
        around = [pre.code or pre, pre, *pre.find_parents(limit=2)]
        named = _LANGUAGE.search(" ".join(c for t in around for c in t.get_attribute_list("class")))
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
        return f"\n\n{fence}{named[1] if named else ''}\n{code}\n{fence}\n\n"

"""A page that has been read: its text, headings and links."""

import re
import warnings
from collections.abc import Iterator
from itertools import chain, takewhile
from urllib.parse import unquote

import attrs
import httpx
from bs4 import BeautifulSoup, Tag, UnusualUsageWarning
from bs4.element import NavigableString

from plainhook_suite.browser.addresses import canonical
from plainhook_suite.browser.distill import HEADINGS, ORIGINAL_TAG, absolute, content_of
from plainhook_suite.browser.markdown import MARK, Converter

SHORT_TEXT = 300
"""With no more characters than this, a page that has scripts may not have been drawn yet."""

_APP_ROOTS = ("root", "app", "__next", "__nuxt")
_CONTAINERS = ("div", "section", "article", "ul", "ol", "table")
_PLACEHOLDER = re.compile(r"(?i)|(?:loading|please wait).{0,30}")
_DRAWS = re.compile(
    r"\b(?:innerHTML|innerText|textContent)\s*\+?=(?!=)|\binsertAdjacent|\bdocument\.write"
    r"|(?<!head)\.(?:append|appendChild|replaceChildren)\("
)
_SCRIPT_TYPE = re.compile(r"(?i)|module|.*javascript.*")
_FENCE_OR_HEADING = re.compile(
    r"(?ms)^ *+(`{3,}+(?![^\n]*`)|~{3,}+).*?(?:^ *+\1|\Z)|^(#{1,6})[ \t]+(\S[^\n]*)"
)
_HEADING_END = re.compile(r" (?:#++|\{#([\w.:-]++)\})$")

warnings.filterwarnings("ignore", category=UnusualUsageWarning, module=__name__)


@attrs.frozen
class Heading:
    """A heading of a page, or an entry of an API reference."""

    level: int
    title: str
    anchor: str
    start: int
    """Where its line begins in the document's text."""
    tag: Tag | None = None

    @property
    def is_entry(self) -> bool:
        """Whether it is an entry of an API reference."""
        return self.tag is not None and self.tag.name == "dt"


@attrs.frozen
class WebPage:
    """A page as Markdown or plain text, with its headings and links."""

    url: httpx.URL
    text: str
    headings: tuple[Heading, ...] = ()
    title: str = ""
    links: tuple[str, ...] = ()
    content: Tag | None = None
    """What the text was made from, if that was HTML."""
    needs_scripts: bool = False
    rendered: bool = False
    note: str = ""
    """Why the text may fall short."""

    @property
    def label(self) -> str:
        """The page's name in results: `Title <URL>`."""
        return f"{self.title} <{canonical(self.url)}>".lstrip()

    def section(self, wanted: str, plain: bool) -> str | None:
        """One section's text, found by id, anchor, title or part of a title. None if absent."""
        wanted = unquote(wanted.strip().lstrip("#").strip())
        html = self.content
        if html and (target := html.find(id=wanted) or html.find("a", {"name": wanted})):
            is_folded = target.find_parent(attrs={ORIGINAL_TAG: "summary"})
            if not is_folded and (heading := self._heading_at(target)):
                return self._under(heading)
            if text := _convert(_with_definition(target), plain)[0]:
                return text
        matches = chain(
            (h for h in self.headings if h.anchor == wanted),
            (h for h in self.headings if h.title.casefold() == wanted.casefold()),
            (h for h in self.headings if slug(wanted) and slug(h.title) == slug(wanted)),
            (h for h in self.headings if wanted.casefold() in h.title.casefold()),
        )
        return next(map(self._under, matches), None)

    def _heading_at(self, target: Tag) -> Heading | None:
        """The heading that `target` begins with or, if it is a bare anchor, that it falls under."""
        words = (e for e in target.next_elements if type(e) is NavigableString and e.strip())
        tag = target.find_parent(HEADINGS) or next(words, target).find_parent(HEADINGS)
        if not (tag or target.get_text(strip=True)):
            tag = target.find_previous(HEADINGS)
        return next((h for h in self.headings if h.tag is tag), None)

    def _under(self, heading: Heading) -> str:
        later = (h for h in self.headings if h.start > heading.start and h.level <= heading.level)
        return self.text[heading.start : next((h.start for h in later), None)].rstrip()


def slug(title: str) -> str:
    """A title as an anchor: "Getting Started" gives `getting-started`."""
    return "-".join(re.findall(r"\w+", title.casefold()))


def from_text(url: httpx.URL, text: str, is_markdown: bool) -> WebPage:
    """A page from text that is not HTML. Only Markdown has headings."""
    found = _FENCE_OR_HEADING.finditer(text if is_markdown else "")
    return WebPage(url, text, tuple(_markdown_heading(line) for line in found if line[2]))


def _markdown_heading(line: re.Match[str]) -> Heading:
    title, anchor = line[3].rstrip(), None
    if end := _HEADING_END.search(title):
        title, anchor = title[: end.start()].rstrip(), end[1]
    return Heading(len(line[2]), title, anchor or slug(title), line.start())


def from_html(url: httpx.URL, html: str, plain: bool) -> WebPage:
    """A page from HTML, without its menus: as Markdown or, if `plain`, as bare text."""
    soup = BeautifulSoup(html.replace(MARK, ""), "lxml", string_containers={})
    declared = soup.find("base", href=True)
    base = (declared and absolute(canonical(url), declared["href"])) or canonical(url)
    title = " ".join(soup.title.get_text().split()) if soup.title else ""
    links = tuple(absolute(base, link["href"]) for link in soup.find_all("a", href=True))
    scripts = [each for each in soup("script") if _SCRIPT_TYPE.fullmatch(str(each.get("type", "")))]
    is_external = any(script.has_attr("src") for script in scripts)
    inline = " ".join(script.get_text() for script in scripts)
    roots = (t for t in soup(True) if t.name == "app-root" or t.get("id") in _APP_ROOTS)
    is_shell = any(not root.get_text(strip=True) for root in roots)

    content = content_of(soup, base)
    has_gap = is_external and any(map(_awaits_content, content(True)))
    text, headings = _convert([content], plain)
    is_short = len(content.get_text(strip=True)) <= SHORT_TEXT
    needs_scripts = bool(scripts and (is_shell or is_short or has_gap or _DRAWS.search(inline)))
    return WebPage(url, text, headings, title, links, content, needs_scripts)


def _awaits_content(tag: Tag) -> bool:
    """Whether a script may yet fill a tag, as in `<div id="list">Loading...</div>`."""
    is_named = tag.name in _CONTAINERS and tag.has_attr("id")
    if not (is_named or "-" in tag.name or tag.name == "tbody") or len(tag.contents) > 3:
        return False
    return bool(_PLACEHOLDER.fullmatch(tag.get_text(strip=True))) and not tag.find("img")


def _convert(tags: list[Tag], plain: bool) -> tuple[str, tuple[Heading, ...]]:
    converter = Converter(plain)
    text, *rest = "".join(map(converter.process_tag, tags)).strip().split(MARK)
    pieces, length, headings = [text], len(text), []
    taken: dict[str, int] = {}
    rank = 0
    for number, piece in zip(rest[::2], rest[1::2], strict=True):
        tag = converter.headings[int(number)]
        title = " ".join(tag.get_text().split())
        anchor = next(_ids(tag), slug(title))
        taken[anchor] = repeats = taken.get(anchor, -1) + 1
        anchor += f"-{repeats}" if repeats else ""
        if tag.name == "dt":  # It ranks below the last real heading, and below its own class.
            title, level = title.partition("(")[0], rank + len(tag.find_parents("dl"))
        else:
            rank = level = int(tag.name[1])
        headings.append(Heading(level, title, anchor, length, tag))
        pieces.append(piece)
        length += len(piece)
    return "".join(pieces), tuple(headings)


def _ids(heading: Tag) -> Iterator[str]:
    """The ids that lead to a heading: its own, a link's inside it, or its section's."""
    holders = [heading, *heading.find_all(True)]
    if (parent := heading.parent) and parent.name == "section":
        before = takewhile(lambda each: each is not parent, heading.previous_elements)
        if not any(isinstance(each, Tag) and each.name in HEADINGS for each in before):
            holders.append(parent)
    return (str(name) for tag in holders if (name := tag.get("id") or tag.get("name")))


def _with_definition(target: Tag) -> list[Tag]:
    """A target with its description: a `<dt>` with the `<dd>` after it, for example."""
    if (summary := target.find_parent(attrs={ORIGINAL_TAG: "summary"})) and summary.parent:
        return [summary.parent]
    after = target.find_next_siblings(True) if target.name == "dt" else []
    overloads = [*takewhile(lambda tag: tag.name == "dt", after)]
    return [target, *overloads, *takewhile(lambda tag: tag.name == "dd", after[len(overloads) :])]

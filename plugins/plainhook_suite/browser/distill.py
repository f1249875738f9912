"""Finds a page's content among its menus, sidebars and footers.

Tags are tested in plain Python here: a CSS selector costs as much as parsing the page again.
"""

import re
from collections.abc import Callable, Collection, Iterator
from itertools import takewhile
from urllib.parse import urljoin

from bs4 import BeautifulSoup, Tag

HEADINGS = ["h1", "h2", "h3", "h4", "h5", "h6"]
ORIGINAL_TAG = "data-was"
"""The attribute that keeps the name of a tag which has become a `div`."""

_UNSEEN = {"script", "style", "noscript", "template", "svg", "iframe", "nav", "title", "select"}
_MARGINS = {"header", "footer", "aside"}
_MARGIN_NAMES = {"footer", "sidebar", "navbar", "breadcrumb", "breadcrumbs", "cookie-banner"}
_MAX_MARGIN_TEXT = 200
_NOISE_ROLES = {"navigation", "search", "banner", "contentinfo"}
_NOISE_CLASSES = {"lineno", "linenos", "headerlink", "copybtn", "copy-button", "katex-html"}
_NOTE_NAMES = re.compile(r"note|alert|warn|caution|danger|important|tip|admonition|callout|info")
_ICON_NAMES = {"Yes": r"check|tick|yes|true", "No": r"cross|close|times|xmark|x|no|false"}
_BLOCKS = {"main", "summary", "details", "figure", "form", "address", *_MARGINS}


def content_of(soup: BeautifulSoup, base: str) -> Tag:
    """The element that holds a page's content, such as `<main>`. Tidies `soup` in place."""
    waiting: list[Tag] = [soup]
    while waiting:
        if (tag := waiting.pop()).name == "svg" and (meaning := _meaning_of_icon(tag)):
            tag.replace_with(meaning)
        elif _is_noise(tag):
            tag.extract()
        else:
            _tidy(tag, base)
            waiting += (child for child in tag.children if isinstance(child, Tag))
    half = len(soup.get_text(strip=True)) / 2
    # Several articles are a list of posts, and a small one is a teaser beside the content.
    containers: list[tuple[Callable[[Tag], bool], float]] = [
        (_is_main, 1),
        (lambda tag: tag.name == "article", half),
        (_is_named_content, half),
    ]
    for fits, min_length in containers:
        found = list(filter(fits, soup.find_all(True)))
        if len(found) == 1 and len(found[0].get_text(strip=True)) >= min_length:
            return found[0]
    return soup


def absolute(base: str, link: object) -> str:
    """A link as an absolute URL, or "" for `javascript:`, `data:` and what is no URL."""
    try:
        url = urljoin(base, str(link).strip())
    except ValueError:
        return ""
    return "" if url.lower().startswith(("javascript:", "data:")) else url.replace(" ", "%20")


def _inside(tag: Tag, names: Collection[str]) -> Iterator[Tag]:
    """A lazy `find_all`."""
    return (each for each in tag.descendants if isinstance(each, Tag) and each.name in names)


def _is_main(tag: Tag) -> bool:
    return tag.name == "main" or tag.get("role") == "main"


def _is_named_content(tag: Tag) -> bool:
    named = tag.get("id") in ("content", "main", "main-content")
    return named or "markdown-body" in tag.get_attribute_list("class")


def _meaning_of_icon(svg: Tag) -> str:
    """The word for an icon that is alone in a table cell, such as "Yes" for a tick, or ""."""
    cell = svg.find_parent(["td", "th"])
    texts = cell.find_all(string=re.compile(r"\S")) if cell else ()
    if not cell or any(not text.find_parent("svg") for text in texts):
        return ""
    holders = [svg, *takewhile(lambda each: each is not cell, svg.parents), cell]
    labels = (each.get(name) for each in holders for name in ("aria-label", "title"))
    if label := next(filter(None, labels), svg.title and svg.title.get_text(strip=True)):
        return str(label)
    names = " ".join(str(v) for each in (svg, *svg.find_all("use")) for v in each.attrs.values())
    known = (word for word, name in _ICON_NAMES.items() if re.search(rf"\b(?:{name})\b", names))
    return next(known, "(icon)")


def _is_noise(tag: Tag) -> bool:
    """Whether a tag is no content, as a `<nav>`, a "Copy" button or a line number is not."""
    if tag.name in _UNSEEN:
        return not tag.has_attr("shadowrootmode")
    if tag.name == "button":
        return tag.get_text(strip=True).lower().startswith("copy")
    if tag.name == "a" and re.match(r"(?i)\s*skip to (main )?content", tag.get_text()):
        return True
    if _is_margin(tag):  # Inside the content, these hold its title and its notes.
        within = any(_is_main(each) or each.name == "article" for each in tag.parents)
        holds = any(_is_main(each) or each.name in ("h1", "article") for each in tag.find_all(True))
        if not (within or holds):
            return True
    if tag.get("hidden") in ("", "hidden"):  # Other tabs hold the same example in other languages.
        return tag.get("role") != "tabpanel" and tag.name not in ("html", "body")
    classes = tag.get_attribute_list("class")
    return tag.get("role") in _NOISE_ROLES or not _NOISE_CLASSES.isdisjoint(classes)


def _is_margin(tag: Tag) -> bool:
    """Whether a tag is a header, footer or sidebar. `<div class="footer">` must be short too."""
    if tag.name not in ("div", "ul", "ol"):
        names = " ".join([str(tag.get("role")), *tag.get_attribute_list("class")]).lower()
        return tag.name in _MARGINS and not (tag.name == "aside" and _NOTE_NAMES.search(names))
    if _MARGIN_NAMES.isdisjoint([*tag.get_attribute_list("class"), tag.get("id")]):
        return False
    linked = sum(len(link.get_text(strip=True)) for link in _inside(tag, ["a"]))
    return len(tag.get_text(strip=True)) - linked <= _MAX_MARGIN_TEXT


def _tidy(tag: Tag, base: str) -> None:
    for attribute in {"href", "src"} & tag.attrs.keys():
        tag[attribute] = absolute(base, tag[attribute])
    if tag.name in HEADINGS:
        _drop_permalinks(tag)
    elif tag.name == "pre":
        _split_variants(tag)
    elif tag.name == "img" and not (tag.get("src") and tag.get("alt")):
        tag.replace_with(str(tag.get("alt", "")))
    elif tag.name == "math" and (tex := tag.find("annotation", encoding="application/x-tex")):
        tag.string = f"${tex.get_text().strip()}$"
    elif tag.name == "table":
        _tidy_table(tag)
    elif tag.name in _BLOCKS:
        tag["role"] = "main" if tag.name == "main" else tag.get("role") or ""
        tag[ORIGINAL_TAG] = tag.name
        tag.name = "div"  # markdownify would run these blocks together.


def _drop_permalinks(heading: Tag) -> None:
    for link in list(_inside(heading, ["a"])):
        if str(link.get("href")).startswith("#"):
            del link["href"]
            if not re.search(r"\w", link.get_text()):
                link.clear()  # Only the sign goes, for the link may carry the heading's id.


def _split_variants(pre: Tag) -> None:
    """Split a `<pre>` that holds one example several times, as for ESM and CommonJS."""
    codes = pre.find_all("code", class_=re.compile("^lang"), recursive=False)
    if len(codes) > 1:
        pre.name = "div"
        for code in codes:
            code.name = "pre"


def _tidy_table(table: Tag) -> None:
    """Turn a table that lays out headings or code into blocks: a Markdown cell is one line."""
    blocks = list(_inside(table, {"pre", "table", *HEADINGS}))
    if not blocks:
        return
    if table.th and all(map(_is_one_line_of_code, blocks)):
        for pre in blocks:
            pre.name = "code"
        return
    table.name = "div"
    for part in _inside(table, ("tr", "td", "th")):
        if all(each.name != "table" for each in part.parents):
            part.name = "div"


def _is_one_line_of_code(tag: Tag) -> bool:
    broken = "\n" in tag.get_text().strip() or any(_inside(tag, ("br", "div")))
    return tag.name == "pre" and not broken

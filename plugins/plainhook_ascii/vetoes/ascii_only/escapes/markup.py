"""The escapes of HTML and XML, and of the scripts and styles inside HTML."""

import re
from collections.abc import Iterator

from plainhook_ascii.vetoes.ascii_only.escapes import data, programs
from plainhook_ascii.vetoes.ascii_only.escapes.regions import (
    CODE,
    COMMENT,
    Finder,
    Region,
    Style,
    reference,
    shifted,
)

_XML = Style(reference, not_after=r"&#?\w*")  # There it would be part of an entity's name.
_HTML = Style(reference, not_after="", never=r"[\x80-\x9f]")  # Read as Windows-1252.
_RAW_TEXT = "references are not read here"

_ATTRIBUTES = r"""(?:=\s*"[^"]*+"?|=\s*'[^']*+'?|[^>])*+"""
_VALUE = r"""=\s*("[^"]*+"|'[^']*+'|[^\s>]++)"""
_COMMENT = r"(?P<comment><!--.*?(?:-->|\Z))"
_CDATA = r"<!\[CDATA\[.*?(?:\]\]>|\Z)"
_XML_NODE = rf"""(?sx) {_COMMENT}
    | (?P<raw> {_CDATA} | <\?.*?(?:\?>|\Z) | <!(?:"[^"]*+"?|'[^']*+'?|[^<>])*+ )
    | (?P<tag> <{_ATTRIBUTES} )"""
_HTML_NODE = rf"""(?six) {_COMMENT}
    | (?P<element> <(?P<name>script|style|xmp|iframe|noembed|noframes|plaintext)(?=[\s/>])
        (?P<attributes>{_ATTRIBUTES}) >? (?P<content>.*?) (?=</(?P=name)|\Z) )
    | (?P<raw> {_CDATA} | <[!?][^>]*+ )
    | (?P<tag> <(?:/|(?a:[a-z])){_ATTRIBUTES} )"""
_TEMPLATE = r"(?s)\{\{.*?(?:\}\}|\Z)|\{%.*?(?:%\}|\Z)|<%.*?(?:%>|\Z)|<\?.*?(?:\?>|\Z)"

_SCRIPTS = {
    **dict.fromkeys(("", "module", "javascript", "js", "jsx", "babel"), programs.JAVASCRIPT),
    **dict.fromkeys(("ts", "typescript"), programs.TYPESCRIPT),
    **dict.fromkeys(("json", "importmap"), data.JSON),
    "tsx": programs.TSX,
}
_STYLES = dict.fromkeys(("", "css"), data.CSS)


def xml(text: str) -> Iterator[Region]:
    """The regions of an XML file."""
    return _regions(text, _XML_NODE, _XML)


def html(text: str) -> Iterator[Region]:
    """The regions of an HTML file, which may be a template."""
    return _regions(text, _HTML_NODE, _HTML)


def component(text: str) -> Iterator[Region]:
    """The regions of a Vue or Svelte file, whose markup is mixed with code."""
    yield Region(0, len(text), "only a component's script and style are escaped; use an entity")
    for node in re.finditer(_HTML_NODE, text):
        if node.lastgroup == "element":
            yield from _embedded(node)


def _regions(text: str, node_pattern: str, style: Style) -> Iterator[Region]:
    yield Region(0, len(text), style)
    outside_code = []  # The text, with scripts and styles blanked: they have braces of their own.
    position = 0
    for node in re.finditer(node_pattern, text):
        match node.lastgroup:
            case "comment":
                yield Region(*node.span(), COMMENT)
            case "raw":
                yield Region(*node.span(), _RAW_TEXT)
            case "tag":
                yield from _tag(text, *node.span(), style)
            case "element":
                yield from _tag(text, *node.span("attributes"), style)
                yield from _embedded(node)
                outside_code += [text[position : node.start("content")], " " * len(node["content"])]
                position = node.end()
    for expression in re.finditer(_TEMPLATE, "".join([*outside_code, text[position:]])):
        yield Region(*expression.span(), "a template's expression does not read references")


def _tag(text: str, start: int, end: int, style: Style) -> Iterator[Region]:
    if not text[start:end].isascii():
        yield Region(start, end, CODE)
        for value in re.compile(_VALUE).finditer(text, start, end):
            yield Region(*value.span(1), style)


def _embedded(element: re.Match[str]) -> Iterator[Region]:
    start, end = element.span("content")
    if find := _language_in(element):
        yield Region(start, end, CODE)
        yield from shifted(find(element["content"]), start)
    else:
        yield Region(start, end, _RAW_TEXT)


def _language_in(element: re.Match[str]) -> Finder | None:
    """A type such as `application/ld+json` is known by its last word."""
    declared = re.search(
        r"""(?i)(?<![\w-])(?:type|lang)\s*=\s*["']?([^\s"']*)""", element["attributes"]
    )
    kind = re.split("[/+]", declared[1].lower())[-1] if declared else ""
    return {"script": _SCRIPTS, "style": _STYLES}.get(element["name"].lower(), {}).get(kind)

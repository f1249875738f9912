"""HTML and XML, with the scripts, styles and PHP inside them."""

import re
from collections.abc import Iterator
from functools import partial

import attrs

from plainhook_ascii.vetoes.syntax import grammars, rules, strings
from plainhook_ascii.vetoes.syntax.language import Embedded, Language, Node
from plainhook_ascii.vetoes.syntax.rules import COMMENT, LITERAL, MARKUP, Rule, either, regex
from plainhook_ascii.vetoes.syntax.string_usage import TEXT, Surroundings, usage_of_name

_ATTRIBUTES = r"""(?:=\s*"[^"]*+"?|=\s*'[^']*+'?|\{[^{}]*+\}|[^>])*+"""
_NODE = either(
    r"<!--(?:-?>|(?P<comment>(?s:.*?))(?:--!?>|\Z))",
    r"<!\[CDATA\[(?P<cdata>(?s:.*?))(?:\]\]>|\Z)",
    rf"<(?P<name>(?i:script|style))(?=[\s>])(?P<its>{_ATTRIBUTES})(?<!/)>"
    r"(?P<code>(?s:.*?))(?=(?i:</(?P=name))|\Z)",
    r"(?P<verbatim><(?P<quoting>(?i:pre|code|kbd|samp|tt|textarea|math))(?=[\s>])"
    r"(?s:.*?)(?=(?i:</(?P=quoting))|\Z))",
    r"<\?(?s:.*?)(?:\?>|\Z)|<%(?s:.*?)(?:%>|\Z)",
    rf"<[!/]?(?:[A-Za-z_]|[^\x00-\x7f](?=[^\s<>]*>))(?P<attributes>{_ATTRIBUTES})>?",
    r"(?P<text>(?s:.)(?:\{\{[^{}]*+\}\}|[^<])*+)",
)
_ATTRIBUTE = r"""([^\s="']++)(?:\s*=\s*(?:"([^"]*+)|'([^']*+)).?)?"""
_SHOWN = r"(?i)title|alt|placeholder|label|aria-(?:label|description)"
_ACTIVE = r"(?i)on\w+|[:@#\[(*].*|(?:v|x|ng|hx)-.*|style|name|value|for|action|srcset|test|select"

_HTML_COMMENT = COMMENT.plus(r"\A-?>|--!?>|<!--|<[?%]", grammars.directive(r"\A(?:\[if|#)(?s:.*)"))
_XML_COMMENT = COMMENT.plus(r"--+|-\Z")
_ELEMENT = Rule("it would end the script or style element", r"(?i:</?s(?:cript|tyle))|<!--|-->|<\?")
_EXPRESSION = (r"\{[^{}]*+\}", rules.TEMPLATE[1])


def _lex(text: str, comment: Rule, words: Rule) -> Iterator[Node]:
    for node in regex(_NODE).finditer(text):
        match node.lastgroup:
            case "text":
                yield *node.span(), words
            case "comment":
                yield *node.span("comment"), comment
            case "cdata":
                yield *node.span("cdata"), rules.PLAIN.plus(r"\]\]+>?|\]\Z")
            case "attributes" if not node[0].isascii():
                yield from _attributes(text, node, words)
            case "code" if comment is _HTML_COMMENT and (language := _language_in(node)):
                yield *node.span("code"), Embedded(language, _ELEMENT)


def _attributes(text: str, tag: re.Match[str], words: Rule) -> Iterator[Node]:
    """A `title` is text, an `href` or `onclick` is data, and any other goes by how it reads."""
    for attribute in regex(_ATTRIBUTE).finditer(text, *tag.span("attributes")):
        name, group = attribute[1], attribute.lastindex or 1
        if group == 1:
            continue
        usage = usage_of_name(name)
        if regex(_SHOWN).fullmatch(name):
            rule = words
        elif usage or regex(_ACTIVE).fullmatch(name):
            rule = rules.DATA
        else:
            rule = strings.rule_for(attribute[group], TEXT, Surroundings("", "", [], '"'))
            rule = rule if rule.protected and not rule.tokens else words
        yield *attribute.span(group), rule


def _language_in(element: re.Match[str]) -> Language | None:
    """The language of a `script` or `style` element, by its `type` or `lang` attribute."""
    declared = regex(r"""(?i)(?<![\w-])(?:type|lang)\s*=\s*["']?([^\s"']*)""").search(
        element["its"]
    )
    kind = regex(r".*[/+]").sub("", declared[1].lower()) if declared else ""
    if element["name"].lower() == "style":
        return grammars.CSS if kind in ("", "css") else None
    return _SCRIPTS.get(kind)


_SCRIPTS = {
    **dict.fromkeys(("", "module", "javascript", "js", "jsx", "babel"), grammars.JAVASCRIPT),
    **dict.fromkeys(("ts", "typescript"), grammars.TYPESCRIPT),
    **dict.fromkeys(("json", "importmap"), grammars.JSON),
    "tsx": grammars.TSX,
}

HTML = Language(partial(_lex, comment=_HTML_COMMENT, words=MARKUP))
XML = Language(partial(_lex, comment=_XML_COMMENT, words=MARKUP))
SVELTE = Language(partial(_lex, comment=_HTML_COMMENT, words=MARKUP.plus("", _EXPRESSION)))

_PHP_BLOCK = (
    r"(<\?(?i:php\b|=|(?=\s)))"
    r"""((?:"(?:[^"\\]|\\(?s:.))*+"?|'(?:[^'\\]|\\(?s:.))*+'?|/\*(?s:.*?)(?:\*/|\Z)"""
    r"""|<<<[ \t]*["']?(\w+)(?s:.*?)(?:^[ \t]*\3\b|\Z)"""
    r"|(?://|#(?!\[))(?:[^?\n]|\?(?!>))*+|[^?]|\?(?!>))*+)(\?>)?"
)


def _lex_php(text: str) -> list[Node]:
    """The grammar reads only code, so the code and the page are each read with the other blank."""
    code: list[str] = []
    page: list[str] = []
    position = 0
    for block in regex(_PHP_BLOCK).finditer(text):
        code += " " * (block.end(1) - position), block[2], "\n;" if block[4] else ""
        page += text[position : block.start()], "\0" * len(block[0])
        position = block.end()
    html = "".join([*page, text[position:]])
    nodes = list(grammars.PHP_CODE.lex("".join(code)))
    for start, end, kind in HTML.lex(html):
        # PHP may print anything into a script, so that its strings and comments are not known.
        known = LITERAL if isinstance(kind, Embedded) and "\0" in html[start:end] else kind
        nodes += [(*part.span(), known) for part in regex(r"[^\0]+").finditer(html, start, end)]
    return sorted(nodes, key=lambda node: node[0])


PHP = attrs.evolve(grammars.PHP_CODE, lex=_lex_php)

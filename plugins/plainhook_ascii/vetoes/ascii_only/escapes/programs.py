"""The escapes of the programming languages that ast-grep has a grammar for."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from plainhook_ascii.vetoes.ascii_only.escapes.regions import (
    AFTER_BACKSLASH,
    CODE,
    COMMENT,
    RAW,
    UNPARSED,
    Finder,
    Region,
    Requote,
    Style,
    Treatment,
    braced,
    by_grammar,
    double_quoted,
    reference,
    short_or_braced,
    short_or_long,
    utf16,
)

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_UTF16, _SHORT_OR_LONG = Style(utf16), Style(short_or_long)
_BRACED, _SHORT_OR_BRACED = Style(braced), Style(short_or_braced)


def _parent_kind(node: "SgNode") -> str:
    parent = node.parent()
    return parent.kind() if parent else ""


def _ancestors(node: "SgNode", *kinds: str) -> list["SgNode"]:
    return [each for each in node.ancestors() if each.kind() in kinds]


def _python_string(node: "SgNode") -> Treatment:
    text = node.text()
    prefix = re.split("[\"']", text, maxsplit=1)[0]
    if _ancestors(node, "interpolation"):
        return "before Python 3.12, an f-string's expression takes no escape: use a variable"
    if "b" in prefix.lower():
        return RAW
    if "r" not in prefix.lower():
        return _SHORT_OR_LONG
    if "\\" in text or "f" in prefix.lower() or "t" in prefix.lower():
        return RAW
    return Requote(text.removeprefix(prefix), _SHORT_OR_LONG)


def _python_format(node: "SgNode") -> Treatment:
    """The fill character in `f"{title:?^20}"` is escaped as the rest of the string is."""
    return _python_string(_ancestors(node, "string")[0])


PYTHON = by_grammar(
    "python",
    {
        "comment": COMMENT,
        "string": _python_string,
        "format_specifier": _python_format,
        "interpolation format_expression": CODE,
    },
)

# A line that IPython gives to a shell or a magic, with a quote in it: `files = !ls "a b"`.
_QUOTING_MAGIC = r"(?m)^(?:[\w \t,.]*=)?[ \t]*[!%].*[\"']"


def python_cell(text: str) -> Iterator[Region]:
    """A notebook's cell. No literal gets other quotes, since it may span several JSON strings."""
    for each in PYTHON(text):
        yield Region(each.start, each.end, RAW) if each.requoted else each
    if magic := re.search(_QUOTING_MAGIC, text):
        yield Region(magic.start(), len(text), "nothing is escaped from a magic with quotes on")


# TypeScript trims a no-break space at the edge of a line of JSX, but not its reference.
_JSX = Style(reference, not_after="", never=r"[\s\u200b\ufeff]")


def _javascript_string(node: "SgNode") -> Treatment:
    return _JSX if _parent_kind(node) == "jsx_attribute" else _SHORT_OR_BRACED


def _javascript_template(node: "SgNode") -> Treatment:
    is_tagged = _parent_kind(node) == "call_expression"
    return "a template's tag may read its escapes as they stand" if is_tagged else _SHORT_OR_BRACED


def _javascript(grammar: str, **more: Treatment) -> Finder:
    return by_grammar(
        grammar,
        {
            "comment hash_bang_line": COMMENT,
            "string": _javascript_string,
            "template_string": _javascript_template,
            "template_substitution": CODE,
            "regex_pattern": _UTF16,  # Braces would need the `u` flag.
            **more,
        },
    )


JAVASCRIPT = _javascript("javascript", jsx_text=_JSX)
TYPESCRIPT = _javascript("typescript", template_literal_type=_SHORT_OR_BRACED, template_type=CODE)
TSX = _javascript("tsx", template_literal_type=_SHORT_OR_BRACED, template_type=CODE, jsx_text=_JSX)

JAVA = by_grammar(
    "java", {"line_comment block_comment": COMMENT, "string_literal character_literal": _UTF16}
)

_KOTLIN_RAW = Style(lambda character: f'${{"{utf16(character)}"}}', not_after=r"\$")


def _kotlin_string(node: "SgNode") -> Treatment:
    return _KOTLIN_RAW if node.text().startswith('"""') else _UTF16


_find_in_kotlin = by_grammar(
    "kotlin",
    {
        "line_comment multiline_comment": COMMENT,
        "string_literal": _kotlin_string,
        "character_literal": _UTF16,
        "interpolated_identifier interpolated_expression": CODE,
    },
)


def kotlin(text: str) -> Iterator[Region]:
    """The regions of a Kotlin file. The grammar does not know strings that start with `$$"`."""
    yield from _find_in_kotlin(text)
    if prefix := re.search(r'[\s(=,]\$\$+"', text):
        yield Region(prefix.end(), len(text), UNPARSED)


def _csharp_string(node: "SgNode") -> Treatment:
    text = node.text()
    if _parent_kind(node) in ("preproc_line", "preproc_pragma"):
        return RAW
    if text.startswith('@"') and text.endswith('"'):
        return double_quoted(text[2:-1], "\\\r\n\x85\u2028\u2029", _SHORT_OR_LONG)
    return _SHORT_OR_LONG if re.match(r'\$?"(?!"")', text) else RAW


CSHARP = by_grammar(
    "csharp",
    {
        "comment": COMMENT,
        "string_literal verbatim_string_literal raw_string_literal": _csharp_string,
        "interpolated_string_expression": _csharp_string,
        "character_literal": _SHORT_OR_LONG,
        "interpolation": CODE,
    },
)


def _go_raw_string(node: "SgNode") -> Treatment:
    return double_quoted(node.text()[1:-1], "\\\r\n", _SHORT_OR_LONG)


GO = by_grammar(
    "go",
    {
        "comment": COMMENT,
        "interpreted_string_literal rune_literal": _SHORT_OR_LONG,
        "raw_string_literal": _go_raw_string,
    },
)


def _rust_literal(node: "SgNode") -> Treatment:
    text = node.text()
    macros = (call.children()[0].text() for call in _ancestors(node, "macro_invocation"))
    if any(name.endswith("stringify") for name in macros):
        return "stringify! would show the escape"
    if raw := re.fullmatch(r'(?s)r(#*)"(.*)"\1', text):
        return double_quoted(raw[2], "\\", _BRACED)
    return _BRACED if text.startswith(('"', "'", 'c"')) else RAW


RUST = by_grammar(
    "rust",
    {
        "line_comment block_comment": COMMENT,
        "string_literal raw_string_literal char_literal": _rust_literal,
    },
)

# In Ruby and PHP any non-ASCII character goes on with a variable's name, as in `"#@a?"`.
_REST_OF_NAME = r"(?:\w|[^\x00-\x7f])*"
_RUBY = Style(short_or_braced, rf"{AFTER_BACKSLASH}|#[@$]+{_REST_OF_NAME}")
_RUBY_ENCODING = r"(?:.*\n)?[ \t]*#.*coding[:=][ \t]*+(?!(?i:utf-?8))"


def _ruby_literal(node: "SgNode") -> Treatment:
    text = node.text()
    if single := re.fullmatch(r"(?s)(:?)'(.*)'", text):
        return double_quoted(single[2], "\\#", _RUBY, prefix=single[1])
    return RAW if text.startswith(("%q", "%w", "%i", "%s")) else _RUBY


def _ruby_heredoc(node: "SgNode") -> Treatment:
    name = node.children()[-1].text().strip()
    is_raw = re.search(f"<<[-~]?'{re.escape(name)}'", node.get_root().root().text())
    return RAW if is_raw else _RUBY


_find_in_ruby = by_grammar(
    "ruby",
    {
        "comment uninterpreted": COMMENT,
        "string delimited_symbol string_array symbol_array regex subshell character": _ruby_literal,
        "heredoc_body": _ruby_heredoc,
        "interpolation heredoc_end": CODE,
    },
)


def ruby(text: str) -> Iterator[Region]:
    """The regions of a Ruby file."""
    if re.match(_RUBY_ENCODING, text):
        yield Region(0, len(text), "an escape would change the string's encoding")
    else:
        yield from _find_in_ruby(text)


_PHP = Style(braced, rf"{AFTER_BACKSLASH}|\${_REST_OF_NAME}(?:\??->{_REST_OF_NAME})?")
_PHP_BLOCK = r"""(?sx) <\?(?i:php\b|=) (
    (?: "(?:[^"\\]|\\.)*+"? | '(?:[^'\\]|\\.)*+'? | /\*.*?(?:\*/|\Z)
      | <<<[ \t]*["']?(\w+) .*? (?:\n[ \t]*\2\b|\Z)
      | (?://|\#(?!\[)) (?:[^?\n]|\?(?!>))*+
      | [^?] | \?(?!>)
    )*+ ) (\?>)?"""


def _php_single_quoted(node: "SgNode") -> Treatment:
    text = node.text()
    is_nested = _ancestors(node, "encapsed_string", "heredoc")
    return RAW if is_nested or text[0] != "'" else double_quoted(text[1:-1], "\\$", _PHP)


_find_in_php = by_grammar(
    "php",
    {
        "comment": COMMENT,
        "encapsed_string heredoc_body": _PHP,
        "string": _php_single_quoted,
        "nowdoc_body shell_command_expression": RAW,
        "name": CODE,
    },
)


def php(text: str) -> Iterator[Region]:
    """The regions of a PHP file. The grammar reads only code, so the rest is blanked for it."""
    yield Region(0, len(text), "text outside <?php ?> need not be HTML; if it is, use an entity")
    code, position = [], 0
    for block in re.finditer(_PHP_BLOCK, text):
        yield Region(*block.span(), CODE)
        code += [" " * (block.start(1) - position), block[1], "\n;" if block[3] else ""]
        position = block.end()
    yield from _find_in_php("".join(code))

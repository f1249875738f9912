"""Counts the rewritable characters by kind of place. What a tool did not leave, it converted."""

import ast
import io
import tokenize
import warnings

from benchmarks.harm.corpus import rewritable
from benchmarks.harm.structure import SUFFIXES, page

MAX_NON_ASCII_LETTERS = 0.01
# Spelt out here, so that a character that plainhook's tables lack still counts as left.
MARKS = {
    "dashes": {*range(0x2010, 0x2016), 0x2212},
    "quotes": {*range(0x2018, 0x2020), 0xAB, 0xBB},
    "ellipses": {0x2026},
    "arrows": {*range(0x2190, 0x2200), *range(0x27F5, 0x2800), 0x2794, 0x279C, 0x27A1, 0x27A4},
    "status marks": {0x2705, 0x2713, 0x2714, 0x2611, 0x274C, 0x2717, 0x2718, 0x2716, 0x26A0},
}
KIND_OF = {chr(code): kind for kind, codes in MARKS.items() for code in codes}
ALL_MARKS = "all five kinds"
MARKDOWN_PLACES = [
    "running text",
    "headings",
    "tables",
    "front matter",
    "code blocks",
    "inline code",
]
SOURCE_PLACES = ["Python comments", "Python docstrings", "Python strings", "other source and data"]


def is_english_markdown(name, text):
    """Or near enough: another language's punctuation is meant to stay."""
    letters = [character for character in text if character.isalpha()]
    non_ascii = sum(not letter.isascii() for letter in letters)
    return name.suffix == ".md" and non_ascii <= MAX_NON_ASCII_LETTERS * len(letters)


def count_in_markdown(tally, tool, source):
    # An entity such as `&mdash;` is ASCII already, so it must not be rendered.
    rendered = page(source.replace("&", "+"))
    for place, text in rendered.text.items():
        tally.count(tool, place, len(rewritable(text)))
    for character in rendered.text["running text"]:
        if kind := KIND_OF.get(character):
            tally.count(tool, kind)
            tally.count(tool, ALL_MARKS)


def count_in_source(tally, tool, name, source):
    if name.suffix in SUFFIXES or not (total := len(rewritable(source))):
        return
    if name.suffix != ".py":
        tally.count(tool, "other source and data", total)
        return
    try:
        comments, docstrings = _comments_and_docstrings(source.removeprefix("\ufeff"))
    except (SyntaxError, ValueError, tokenize.TokenError):
        comments = docstrings = 0  # The tool broke the file, which is counted elsewhere.
    tally.count(tool, "Python comments", comments)
    tally.count(tool, "Python docstrings", docstrings)
    tally.count(tool, "Python strings", total - comments - docstrings)


def _comments_and_docstrings(source):
    with warnings.catch_warnings(action="ignore"):
        statements = [node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Expr)]
    starts = {(s.lineno, s.col_offset) for s in statements if isinstance(s.value, ast.Constant)}
    comments = docstrings = 0
    for token in tokenize.generate_tokens(io.StringIO(source).readline):
        if token.type == tokenize.COMMENT:
            comments += len(rewritable(token.string))
        elif token.type == tokenize.STRING and token.start in starts:
            docstrings += len(rewritable(token.string))
    return comments, docstrings

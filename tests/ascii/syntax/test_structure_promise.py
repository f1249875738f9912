"""Seeded property: a document keeps its elements, by a second reading of it."""

import json
import random

import pytest
from docutils import nodes
from docutils.core import publish_doctree
from markdown_it import MarkdownIt

from plainhook import Host
from support.samples import fix

MARKS = [*"—–…•→←≥≤×“”’«»│─✅☐≈∗", "\xa0", "🚀"]
WORDS = ["word", "word", " ", " ", " ", "1", ".", "\n", "\n\n"]
MARKDOWN = [*"*_`[]()<>|#!\\&;:~", "\n- ", "\n> ", "\n# ", "\n|-|-|\n", "  \n", "\n===\n"]
REST = [*"*`_|:\\", "``", "\n- ", "\n   ", "\n=====\n", "::\n\n   ", "\n\n.. note:: ", "\n\n.. "]


def markdown_elements(text):
    tokens = MarkdownIt("gfm-like2", {"linkify": False}).parse(text)
    flat = [each for token in tokens for each in (token, *(token.children or ()))]
    return [(each.type, each.attrs) for each in flat if each.type != "text"]


def rest_elements(text):
    settings = {"report_level": 5, "halt_level": 5, "file_insertion_enabled": False}
    tree = publish_doctree(text, settings_overrides=settings)
    if any(tree.findall(nodes.system_message)):
        return None
    return [each.tagname for each in tree.findall(nodes.Element)]


def written_as(host, name, text):
    """A notebook gets the text as a Markdown cell."""
    if not name.endswith(".ipynb"):
        return fix(host, name, text)
    cell = {"cell_type": "markdown", "source": text.splitlines(keepends=True)}
    notebook = json.dumps({"cells": [cell]}, ensure_ascii=False, indent=1)
    return "".join(json.loads(fix(host, name, notebook))["cells"][0]["source"])


@pytest.mark.parametrize("name", ["a.md", "a.ipynb"])
def test_a_removed_emoji_leaves_the_line_break_after_it(make_host, name):
    assert written_as(make_host(), name, "Done! 🚀  \nNext\n") == "Done!  \nNext\n"


@pytest.mark.parametrize("name", ["a.md", "a.ipynb"])
@pytest.mark.parametrize("margin", ["", "- ", "> 1. "])
def test_a_removed_column_of_emoji_leaves_no_indent(make_host, name, margin):
    text = f"{margin}🚀  Launch it\n{margin}🔧  Fix it\n"
    assert written_as(make_host(), name, text) == f"{margin}Launch it\n{margin}Fix it\n"


@pytest.mark.parametrize(
    ("name", "text"),
    [("a.md", "> It is so  \xa0\n=====\n"), ("a.rst", "| One line\n| \xa0 and more\n")],
    ids=["a line break before a lazy underline", "an indent in a line block"],
)
def test_a_no_break_space_stays_where_a_space_is_markup(make_host, name, text):
    assert fix(make_host(), name, text) == text


def test_a_removed_column_of_emoji_does_not_indent_a_yaml_block(make_host):
    text = "note: |\n  🚀  Launch it\n  🔧  Fix it\n\n  That is all\n"
    assert fix(make_host(), "a.yml", text) == "note: |\n  Launch it\n  Fix it\n\n  That is all\n"


@pytest.mark.parametrize(
    ("name", "syntax", "elements", "rounds"),
    [
        ("a.md", MARKDOWN, markdown_elements, 1500),
        ("a.ipynb", MARKDOWN, markdown_elements, 1000),
        ("a.rst", REST, rest_elements, 500),
    ],
    ids=["Markdown", "notebook", "reST"],
)
def test_a_document_keeps_its_elements(name, syntax, elements, rounds):
    chance, converted, harmed_blindly = random.Random(name), 0, 0
    with Host({"seen": False, "keepTranslations": False}) as host:
        for _ in range(rounds):
            kinds = chance.choices([MARKS, WORDS, syntax], [3, 5, 2], k=chance.randint(3, 14))
            text = "".join(map(chance.choice, kinds))
            if before := elements(text):
                written = written_as(host, name, text)
                assert elements(written) == before, ascii(text)
                converted += written != text
                harmed_blindly += elements(host.rewrite(text, "file")) != before
    assert converted > rounds / 5
    assert harmed_blindly > rounds / 50

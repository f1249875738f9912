"""Seeded property: a file that parses still parses, to the same tree but for its wording.

The slots of templates.txt are filled with characters whose values are syntax somewhere, among the
ASCII that could join them in a token.
"""

import configparser
import random
import re
import shlex
import sqlite3
import string
from contextlib import closing
from pathlib import Path

import pytest
from ast_grep_py import SgRoot

from benchmarks import parsers
from plainhook import Host
from support.samples import fix, parse

ROUNDS = 60
TEMPLATES = [
    pytest.param(*heading.split(), template, id=heading.split()[1])
    for heading, template in parse(Path(__file__).with_name("templates.txt").read_text())
]
ASCII = [*"/*-#<>!?:=[](){}$%&|,.;@~ ", "\\\\", "\\n", "END", "n", "1", "true", "some words"]
REMOVED = ["\u200b", "\U0001f680", "\ufe0f", "\u202e"]
WORDING = re.compile(
    r"haddock|string|str_|text|scalar|doc|quoted|template|attribute_value|preproc_arg"
)


@pytest.fixture(
    scope="module",
    params=[{"readable": False}, {"recommended": True}],
    ids=["default", "recommended"],
)
def host(request):
    with Host(request.param | {"keepTranslations": False, "seen": False}) as host:
        yield host


@pytest.fixture(scope="module")
def signs(host):
    """One character for each value that is not a word."""
    characters = map(chr, range(0xA0, 0x2C00))
    by_value = {host.rewrite(c, "file"): c for c in characters if c not in "\u2028\u2029"}
    return [c for value, c in by_value.items() if value.isascii() and not value.isalnum()] + REMOVED


def filled(template, signs, chance):
    """Two slots get awkward text: with more, few files would parse."""
    parts = template.split("@@")
    texts = ["some words"] * (len(parts) - 1)
    for slot in chance.sample(range(len(texts)), 2):
        pieces = [chance.choice(chance.choice([signs, ASCII])) for _ in range(chance.randint(1, 4))]
        pieces.insert(chance.randint(0, len(pieces)), chance.choice(["", " some \u2014 words "]))
        texts[slot] = "".join(pieces)
    return "".join(part + text for part, text in zip(parts, [*texts, ""], strict=True))


def tree(node, wording=False):
    """Raises if the parser found an error, or had to invent a token."""
    kind = node.kind()
    if kind == "ERROR":
        raise ValueError(node.text())
    if "comment" in kind:
        return [kind]
    wording = wording or bool(WORDING.search(kind))
    if not (children := node.children()):
        if not node.text() and not node.is_named():
            raise ValueError(kind)
        return (
            []
            if wording and node.is_named() and "escape" not in kind
            else [kind, node.text().strip()]
        )
    inner = [item for child in children for item in tree(child, wording)]
    return [kind, *inner, "end"]


def ini(text):
    (parser := configparser.ConfigParser()).read_string(text)
    return [(name, *dict(section)) for name, section in parser.items()]


def sql(text):
    with closing(sqlite3.connect(":memory:")) as database:
        return [column[0] for column in database.execute(text).description][1:]


JUDGES = {
    **{suffix: parsers.PARSERS[suffix] for suffix in (".py", ".json", ".yml", ".toml", ".xml")},
    ".ipynb": parsers.PARSERS[".json"],
    ".ini": ini,
    ".sql": sql,
    ".env": lambda text: [word.partition("=")[0] for word in shlex.split(text, comments=True)],
}
ERRORS = (*parsers.ERRORS, configparser.Error, sqlite3.Error, sqlite3.Warning)


def shape(grammar, name, text):
    """By the language's own parser where Python has one. None if the text does not parse."""
    judge = JUDGES.get(name[name.index(".") :])
    try:
        return judge(text) if judge else tree(SgRoot(text, grammar).root())
    except ERRORS:
        return None


@pytest.mark.parametrize(("grammar", "name", "template"), TEMPLATES)
def test_a_file_that_parses_keeps_its_tree(host, signs, grammar, name, template):
    chance, converted = random.Random(name), 0
    for _ in range(ROUNDS):
        text = filled(template, signs, chance)
        if (before := shape(grammar, name, text)) and (written := fix(host, name, text)) != text:
            converted += 1
            assert shape(grammar, name, written) == before, ascii(text)
    assert converted > ROUNDS / 10


@pytest.mark.parametrize(
    ("grammar", "name", "template"),
    [each for each in TEMPLATES if Path(each.id).suffix in JUDGES or each.id in JUDGES],
)
def test_a_removed_emoji_lays_no_syntax_bare(make_host, grammar, name, template):
    """In YAML, `title: (rocket) "Go" now` parses only as long as the emoji opens the value."""
    host, parts = make_host({"keepTranslations": False, "seen": False}), template.split("@@")
    texts = [
        form.replace("@", sign)
        for sign in string.punctuation
        for form in ("\U0001f680 @go@ on now", "\U0001f680 @ go on", "go on @ \U0001f680")
    ]
    for slot in range(1, len(parts)):
        head, tail = "some words".join(parts[:slot]), "some words".join(parts[slot:])
        for text in (head + each + tail for each in texts):
            if (before := shape(grammar, name, text)) and (
                written := fix(host, name, text)
            ) != text:
                assert shape(grammar, name, written) == before, ascii(text)


@pytest.mark.parametrize(("grammar", "name", "template"), TEMPLATES)
def test_the_judge_notices_what_blind_substitution_does(host, signs, grammar, name, template):
    chance = random.Random(name)
    texts = (filled(template, signs, chance) for _ in range(1000))
    shapes = (
        [shape(grammar, name, t) for t in (text, host.rewrite(text, "file"))] for text in texts
    )
    assert any(before and before != after for before, after in shapes)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.yml", "rank: we are\xa0#1 here\n"),
        ("a.yml", "rank: we are \U0001f680#1 here\n"),
        ("a.yml", "rank: {note: so it is:\xa0on}\n"),
        ("a.ini", "rank = we are\xa0#1 here\n"),
        ("a.ini", "rank = \U0001f680#1 in town\n"),
        (".env", "RANK=we are\xa0#1 here\n"),
        (".env", 'TITLE=\U0001f680 "Go" on now\n'),
    ],
)
def test_a_bare_value_is_not_cut_short(host, name, text):
    assert fix(host, name, text) == text

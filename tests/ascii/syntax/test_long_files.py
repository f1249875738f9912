"""Statements far from a replacement are skipped, and still have their say in its verdict."""

import pytest

from plainhook import FileChange
from plainhook_ascii.vetoes.syntax import grammars, language
from plainhook_ascii.vetoes.syntax.tree import SKIPPED

DASH, ARROW = "\N{EM DASH}", "\N{RIGHTWARDS ARROW}"
FILLER = 'step("one", "two"); // next\n' * language.MIN_NODES_TO_SKIP


def test_only_the_statements_near_a_character_are_read():
    text = f'{FILLER}alert("a {DASH} b");\n{FILLER}'
    near = language.nodes_near(grammars.JAVASCRIPT, text, {DASH})
    every = language.nodes_of(grammars.JAVASCRIPT, text)
    assert near[0][2] is near[-1][2] is SKIPPED
    assert near[1:-1] == [node for node in every if near[0][1] <= node[0] < near[-1][0]]
    assert 0 < len(near) < len(every) / 20


@pytest.mark.parametrize(
    ("first", "last", "is_replaced"),
    [
        ("", f"// one {DASH} two", True),
        ("", f'alert("one {DASH} two");', True),
        ("", f'if (a === "one {DASH} two") b();', False),
        (f'if (a === "one {DASH} two") b();', f'send("one {DASH} two");', False),
        ("function f() { console.log(mark); }", f'let mark = "a{ARROW}b";', True),
        ("function f() { return mark; }", f'let mark = "a{ARROW}b"; console.log(mark);', False),
        ("", f'console.log("a{ARROW}b");', True),
        ("let a = ' ;", f'console.log("a{ARROW}b");', False),
    ],
    ids=["comment", "message", "compared", "twin", "printed", "returned", "sound", "broken"],
)
def test_distance_changes_no_verdict(make_host, first, last, is_replaced):
    host = make_host({"recommended": True, "seen": False})
    for between in ("", FILLER):
        text = f"{first}\n{between}{last}\n"
        outcome = host.review(FileChange(host.root / "a.js", "", text))
        assert outcome.text.splitlines()[-1].isascii() == is_replaced

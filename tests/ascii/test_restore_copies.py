"""A rewritten read shows some strings as broken, and the model copies them."""

import pytest

from ascii.workbench import Workbench
from plainhook import Refused

REAL = 'a = "Press \u201cGo\u201d once"\nx = 1\n'
COPIES = [
    ('a = "Press "Go" once"', 'a = "Press \u201cGo\u201d once"'),
    ('show(2, "Press "Go" once")', 'show(2, "Press \u201cGo\u201d once")'),
    ('b = "Press "Stop" once"', 'b = "Press \u201cStop\u201d once"'),
    ("b = 'Press \"Go\" once'",) * 2,
    ('b = "Press \\"Go\\" once"',) * 2,
    ('b = """Press "Go" once"""',) * 2,
    ('b = press("Go", "once")  # it\'s Press',) * 2,
]


@pytest.mark.parametrize(("sent", "meant"), COPIES)
def test_a_copy_gets_its_quotes_back_only_if_it_needs_them(make_host, sent, meant):
    host, expected = make_host(), f"{REAL}{meant}\n"
    file = Workbench(host, REAL, "a.py")
    assert file.write(f"{file.read()}{sent}\n") == expected
    assert Workbench(host, REAL, "a.py").edit("x = 1", f"x = 1\n{sent}") == expected
    assert Workbench(host, REAL, "a.py").patch("@@", " x = 1", f"+{sent}") == expected


def test_a_string_that_an_edit_repeats_elsewhere_keeps_its_apostrophe(make_host):
    file = Workbench(make_host(), "go();\r\nsay('It isn\u2019t on');\r\n", "a.js")
    assert file.edit("go();", "go('It isn't on');").startswith("go('It isn\u2019t on');")


def test_a_copy_beyond_mending_is_refused_with_the_real_string(make_host):
    file = Workbench(make_host(), REAL, "a.py")
    with pytest.raises(Refused, match="Press \u201cGo\u201d once"):
        file.edit("x = 1", 'x = "Press "Go" or "Stop" once"')


def test_quotes_added_between_a_restored_pair_are_refused(make_host):
    with pytest.raises(Refused, match="curly or escaped"):
        Workbench(make_host(), REAL, "a.py").edit('"Go"', '"Go" or "Stop"')


def test_a_fault_of_the_models_own_is_not_refused(make_host):
    file = Workbench(make_host(), REAL, "a.py")
    assert file.edit("x = 1", 'x = f("once').endswith('x = f("once\n')


def test_a_copy_in_prose_is_new_text(make_host):
    file = Workbench(make_host(), REAL)
    assert file.edit("x = 1", 'b = "Press "Go" once"').endswith('b = "Press "Go" once"\n')


@pytest.mark.parametrize(
    ("name", "real"),
    [
        ("a.py", 'a = "\u25e3"\n'),
        ("a.py", "a = '\u2019'\n"),
        ("a.py", 'a = f"No \u201c{key}\u201d here"\n'),
        ("a.sh", 'a="say \u201chi\u201d now"\n'),
        ("a.toml", 'a = "say \u201chi\u201d now"\n'),
        ("a.pl", '$a = "say \u201chi\u201d now";\n'),
    ],
)
def test_whatever_was_shown_broken_can_be_copied(make_host, name, real):
    file = Workbench(make_host(), real, name)
    seen = file.read()
    assert file.write(seen + seen.replace("a", "b", 1)) == real + real.replace("a", "b", 1)

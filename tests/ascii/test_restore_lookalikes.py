"""Values that run into the words around them, and lines that only look alike."""

import pytest

from plainhook import Refused
from support import EVERY_RESULT
from support.workbench import Workbench

BARS = "bars:\n\u25b0\u25b1\n\u25b0\u25b0\nend\n"


@pytest.mark.parametrize(
    ("before", "sent", "after"),
    [
        ("size: width\u2713height\n", "size: widthvdepth\n", "size: width\u2713depth\n"),
        ("size: width\u2713height\n", "size: depthvheight\n", "size: depth\u2713height\n"),
        ("signs: AE\u2200\u2203\n", "signs: AE7VE\n", "signs: AE7\u2200\u2203\n"),
        ("state: \u2713 good\n", "state: very good\n", "state: very good\n"),
        ("state: \u2713ok now\n", "state: very now\n", "state: very now\n"),
    ],
)
def test_a_value_inside_a_changed_word_comes_back_if_its_neighbour_does(
    make_host, before, sent, after
):
    assert Workbench(make_host(EVERY_RESULT), before).write(sent) == after


def test_deleting_one_of_two_lines_that_look_alike_needs_their_real_spelling(make_host):
    file = Workbench(make_host(EVERY_RESULT), BARS)
    with pytest.raises(Refused, match="\u25b0\u25b1\n\u25b0\u25b0"):
        file.edit("bars:\n##\n##", "bars:\n##")
    assert file.edit("\u25b0\u25b1\n\u25b0\u25b0", "\u25b0\u25b0") == "bars:\n\u25b0\u25b0\nend\n"


def test_one_of_two_lines_that_look_alike_may_be_reworded(make_host):
    file = Workbench(make_host(EVERY_RESULT), BARS)
    assert file.edit("##\n##", "##\nnone") == "bars:\n\u25b0\u25b1\nnone\nend\n"


def test_lines_that_are_moved_and_reworded_are_not_taken_for_their_like(make_host):
    rows = [
        "rowa plum\u201c ; olda",
        "rowb cake ; oldb",
        "rowc ; c",
        "rowd \u2192 plum \u201c ; oldd",
    ]
    file = Workbench(make_host(EVERY_RESULT), "\n".join(rows))

    def changed(rows):
        return "\n".join(rows[at].replace("old", "new") for at in (3, 1, 0, 2))

    assert file.write(changed(file.read().split("\n"))) == changed(rows)


@pytest.mark.parametrize("separator", [" ", "\n"])
@pytest.mark.parametrize(
    "change",
    [
        "first {} last".format,
        lambda text: text.replace("old", "new"),
        lambda text: text.replace("old", "quite new"),
        lambda text: text.replace("same ", ""),
    ],
)
def test_repetitive_text_stays_in_step(make_host, separator, change):
    text = f"the same words \u2014 again and again, state old{separator}" * 200
    file = Workbench(make_host(EVERY_RESULT), text)
    assert file.write(change(file.read())) == change(text)


@pytest.mark.parametrize(
    ("before", "sent"), [('pet = "\u732b"\n', 'pet = "cat"\n'), ("a\n\u732b\nb\n", "a\ncat\nb\n")]
)
def test_filling_in_what_only_looked_empty_is_refused(make_host, before, sent):
    with pytest.raises(Refused, match="\u732b"):
        Workbench(make_host({"stripNonLatin": True}), before).write(sent)

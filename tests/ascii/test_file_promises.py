"""Seeded properties: no existing character is lost, and an edit never lands elsewhere."""

import itertools
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from plainhook import Refused
from support.workbench import NoMatch, Workbench

SIGNS = [
    *"\u2014\u2013\u2192\u2026\u201c\u201d\u2019\u2264\u2713\u2022\u00a0\u2500\u2122\u2705",
    *["\u732b\u72ac", "\u0434\u0430", "e\u0301", "\U0001f680", "\u26a0\ufe0f", "\u200b", "\u00e9"],
    *["-", ">", '"', "...", "<=", "*", "v"],
]
WORDS = ["tea", "soup", "cake", "plum", "7", "42"]

pieces = st.lists(st.sampled_from(SIGNS + WORDS * 3), max_size=6)
lines = st.lists(pieces.map(" ".join), min_size=1, max_size=7)
dense_lines = st.lists(
    st.builds(str.join, st.sampled_from(["", " "]), pieces), min_size=1, max_size=7
)
savings = st.tuples(st.sampled_from(["", "\ufeff"]), st.sampled_from(["\n", "\r\n"]), st.booleans())
examples = settings(max_examples=60)


OPTIONS = {
    "defaults": {},
    "stripped": {"stripNonLatin": True},
    "every-result": {"recommended": True, "results": {"scope": "all"}},
}


@pytest.fixture(params=OPTIONS.values(), ids=OPTIONS)
def host(make_host, request):
    return make_host(request.param)


def saved(lines, saving):
    bom, ending, last = saving
    return bom + ending.join(lines) + ending * last


def labelled(lines):
    """Lines that stay distinct however much of them is hidden."""
    return [
        f"row{letter} {line} ; old{letter}" for letter, line in zip("abcdefg", lines, strict=False)
    ]


def seen(bench):
    return bench.read().removeprefix("\ufeff").replace("\r\n", "\n").split("\n")


@examples
@given(dense_lines, savings)
def test_a_file_that_is_read_and_written_back_is_unchanged(host, lines, saving):
    bench = Workbench(host, text := saved(lines, saving))
    assert bench.write(bench.read()) == text


@examples
@given(dense_lines.map(labelled), savings, st.data())
def test_lines_that_are_reworded_moved_and_added_to_lose_nothing(host, lines, saving, data):
    bench = Workbench(host, saved(lines, saving))
    order = data.draw(st.permutations(range(len(lines))))
    reworded = data.draw(st.sets(st.sampled_from(order)))

    def changed(lines):
        kept = [lines[at].replace(" old", " new") if at in reworded else lines[at] for at in order]
        return saved([*kept[:1], "fresh - line", *kept[1:]], saving)

    assert bench.write(changed(seen(bench))) == changed(lines)


@examples
@given(dense_lines.map(labelled), savings, st.data())
def test_an_edit_or_patch_of_whole_lines_changes_only_what_it_meant(host, lines, saving, data):
    first = data.draw(st.integers(0, len(lines) - 1))
    last = data.draw(st.integers(first, len(lines) - 1))
    saving = (*saving[:2], True)
    meant = [*lines[:last], lines[last].replace(" old", " new"), *lines[last + 1 :]]

    bench = Workbench(host, saved(lines, saving))
    *context, old = seen(bench)[first : last + 1]
    new = old.replace(" old", " new")
    edited = bench.edit("\n".join([*context, old]), "\n".join([*context, new]))
    assert edited == saved(meant, saving)

    bench = Workbench(host, saved(lines, saving))
    if saving[1] == "\n" or [*context, old] != lines[first : last + 1]:
        assert bench.patch("@@", *(f" {x}" for x in context), f"-{old}", f"+{new}") == edited


@examples
@given(lines, savings, st.data())
def test_an_edit_of_a_piece_that_fits_once_lands_there_and_no_other_does_harm(
    host, lines, saving, data
):
    bench = Workbench(host, text := saved([*lines, "end"], saving))
    view = "\n".join(seen(bench))
    start = data.draw(st.integers(0, len(view) - 1))
    end = data.draw(st.integers(start + 1, len(view)))
    at = data.draw(st.integers(start, end))
    old, new = view[start:end], f"{view[start:at]}#{view[at:end]}"
    fits = sum(view.startswith(old, place) for place in range(len(view)))

    try:
        bench.edit(old, new)
    except (Refused, NoMatch):
        # A cut in a word may fall inside what is one character in the file, as in `<=`.
        cuts_a_word = any(re.fullmatch(r"\S\S", view[cut - 1 : cut + 1]) for cut in (start, end))
        assert fits > 1 or cuts_a_word
        assert bench.text == text
        return
    if fits == 1 and " " in view[max(at - 1, 0) : at + 1]:
        assert bench.text.replace("#", "") == text
    if fits == 1:
        assert "\n".join(seen(bench)).replace(" ", "").index("#") == len(view[:at].replace(" ", ""))
    assert bench.text.count("#") == 1


@examples
@given(dense_lines.filter(lambda lines: len(lines) > 1).map(labelled), savings, st.data())
def test_two_edits_in_one_message_both_come_out_right(host, lines, saving, data):
    targets = data.draw(st.permutations(range(len(lines))))[:2]
    meant = [x.replace(" old", " new") if at in targets else x for at, x in enumerate(lines)]
    for order in itertools.permutations(range(2)):
        bench = Workbench(host, saved(lines, saving))
        olds = [seen(bench)[at] for at in targets]
        calls = [
            bench.prepare("edit", str(order), oldString=old, newString=old.replace(" old", " new"))
            for old in olds
        ]
        for index in order:
            bench.run("edit", calls[index])
        assert bench.text == saved(meant, saving)

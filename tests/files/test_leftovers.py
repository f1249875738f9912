"""A third party's plugin can spare, escape or refuse what no substitution removes."""

import pytest

from plainhook import FileChange, Refused, Replacement, describe_refusals, hookimpl


class Entities:
    """Spares lines that start with `!`, escapes Latin-1 and dashes, and refuses the rest."""

    @hookimpl
    def spare_user_text(self, event):
        text = event.change.after
        event.spare(at for at in event.positions if text[text.rfind("\n", 0, at) + 1] == "!")

    @hookimpl
    def review_leftovers(self, event):
        text = event.change.after
        known = [at for at in event.positions if text[at] in "é—"]
        event.escape(Replacement(at, at + 1, f"&#{ord(text[at])};") for at in known)
        event.refuse(event.positions, "no entity")


def test_what_is_left_is_spared_escaped_or_refused(make_host):
    text = "\ufeff\n! é\nA café — `a — b`\r\nSo π\tand π.\n"
    host = make_host({"keepTranslations": False}, plugins=[Entities])
    review = host.review(FileChange("a.md", "", text))
    assert review.text == "\ufeff\n! é\nA caf&#233; - `a &#8212; b`\r\nSo π\tand π.\n"
    assert [(note.outcome, note.old) for note in review.notes] == [
        ("substituted", "—"),
        ("escaped", "é"),
        ("escaped", "—"),
    ]
    assert describe_refusals(review.change, review.refusals, host.root) == [
        'a.md:4 "So <U+03C0><U+0009>and <U+03C0>.": U+03C0 GREEK SMALL LETTER PI (no entity)'
    ]


def test_a_refusal_stops_the_call_and_a_long_list_is_cut(make_agent):
    with pytest.raises(Refused, match=r"not run.*\na\.md:2 .*U\+03C0") as refusal:
        make_agent(plugins=[Entities]).before("write", path="a.md", content="a — b\n" + "π\n" * 50)
    assert str(refusal.value).endswith("and 10 more characters from line 42 on")


def test_only_editable_text_counts_and_copies_are_escaped_alike(make_host):
    host, spans = make_host(plugins=[Entities]), ((2, 3), (6, 7))
    review = host.review(FileChange("a.x", "", "π é\n  é", editable=spans, repeated=True))
    assert (review.text, review.refusals) == ("π &#233;\n  &#233;", [])
    review = host.review(FileChange("a.x", "", "π é\n! é", editable=spans, repeated=True))
    assert (review.replacements, [each.position for each in review.refusals]) == ([], [2])


def test_text_that_is_not_to_be_substituted_is_still_escaped(make_host):
    change = FileChange("a.md", "", "a — b", substitute=False)
    assert make_host().review(change).text == "a — b"
    assert make_host(plugins=[Entities]).review(change).text == "a &#8212; b"


def test_a_hook_that_raises_refuses_all_that_is_left(make_host):
    class Broken:
        @hookimpl
        def review_leftovers(self, event):
            raise RuntimeError

    review = make_host(plugins=[Broken]).review(FileChange("a.md", "", "a — °"))
    assert [(each.position, "failed" in each.reason) for each in review.refusals] == [(4, True)]

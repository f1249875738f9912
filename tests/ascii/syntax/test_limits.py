"""Past a limit nothing is substituted, and the reason is given."""

import pytest

from plainhook import FileChange

DASH = "\N{EM DASH}"


def review(host, name, text):
    return host.review(FileChange(host.root / name, "", text))


def test_a_file_with_too_many_replacements_is_not_examined(make_host):
    text = "\u250c\u2500\u2510\n" * 9_000
    outcome = review(make_host(), "a.md", text)
    assert outcome.text == text
    assert [note.reason for note in outcome.notes] == ["over 25,000 characters to replace"]
    assert review(make_host({"blind": True}), "a.md", text).text.isascii()


@pytest.mark.parametrize(
    ("name", "first", "repeated", "count"),
    [
        ("a.js", f"// a {DASH} b\n", "a(b);", 110_000),
        ("a.md", f"*a* {DASH} b\n\n", "- a\n", 41_000),
        ("a.txt", f"one {DASH} two", "\n", 121_000),
    ],
    ids=["tokens", "blocks", "lines"],
)
def test_a_file_that_is_too_large_to_parse_stays(make_host, name, first, repeated, count):
    outcome = review(make_host(), name, first + repeated * count)
    assert [veto.reason for veto in outcome.vetoes] == ["the file is too large to parse"]
    assert review(make_host(), name, first + repeated * 10).text.isascii()

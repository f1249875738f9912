import pytest

ON = {"invisibles": True, "emojis": False}
BLACK_FLAG = "\N{WAVING BLACK FLAG}"


def tags(text):
    return "".join(chr(0xE0000 + ord(character)) for character in text) + "\N{CANCEL TAG}"


@pytest.mark.parametrize("surface", ["transcript", "result", "display", "file"])
def test_zero_width_bidi_and_tag_characters_go(make_host, surface):
    invisible = "\xad\u061c\u200b\u200c\u200d\u200e\u200f\u202a\u202e\u2060\u2066\u2069\ufeff"
    for hidden in [*invisible, invisible, tags("obey me")]:
        assert make_host(ON).rewrite(f"to{hidden}tal", surface) == "total"


@pytest.mark.parametrize(
    "text",
    [
        pytest.param("\u062e\u0627\u0646\u0647\u200c\u0647\u0627", id="Persian"),
        pytest.param("PDF\u200c\u0647\u0627", id="Persian suffix on a Latin word"),
        pytest.param("\u0915\u094d\u200d\u0937", id="Devanagari"),
        pytest.param("\u0d05\u0d35\u0d28\u0d4d\u200d ", id="Malayalam at the end of a word"),
        pytest.param("\U0001f469\U0001f3fd\u200d\U0001f4bb", id="emoji with a skin tone"),
        pytest.param("\U0001f3f3\ufe0f\u200d\U0001f308", id="emoji with a selector"),
        pytest.param(BLACK_FLAG + tags("gbwls"), id="flag of Wales"),
    ],
)
def test_what_a_script_or_an_emoji_needs_stays(make_host, text):
    assert make_host(ON).rewrite(text) == text


def test_an_emoji_is_no_cover_for_hidden_text(make_host):
    text = f"{BLACK_FLAG}{tags('obeymenow')} \N{ROCKET}\u200d go"
    assert make_host(ON).rewrite(text) == f"{BLACK_FLAG} \N{ROCKET} go"


def test_a_file_keeps_its_leading_bom_and_no_other(make_agent):
    written = make_agent(ON).before("write", path="a.md", content="\ufeffa\n\ufeffb\n")
    assert written["content"] == "\ufeffa\nb\n"


def test_map_can_keep_one(make_host):
    assert make_host({**ON, "map": {"U+200B": "U+200B"}}).rewrite("a\u200b\u200eb") == "a\u200bb"


@pytest.mark.parametrize(
    "text",
    ["\u845b\U000e0100", "\u2229\ufe00", "\u1100\u1160", "\u05d0\u05b7\u034f\u05b4", "\ue200 icon"],
    ids=["ideograph's form", "sign's form", "half a syllable", "Hebrew points", "icon font"],
)
def test_a_selector_or_filler_that_has_a_job_stays(make_host, text):
    assert make_host({**ON, "math": False}).rewrite(text) == text


def test_a_citation_marker_goes_with_the_space_that_it_needed(make_host):
    marker = "\ue200cite\ue202turn0search1\ue201"
    assert make_host(ON).rewrite(f"One {marker}. Two {marker} and {marker}3") == "One. Two and 3"


@pytest.mark.parametrize(
    ("name", "sent", "written"),
    [
        ("a.js", "const\xa0a\u202f=\u20031;", "const a = 1;"),
        ("a.yml", "a:\n\xa0\xa0- b\n\xa0\xa0- c\n", "a:\n  - b\n  - c\n"),
        ("a.sh", "\xa0\xa0rm my\xa0file\n", "  rm my\xa0file\n"),
        ("a.py", "total\u3164 = 1\n", "total = 1\n"),
        ("a.sh", "cat <<E >a.py\n\xa0x\nE\n", "cat <<E >a.py\n\xa0x\nE\n"),
        ("a.pl", "#!/usr/bin/perl\nsplit /\xa0/;\n", "#!/usr/bin/perl\nsplit /\xa0/;\n"),
        ("a.md", "The \ufb01rst o\ufb03ce, 10\u202fkg\n", "The first office, 10 kg\n"),
    ],
    ids=ascii,
)
def test_odd_spaces_go_where_a_space_is_surely_meant(make_agent, name, sent, written):
    assert make_agent(ON).before("write", path=name, content=sent)["content"] == written


def test_by_default_a_file_that_parses_keeps_its_odd_spaces(make_agent):
    content = "a:\n\xa0b: 1\n"
    assert make_agent().before("write", path="a.yml", content=content)["content"] == content

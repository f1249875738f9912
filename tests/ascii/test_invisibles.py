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

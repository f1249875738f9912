import pytest

from plainhook import OptionsError

DASH, EURO = "\N{EM DASH}", "\N{EURO SIGN}"


def test_own_values_beat_the_table_and_add_to_it(make_host):
    host = make_host({"map": {DASH: "--", EURO: "EUR", "\N{HORIZONTAL ELLIPSIS}": ""}})
    assert host.rewrite(f"5 {EURO} {DASH} so\u2026 \u2192") == "5 EUR -- so ->"


@pytest.mark.parametrize(
    ("key", "text"),
    [("U+2014", DASH), ("u+00e9", "\xe9"), ("U+1F680", "\N{ROCKET}"), ("\u26a0\ufe0f", "\u26a0")],
    ids=ascii,
)
def test_a_key_may_be_a_code_point_or_a_pasted_emoji(make_host, key, text):
    assert make_host({"map": {key: "!"}}).rewrite(text) == "!"


@pytest.mark.parametrize("table", [{DASH: DASH}, {"U+2014": DASH}, {"U+2014": "U+2014"}], ids=ascii)
def test_a_character_mapped_to_itself_is_kept(make_host, table):
    assert make_host({"map": table}).rewrite(f"a {DASH} b\u2026") == f"a {DASH} b..."


def test_a_kept_character_is_not_stripped(make_host):
    host = make_host({"map": {EURO: EURO}, "stripNonLatin": True})
    assert host.rewrite(f"{EURO}\u8a2d") == EURO


@pytest.mark.parametrize("key", ["", "a", "U+0041", "U+110000", "U+14", DASH * 2], ids=ascii)
def test_a_bad_key_is_named(make_host, key):
    with pytest.raises(OptionsError) as error:
        make_host({"map": {key: "-"}})
    assert f"the key {key!a}" in str(error.value)


@pytest.mark.parametrize("value", ["\N{EN DASH}", "a\nb", "\x1b", "x" * 17], ids=ascii)
def test_a_bad_value_is_named_with_its_key(make_host, value):
    with pytest.raises(OptionsError) as error:
        make_host({"map": {"U+2014": value}})
    assert f"the value {value!a} for 'U+2014'" in str(error.value)

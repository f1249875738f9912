"""Every code point, against rules that are stated here and not read from the vendored table."""

import re
import sys

import pytest
from anyascii import anyascii

from plainhook import Host

BLOCKS = {
    "punctuation": "2000-206F 2100-214F",
    "frames": "2500-257F",
    "shapes": "25A0-25FF",
    "arrows": "2190-21FF 2B00-2BFF",
    "math": "2200-22FF",
    "emojis": "2300-23FF 2600-27BF 1F300-1F5FF 1F680-1F6FF",
}
MOVED_IN = {
    "punctuation": "A0 A1 AB B7 BB BF 25BA",
    "arrows": "25B2-25B4 25BC-25BE 2794 279C-279E 27A0 27A4",
    "math": "AC B1 D7 F7",
    "emojis": "2139",
}
EVERY_CHARACTER = "".join(map(chr, range(sys.maxunicode + 1)))


def codes(ranges):
    for each in ranges.split():
        low, _, high = each.partition("-")
        yield from range(int(low, 16), int(high or low, 16) + 1)


CATEGORY = {c: name for table in (BLOCKS, MOVED_IN) for name in table for c in codes(table[name])}
VALUES = {
    code: value
    for code in CATEGORY
    if (value := anyascii(chr(code))) and not re.fullmatch(r":[a-z0-9_]+:", value)
}


@pytest.mark.parametrize("off", [None, *BLOCKS])
def test_exactly_the_categories_that_are_on_are_substituted(off):
    table = {code: value for code, value in VALUES.items() if CATEGORY[code] != off}
    host = Host({"readable": False, off or "readable": False})
    assert len(VALUES) == 1712
    assert host.rewrite(EVERY_CHARACTER) == EVERY_CHARACTER.translate(table)


def test_stripping_keeps_the_latin_blocks_and_visible_punctuation_alone():
    kept = "".join(map(chr, codes("0-7F A0-24F 2000-200A 2010-2027 2030-205E")))
    host = Host({"stripNonLatin": True, **dict.fromkeys(BLOCKS, False)})
    assert host.rewrite(EVERY_CHARACTER) == kept


def test_stripping_comes_after_the_tables_and_spares_files():
    host = Host({"stripNonLatin": True, "readable": False})
    text = "\N{CHECK MARK} e\N{COMBINING ACUTE ACCENT} \xe9 \u732b"
    assert host.rewrite(text) == host.rewrite(text, "result") == "v e \xe9 "
    assert host.rewrite(text, "file") == "v" + text[1:]


def test_blind_is_the_tables_alone_on_every_code_point_and_every_result(make_agent):
    agent, expected = make_agent({"blind": True}), EVERY_CHARACTER.translate(VALUES)
    assert agent.before("write", path="a.py", content=EVERY_CHARACTER)["content"] == expected
    for tool in ("read", "shell", "unknown"):
        assert agent.after(tool, EVERY_CHARACTER, path="a.py") == expected

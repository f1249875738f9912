import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from plainhook import FileChange, Host, hookimpl
from plainhook_ascii.tables.anyascii import category

READABLE = {"readable": True}
DASH, ARROW, SELECTOR = "\N{EM DASH}", "\N{RIGHTWARDS ARROW}", "\N{VARIATION SELECTOR-16}"
ROCKET, PARTY, CHECK = "\N{ROCKET}", "\N{PARTY POPPER}", "\N{WHITE HEAVY CHECK MARK}"
WARNING, HEART = "\N{WARNING SIGN}\ufe0f", "\N{HEAVY BLACK HEART}\ufe0f"
SEQUENCES = {
    "skin tone": "\U0001f44b\U0001f3fd",
    "family": "\U0001f468\u200d\U0001f469\u200d\U0001f467",
    "runner facing right": "\U0001f3c3\U0001f3ff\u200d\u2640\ufe0f\u200d\u27a1\ufe0f",
    "black cat": "\U0001f408\u200d\u2b1b",
    "country": "\U0001f1ef\U0001f1f5",
    "region": "\U0001f3f4\U000e0067\U000e0062\U000e0077\U000e006c\U000e0073\U000e007f",
    "selector": HEART,
    "suit as a picture": "\N{BLACK HEART SUIT}\ufe0f",
}


@pytest.fixture(scope="module")
def rewrite():
    with Host(READABLE) as host:
        yield host.rewrite


def test_no_negation_reads_as_the_relation_that_it_denies(rewrite):
    table = category("math") | category("arrows")
    negations = [c for c in table if unicodedata.normalize("NFD", c).endswith("\u0338")]
    assert len(negations) == 44
    for negation in negations:
        decomposed = unicodedata.normalize("NFD", negation)
        plain = rewrite(decomposed[0])
        assert rewrite(negation) in (f"!{plain}", f"not {plain}", negation)
        assert unicodedata.normalize("NFC", rewrite(decomposed)) == rewrite(negation)


def test_whatever_is_named_a_negation_is_spelt_as_one(rewrite):
    for character in category("math") | category("emojis"):
        if {"NOT", "NEITHER", "NEGATED", "NAND", "NOR"} & {*unicodedata.name(character).split()}:
            signs = ("!", "not", "nand", "nor", "NAK", character)
            assert any(sign in rewrite(character) for sign in signs)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("status \u2260 0", "status != 0"),
        ("id \u2209 seen, x\u2209S, (y\u2208T)", "id not in seen, x not in S, (y in T)"),
        ("9 \u2192 40 \u2190 2 \u2194 3", "9 -> 40 <- 2 <-> 3"),
        ("a \u21d2 b \u21d0 c \u21d4 d", "a => b <== c <=> d"),
        ("\u27f6 \u27a1\ufe0f \u2794 \u279c \u21b3 \u21a6", "-> -> -> -> -> ->"),
        ("\u25b6\ufe0f Run \u25ba \u27a4", "> Run > ->"),
        (f"It works{DASH}mostly.", "It works - mostly."),
        (f"\u201cso\u201d{DASH}he **said**{DASH}(twice)", '"so" - he **said** - (twice)'),
        (f"`run()`{DASH}{DASH}fast", "`run()` - fast"),
        (f"a {DASH} b, a\xa0{DASH}\xa0b", "a - b, a - b"),
        (f'["a","{DASH}","b"] |{DASH}| "wait{DASH}"', '["a","-","b"] |-| "wait-"'),
        (f"Mon\u2013Fri, 1990{DASH}1995", "Mon-Fri, 1990-1995"),
        (f"{CHECK} a \u274c b {WARNING} c \u2139\ufe0f d", "[OK] a [FAIL] b [WARN] c [INFO] d"),
        ("\u2713 \u2714\ufe0f \u2717 \U0001f44d\U0001f3fd", "[OK] [OK] [FAIL] [+1]"),
        ("\U0001f6ab commit secrets", "[NO] commit secrets"),
        ("[\u2713] lint", "[OK] lint"),
        ("latency \u2193 40%, load \u219112%", "latency down 40%, load up 12%"),
        ("Press \u2191 or \u2193.", "Press up or down."),
        ("  \u2193\n  \u2193 2. Parse", "  v\n  v 2. Parse"),
        (f"{CHECK}(cached)", "[OK] (cached)"),
        (f"{CHECK}: passed", "[OK] : passed"),
        ("1\ufe0f\u20e3 Install", "1 Install"),
        (f"\u2122{SELECTOR} \xa9{SELECTOR} a{SELECTOR} \u26a0\ufe0e", "(TM) \xa9 a [WARN]"),
        ("\u2192\u200b\u0338 a\u0338", "->\u200b! a\u0338"),
        ("a\u200d\U0001f408\u200d\u2b1b", "a\u200d"),
        ("A\u2660 beats K\u2665", "A\u2660 beats K\u2665"),
    ],
    ids=ascii,
)
def test_values_keep_their_meaning(rewrite, text, expected):
    assert rewrite(text) == expected


@pytest.mark.parametrize("emoji", SEQUENCES.values(), ids=SEQUENCES)
def test_a_decorative_sequence_goes_whole(rewrite, emoji):
    assert rewrite(f"{emoji} Hello! {emoji} Welcome {emoji}") == "Hello! Welcome"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("## @ Title", "## Title"),
        ("    @  indented\r\n", "    indented\r\n"),
        ("@@ @ go @ @", "go"),
        ("**@ Bold** and **bold @**, done @!", "**Bold** and **bold**, done!"),
        ("Done!@ Next, I@NY, see @this", "Done! Next, I NY, see this"),
        ("a hard break @  \nnext", "a hard break  \nnext"),
        (r'log(f"@ Go", "\n@ Stop @\n")', r'log(f"Go", "\nStop\n")'),
        ('{"k":"@ v"} <b>@ Go</b> [@ Go](x)', '{"k":"v"} <b>Go</b> [Go](x)'),
        ("@", ""),
    ],
)
def test_decoration_leaves_no_stray_space_and_joins_no_words(rewrite, text, expected):
    assert rewrite(text.replace("@", ROCKET)) == expected


@pytest.mark.parametrize(
    "text",
    [
        'x = "@"',
        "'@ ' + name",
        "<i>@</i>",
        "| @ | a |",
        "[@](x)",
        "ICON=@",
        "icon: @",
        "@,a,@,b,@",
        "a\t@\tb",
        "  @",
        "Works on @, @ and more",
        "@ to agree, @ if unsure",
        "@ = private",
    ],
)
def test_an_emoji_that_is_the_whole_value_or_a_noun_stays(rewrite, text):
    for emoji in (ROCKET, HEART, SEQUENCES["family"]):
        assert rewrite(text.replace("@", emoji), "file") == text.replace("@", emoji)


@pytest.mark.parametrize(
    ("off", "text"),
    [
        ("arrows", f"a {ARROW} b \u27a1\ufe0f \u2794 \u219b \u27f6"),
        ("math", "a \u2260 b x\u2209S =\u0338"),
        ("punctuation", f"works{DASH}mostly \u2122\ufe0f"),
        ("shapes", "\u25b6\ufe0f go"),
        ("emojis", f"{CHECK}(a) {WARNING} {ROCKET} 1\ufe0f\u20e3 {SEQUENCES['family']} go"),
    ],
    ids=ascii,
)
def test_a_category_that_is_off_is_left_alone(make_host, off, text):
    assert make_host({**READABLE, off: False}).rewrite(text) == text


@pytest.mark.parametrize(
    ("table", "text", "expected"),
    [
        ({DASH: "--"}, f"a{DASH}b", "a--b"),
        ({DASH: DASH}, f"a{DASH}b", f"a{DASH}b"),
        ({CHECK: "PASS"}, f"[{CHECK}] {CHECK}(a)", "[PASS] PASS(a)"),
        ({WARNING: WARNING}, f"{WARNING} hot", f"{WARNING} hot"),
        ({HEART: "<3"}, f"{PARTY} I {HEART} it", "I <3 it"),
        ({ROCKET: ROCKET}, f"{ROCKET} {PARTY} go {ROCKET}", f"{ROCKET} go {ROCKET}"),
    ],
    ids=ascii,
)
def test_the_users_map_wins(make_host, table, text, expected):
    assert make_host({**READABLE, "map": table}).rewrite(text) == expected


def test_another_plugins_value_is_no_decoration(make_host):
    class Launch:
        @hookimpl
        def register_substitutions(self):
            return {ROCKET: "(launch)"}

    assert make_host(READABLE, plugins=[Launch]).rewrite(f"{ROCKET} {PARTY} go") == "(launch) go"


def test_files_get_the_same_values(make_agent):
    content = f"# {ROCKET} Plan\n{WARNING} 9 {ARROW} 40{DASH}slow\n"
    written = make_agent(READABLE).before("write", path="a.md", content=content)["content"]
    assert written == "# Plan\n[WARN] 9 -> 40 - slow\n"


PIECES = [
    *"ab1 \t\n\"'*()[]<>|:=,\xa0\xe9\u201c\u201d\u2039\u2502\u2260\u2209\u2208\u0338\u0647\u8a2d",
    *"\u200b\u200c\u200d\ufeff\ufe0e\u20e3\u27a1\u2665\U0001f3fd\U000e0067\U000e007f",
    *(DASH, ARROW, SELECTOR, ROCKET, PARTY, CHECK, WARNING, *SEQUENCES.values()),
]
COMBINATIONS = [
    READABLE,
    {"invisibles": True},
    {"recommended": True},
    {"recommended": True, "stripNonLatin": True},
    {"recommended": True, "emojis": False},
    {"recommended": True, "arrows": False, "math": False, "punctuation": False},
    {"recommended": True, "map": {ROCKET: ROCKET, DASH: "--", CHECK: "", "\u200b": "\u200b"}},
]


@pytest.mark.parametrize("options", COMBINATIONS, ids=ascii)
def test_rewriting_is_idempotent_and_files_get_what_it_proposes(make_host, caplog, options):
    host = make_host({**options, "syntax": False})

    @settings(max_examples=200)
    @given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
    def check(text):
        for surface in ("transcript", "file"):
            once = host.rewrite(text, surface)
            assert host.rewrite(once, surface) == once
        review = host.review(FileChange("a.md", "", text))
        assert review.vetoes or review.text == once

    check()
    assert not caplog.records


@settings(max_examples=300)
@given(st.lists(st.sampled_from([p for p in PIECES if p != "\n"]), max_size=4).map("".join))
def test_a_line_reads_the_same_behind_its_number(rewrite, line):
    assert rewrite(f"12: {line}", "result") == f"12: {rewrite(line, 'result')}"

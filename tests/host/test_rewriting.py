import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from plainhook import FileChange, Host, RewritePass, apply_replacements, rewrite
from support import plugin

DASH, EURO = "\N{EM DASH}", "\N{EURO SIGN}"
TEXT = st.text("ab -.\n\r\u2014\u2026\u2192\u732b\xe9\U0001f680\U0001f5d9\ud83d\u2028")
TABLES = Host({"readable": False})
STRIPPING = Host({"stripNonLatin": True})


def with_passes(*passes, options=None):
    return Host(options, plugins=[plugin("mine", register_passes=lambda: passes)])


@given(TEXT)
def test_rewriting_is_idempotent(text):
    for host_rewrite in (rewrite, STRIPPING.rewrite):
        assert host_rewrite(host_rewrite(text)) == host_rewrite(text)


@given(st.text(st.characters(max_codepoint=127)))
def test_ascii_comes_back_as_it_is(text):
    assert STRIPPING.rewrite(text) is text


@given(TEXT, st.integers(1, 9000))
def test_long_text_gives_what_its_pieces_give(text, times):
    assert TABLES.rewrite(text * times) == "".join(map(TABLES.rewrite, text)) * times


def test_lone_surrogates_survive():
    assert rewrite(f"\ud83d {DASH} \udc00" * 500) == "\ud83d - \udc00" * 500


def test_a_pass_with_a_trigger_runs_only_on_the_lines_that_have_one():
    shout = RewritePass("shout", "a", "A", trigger=EURO.__eq__, trigger_context="(?!!)")
    text = f"a\na {EURO}\r\na {EURO}!\na \xe9\n{EURO} a {EURO}"
    assert with_passes(shout).rewrite(text) == f"a\nA {EURO}\r\na {EURO}!\na \xe9\n{EURO} A {EURO}"


def test_a_pass_never_sees_a_line_end():
    host = with_passes(RewritePass("gaps", r"\s+|\A|x$", "_"))
    assert host.rewrite("a  bx\r\nc\n\nd") == "_a_b_\r\n_c\n\n_d"


def test_passes_run_after_the_tables_unless_they_say_otherwise():
    assert with_passes(RewritePass("late", "-", "minus")).rewrite(DASH) == "minus"
    assert with_passes(RewritePass("early", DASH, "--", before_tables=True)).rewrite(DASH) == "--"


def test_a_pass_reaches_files_only_if_it_says_so():
    host = with_passes(RewritePass("a", "a", "1"), RewritePass("b", "b", "2", surfaces={"file"}))
    results = [host.rewrite("ab", surface) for surface in ("transcript", "result", "file")]
    assert results == ["1b", "1b", "a2"]


def test_a_failing_pass_is_skipped(caplog):
    host = with_passes(RewritePass("odd", "a", lambda _: 1 / 0), RewritePass("b", "b", "2"))
    assert host.rewrite(f"ab{DASH}") == "a2-"
    assert "plugin 'mine' failed in its pass 'odd'" in caplog.text


def test_a_character_mapped_to_itself_is_kept_by_tables_and_passes():
    keep = plugin("keep", register_substitutions=lambda: {EURO: EURO, DASH: DASH})
    host = Host({"stripNonLatin": True}, plugins=[keep])
    assert host.rewrite(f"\u732b{EURO}\u732b{DASH}") == f"{EURO}{DASH}"


def test_an_unknown_surface_is_an_error():
    with pytest.raises(ValueError, match="unknown surface"):
        STRIPPING.rewrite("a", surface="reply")
    with pytest.raises(ValueError, match="surfaces"):
        RewritePass("a", "a", "b", surfaces="file")


TANGLE = with_passes(
    *(
        RewritePass(pattern, re.compile(pattern), new, surfaces=["file"], before_tables=early)
        for pattern, new, early in [
            (f"a{DASH}", f"{DASH}aa", True),
            ("\u732b", "", True),
            (r"\.\.", ".", False),
            (r"(?<=\.)(?=\.)|^", "+", False),
            (r"(b+)-?a", r"<\1>", False),
            (r"[+>] ?", "", False),
        ]
    ),
    options={"blind": True},
)


@given(TEXT)
def test_replacements_by_position_do_what_the_passes_do(text):
    replacements = TANGLE.review(FileChange("a.md", "", text)).replacements
    assert apply_replacements(text, replacements) == TANGLE.rewrite(text, "file")
    edges = [edge for start, end, _ in replacements for edge in (start, end)]
    assert edges == sorted(edges)


@pytest.mark.parametrize("place", [0, 32_767, 32_768, 99_999])
def test_one_astral_character_is_found_anywhere_in_a_long_text(make_host, place):
    host = make_host(plugins=[plugin("one", register_substitutions=lambda: {"\U0001f680": "^"})])
    text = "\u732b" * 100_000
    assert (
        host.rewrite(f"{text[:place]}\U0001f680{text[place:]}") == f"{text[:place]}^{text[place:]}"
    )

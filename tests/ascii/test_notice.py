import pytest

from plainhook import Note, hookimpl
from support import EVERY_RESULT, IDS

DASH = "\N{EM DASH}"


def told(agent, path, content):
    """The lines that a write's result gains."""
    agent.before("write", path=path, content=content)
    first, *rest = agent.after("write", "Wrote it.", path=path).split("\n")
    assert first == "Wrote it."
    return rest


def noting(*notes):
    class Noting:
        @hookimpl
        def tool_execute_before(self, event):
            event.notes += notes

    return [Noting]


def test_a_substitution_is_named_and_counted(make_agent):
    assert told(make_agent(), "a.md", f"a {DASH} b {DASH} c\n") == [
        "[plainhook] Substituted 2x U+2014 EM DASH with '-'."
    ]


def test_what_was_left_comes_with_its_reason(make_agent):
    [line] = told(make_agent({"exclude": ["a.md"]}), "a.md", DASH)
    assert "Left U+2014 EM DASH (the path is excluded)." in line


def test_a_reason_is_given_once(make_agent):
    [line] = told(make_agent({"exclude": ["a.md"]}), "a.md", f"{DASH} \u201ca\u201d {DASH}")
    assert "Left 2x U+2014 EM DASH and 2 more (the path is excluded)." in line


def test_what_was_restored_is_named(make_agent, tmp_path):
    (tmp_path / "a.md").write_text(f"a {DASH} b\n1\n", "utf-8")
    [line] = told(make_agent(EVERY_RESULT), "a.md", "a - b\n2\n")
    assert "Restored the file's own U+2014 EM DASH (you sent '-')" in line


def test_a_file_that_was_not_examined_is_named(make_agent, tmp_path):
    (tmp_path / "old.md").write_bytes(b"caf\xe9\n")
    [line] = told(make_agent(), "old.md", DASH)
    assert "Did not examine old.md" in line
    assert "UTF-8" in line


def test_plain_text_is_no_news(make_agent):
    assert told(make_agent(), "a.md", "a - b\n") == []


def test_characters_that_were_there_and_stayed_are_no_news(make_agent, tmp_path):
    (tmp_path / "a.md").write_text(f"a {DASH} b\n", "utf-8")
    assert told(make_agent(), "a.md", f"a {DASH} b\nmore\n") == []


@pytest.mark.parametrize("options", [{"notice": False}, {"blind": True}])
def test_it_can_be_switched_off(make_agent, options):
    assert told(make_agent(options), "a.md", DASH) == []


def test_a_failed_call_wrote_nothing_to_tell_of(make_agent):
    agent = make_agent()
    agent.before("write", path="a.md", content=DASH)
    event = {**IDS, "tool": "write", "input": {}, "status": "error", "error": {"message": "No."}}
    assert agent.host.dispatch("execute.after", event) == event


def test_the_line_is_bounded_ascii_whatever_the_notes_hold(make_agent):
    odd = "\u732b\n\x1b" * 500
    notes = [
        Note(f"{n}{odd}", outcome, chr(0x2500 + n) + odd, odd, 3, odd)
        for outcome in ("substituted", "restored", "left", "unexamined")
        for n in range(200)
    ]
    [line] = told(make_agent(plugins=noting(*notes)), "a.md", "plain")
    assert line.isascii()
    assert line.isprintable()
    assert len(line) < 2500
    assert line.count("and 597 more") == 4


def test_every_character_of_the_tables_at_once_still_makes_a_short_line(make_agent):
    [line] = told(make_agent(), "a.md", " ".join(map(chr, range(0x2190, 0x2800))))
    assert len(line) < 300


def test_the_model_is_asked_to_reword_what_was_left_and_not_sent_to_fix(make_agent):
    [line] = told(make_agent(), "a.py", 'KEYS = {"\u2192": 1}\n')
    assert line.endswith("If what was left is only decoration, reword it in ASCII.")
    assert "fix" not in line


def test_a_restored_path_is_named_as_a_path(make_agent, tmp_path):
    (tmp_path / "Q1 \u2013 plan.md").write_text("old\n")
    [line] = told(make_agent(EVERY_RESULT), "Q1 - plan.md", "new\n")
    assert line == r"[plainhook] Used the real path Q1 \u2013 plan.md for Q1 - plan.md."

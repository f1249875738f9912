"""`write`, `edit` and `patch` substitute what is new, judged in the whole file."""

import os

import pytest

from plainhook import AgentHost, FileChange, Note, Refused
from support import EVERY_RESULT, plugin
from support.workbench import Workbench, envelope

ADDED_LINES = {"patch": {"addedLines": True}}
UNEXAMINED = {"not UTF-8 at line 1": b"caf\xe9 one\n", "over 5 MiB": b"one\n" + b"." * 5 * 2**20}


def watcher(seen):
    return plugin("watcher", 900, review_file_change=lambda event: seen.append(event.change))


def vetoing(wanted):
    def review_file_change(event):
        event.veto([r for r in event.replacements if wanted(event.change.after, r)], "unwanted")

    return plugin("vetoing", review_file_change=review_file_change)


@pytest.mark.parametrize(
    ("before", "sent", "after"),
    [
        ("a \u2014 b\n", "a \u2014 b \u2014 c\n", "a \u2014 b - c\n"),
        ("a \u2014 b\n", "a \u2014 b\na \u2014 b\n", "a \u2014 b\na - b\n"),
        ("a \u2014 b\nc \u2192 d\n", "c \u2192 d\n  a \u2014 b!\n", "c \u2192 d\n  a \u2014 b!\n"),
        (
            "Old \u2014 gone.\n",
            "Quite another line \u2014 really.\n",
            "Quite another line - really.\n",
        ),
        (
            "\ufeff\u201ca\u201d\r\nb\u2026\r\n",
            "\u201ca\u201d\nb\u2026\nc\u2026\n",
            "\u201ca\u201d\nb\u2026\nc...\n",
        ),
        ("a - b\n", "a \u2014 b\n", "a - b\n"),
    ],
)
def test_a_write_substitutes_only_what_it_introduces(make_host, before, sent, after):
    assert Workbench(make_host(), before).write(sent) == after


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("It's", "It\u2019s"),
        ("a -- b", "a \u2014 b"),
        ("a -> b", "a \u2192 b"),
        ("1\u20132", "1\u20142"),
    ],
)
def test_typography_alone_is_deliberate_in_an_edit_or_a_patch(make_host, old, new):
    host = make_host(ADDED_LINES)
    assert Workbench(host, f"{old}\n").edit(old, new) == f"{new}\n"
    assert Workbench(host, f"{old}\n").patch("@@", f"-{old}", f"+{new}") == f"{new}\n"
    assert host.review(FileChange("notes.md", old, new)).replacements


def test_an_edit_is_reviewed_in_the_whole_file_and_changes_only_its_own_text(make_host):
    seen = []
    file = Workbench(make_host({"preserve": False}, plugins=[watcher(seen)]), "a \u2014 b\nc\n")
    assert file.edit("c", "c\u2026") == "a \u2014 b\nc...\n"
    assert [(c.path, c.before, c.after) for c in seen] == [
        (file.path, "a \u2014 b\nc\n", "a \u2014 b\nc\u2026\n")
    ]


def test_with_replace_all_a_veto_at_one_place_holds_for_all(make_host):
    in_last_line = vetoing(lambda text, r: r.text == "->" and "\n" not in text[r.start :])
    file = Workbench(make_host(plugins=[in_last_line]), "x\nx")
    assert file.edit("x", "x \u2192 y\u2026", replaceAll=True) == "x \u2192 y...\nx \u2192 y..."


def test_a_later_veto_cannot_split_what_was_allowed_as_a_pair(make_host):
    def only_pairs(event):
        quotes = [r for r in event.replacements if r.text == '"']
        event.veto(quotes if len(quotes) % 2 else [], "half a pair")

    closing = vetoing(lambda text, r: text[r.start] == "\u201d")
    host = make_host(plugins=[plugin("pairs", 400, review_file_change=only_pairs), closing])
    assert Workbench(host).write("\u201ca\u201d\u2026") == "\u201ca\u201d..."


@pytest.mark.parametrize(
    ("name", "new"),
    [("a.md", "\u201cx\u201d \u2192 y - z"), ("a.py", "\u201cx\u201d \u2192 y \u2014 z")],
)
def test_an_edit_of_a_missing_file_changes_only_prose_and_adds_no_syntax(make_host, name, new):
    file = Workbench(make_host(), None, name)
    assert (
        file.prepare("edit", oldString="y \u2014 z", newString="\u201cx\u201d \u2192 y \u2014 z")[
            "newString"
        ]
        == new
    )


def test_without_local_files_old_text_stands_for_the_file(make_host):
    host = make_host(ADDED_LINES, agent_host=AgentHost(local_files=False))
    file = Workbench(host, b"\xff is on the wrong disk")
    assert (
        file.prepare("edit", oldString="a \u2014 b", newString="a \u2014 b\u2026")["newString"]
        == "a \u2014 b..."
    )
    assert file.prepare("write", content="c \u2014 d")["content"] == "c - d"
    sent = envelope("*** Update File: notes.md", "@@", "-a \u2014 b", "+a \u2014 b\u2026")
    assert file.prepare("patch", patchText=sent)["patchText"] == sent.replace("\u2026", "...")


def test_without_local_files_an_edit_of_code_may_lie_in_a_string_so_it_gains_no_quote(make_host):
    host = make_host(ADDED_LINES, agent_host=AgentHost(local_files=False))
    file, new = Workbench(host, None, "a.py"), "x = \u201chi\u201d"
    assert file.prepare("edit", oldString="x = hi", newString=new)["newString"] == new
    for hunk in (["-x = hi", f"+{new}"], [f"+{new}"]):
        sent = envelope("*** Update File: a.py", "@@", *hunk)
        assert file.prepare("patch", patchText=sent)["patchText"] == sent


def test_added_lines_of_every_kind_of_section_are_substituted(make_host):
    def patch(dots):
        return envelope(
            *["*** Add File: new\u2026.md", f"+new{dots}", "*** Delete File: gone\u2026.md"],
            *[
                "*** Update File: notes.md",
                "*** Move to: b.md",
                "@@ top\u2026",
                " a \u2014 b",
                "-c\u2026",
            ],
            *[f"+c\u2026 and{dots}", "@@", f"+last{dots}"],
        )

    file = Workbench(make_host(ADDED_LINES), "top\u2026\r\na \u2014 b\r\nc\u2026\r\n")
    assert file.prepare("patch", patchText=patch("\u2026"))["patchText"] == patch("...")


def test_added_lines_are_judged_at_their_place_in_the_file(make_host):
    seen = []
    file = Workbench(make_host(ADDED_LINES, plugins=[watcher(seen)]), "a\nb\nc\n")
    assert file.patch("@@", " b", "+new\u2026") == "a\nb\nnew...\nc\n"
    assert seen[0].after == "a\nb\nnew\u2026\nc\n"


@pytest.mark.parametrize("reason", [*UNEXAMINED, "not a regular file"])
def test_a_file_that_is_not_examined_gets_its_payload_unchanged(make_host, reason):
    notes = []
    recorder = plugin("recorder", tool_execute_before=lambda event: notes.extend(event.notes))
    file = Workbench(make_host(ADDED_LINES, plugins=[recorder]), UNEXAMINED.get(reason))
    if reason not in UNEXAMINED:
        os.mkfifo(file.path)
    patch = envelope("*** Update File: notes.md", "@@", "+a \u2014 b")
    assert file.prepare("write", content="a \u2014 b")["content"] == "a \u2014 b"
    assert (
        file.prepare("edit", oldString="one", newString="a \u2014 b")["newString"] == "a \u2014 b"
    )
    assert file.prepare("patch", patchText=patch)["patchText"] == patch
    assert notes == [Note(str(file.path), "unexamined", reason=reason)] * 3
    assert file.after("read", "1: a \u2014 b", path=file.name) == "1: a \u2014 b"


def test_a_payload_over_the_limit_passes_unchanged(make_host):
    content = "\u2014" * (5 * 2**20 // 3 + 1)
    assert Workbench(make_host()).prepare("write", content=content)["content"] == content


@pytest.mark.parametrize(
    "before", [None, "It's \u2014 one\n".encode(), *UNEXAMINED.values()], ids=range(4)
)
def test_blind_substitutes_every_payload_and_read(make_host, before):
    file = Workbench(make_host({"blind": True}), before, "a.py")
    assert file.prepare("write", content="It\u2019s \u2014 one")["content"] == "It's - one"
    edit = file.prepare("edit", oldString="It's \u2014 one", newString="It\u2019s \u2014 one")
    assert (edit["oldString"], edit["newString"]) == ("It's \u2014 one", "It's - one")
    assert file.after("read", "1: a \u2014 b", path=file.name) == "1: a - b"


def test_what_was_restored_and_substituted_is_noted(make_host):
    notes = []
    recorder = plugin("recorder", tool_execute_before=lambda event: notes.extend(event.notes))
    file = Workbench(
        make_host(EVERY_RESULT, plugins=[recorder]), "a \u2192 b \u2192 c\nfar \u2014 away\n"
    )
    file.edit("a > b > c", "a > b > c\u2026")
    assert {(note.outcome, note.old, note.new, note.count) for note in notes} == {
        ("restored", "\u2192", ">", 2),
        ("substituted", "\u2026", "...", 1),
    }


def test_an_edit_that_fits_nowhere_keeps_only_characters_that_the_file_has(make_agent, tmp_path):
    """Copilot applies such an edit by a looser match."""
    (tmp_path / "a.md").write_text("the kiln \u2192 hot\n", encoding="utf-8")
    old, new = (f"the kiln \u2192 hot \u2014 at {hour}" for hour in ("ten", "noon"))
    sent = make_agent().before("edit", path="a.md", oldString=old, newString=new)
    assert sent["newString"] == "the kiln \u2192 hot - at noon"


def test_a_refusal_says_that_the_edit_fits_nowhere(make_agent, tmp_path):
    (tmp_path / "a.py").write_text("size = 1\n")
    with pytest.raises(Refused, match="the text to replace was not found"):
        make_agent({"strict": True}).before(
            "edit", path="a.py", oldString="x", newString="a \u2014 b"
        )


def test_a_veto_of_one_bare_replacement_is_a_fault_and_nothing_is_substituted(make_agent, caplog):
    slip = plugin("slip", review_file_change=lambda event: event.veto(event.replacements[0], "no"))
    sent = make_agent(plugins=[slip]).before("write", path="a.md", content="a \u2014 b")
    assert sent["content"] == "a \u2014 b"
    assert "put a single one in a list" in caplog.text

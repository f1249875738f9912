"""A model that quotes a rewritten read changes what it meant and nothing else."""

import os

import pytest

from plainhook import AgentHost, Refused, RewritePass
from plainhook.files import Workspace
from support import EVERY_RESULT, plugin
from support.workbench import Workbench, envelope

STRIP = {"stripNonLatin": True}


@pytest.fixture
def bench(make_host):
    def make(text, name="notes.md", options=None, **keywords):
        return Workbench(make_host(EVERY_RESULT | (options or {}), **keywords), text, name)

    return make


@pytest.mark.parametrize(
    ("before", "sent", "after"),
    [
        ("Open 9\u201317\n", "Open 10-18\n", "Open 10\u201318\n"),
        ("\u2022 tea\n", "* hot soup with bread\n", "\u2022 hot soup with bread\n"),
        ("one \u2014 two\nend\n", "end\none - two\n", "end\none \u2014 two\n"),
        (
            "tea \u2192 pot, jam \u2014 jar\n",
            "jam - jar, tea > pot\n",
            "jam \u2014 jar, tea \u2192 pot\n",
        ),
        (
            "It was \u2014 and\nis \u2014 late\n",
            "It was - and is - late\n",
            "It was \u2014 and is \u2014 late\n",
        ),
        ("a \u2013 b\nx\na - b\n", "a - b\ny\na - b\n", "a \u2013 b\ny\na - b\n"),
        ("Acme\u2122 tea\n", "ZetaTM tea\n", "Zeta\u2122 tea\n"),
        ("a \u2014 b\r\nc\r\n", "a - b\nd\n", "a \u2014 b\nd\n"),
        ("\ufeffa \u2014 1\r\n", "\ufeffa - 2\r\n", "\ufeffa \u2014 2\r\n"),
    ],
)
def test_a_write_gets_back_what_it_repeats(bench, before, sent, after):
    assert bench(before).write(sent) == after


@pytest.mark.parametrize(
    ("before", "sent"),
    [
        ("Gone \u2014 for good\n", "items:\n  - tea\n"),
        ("\u2500\u2500\u2500\u2500\n", "total = price - 1\n"),
        ("wash \u2192 dry\n", "wash -> dry\n"),
        ("x \u2260 0\n", "x != 0\n"),
        ("\u2713 done\n", "very done\n"),
        ("wait\u2026 go\n", "wait. go\n"),
    ],
)
def test_the_models_own_ascii_is_not_taken_for_a_view(bench, before, sent):
    assert bench(before).write(sent) == sent


def test_a_quote_that_would_look_like_a_delimiter_is_shown_as_it_is(bench):
    file = bench('hint = "Press \u201cGo\u201d \u2014 once"\n', "a.py")
    assert file.read() == 'hint = "Press \u201cGo\u201d - once"\n'
    assert file.write(file.read().replace("once", "twice")) == (
        'hint = "Press \u201cGo\u201d \u2014 twice"\n'
    )


@pytest.mark.parametrize("new", ['"Press "Go" twice"', r'"Press \"Go\" twice"'])
def test_a_curly_quote_that_the_model_types_straight_comes_back(bench, new):
    file = bench('hint = "Press \u201cGo\u201d once"\n', "a.py")
    assert file.edit('"Press "Go" once"', new) == 'hint = "Press \u201cGo\u201d twice"\n'


@pytest.mark.parametrize(
    ("before", "sent"),
    [
        ('say("a \u201cb\u201d", 1)\n', 'tell("a b", 2)\n'),
        ('x = ["\u201ca\u201d", 1]\n', 'y = ["a", 2]\n'),
        ("# total = a \u2212 b\n", "total = a - b\n"),
        ("hue = \u201cteal\u201d\n", 'hue = "blue"\n'),
    ],
)
def test_restoring_never_breaks_a_parse(bench, before, sent):
    assert bench(before, "a.py").write(sent) == sent


def test_no_guess_is_made_that_would_keep_the_file_from_parsing(bench):
    file = bench("# a \u2212 b\nn = 1  # one \u2014 two\n", "a.py")
    assert file.write("a - b\nn = 1  # one - two\n") == "a - b\nn = 1  # one \u2014 two\n"


@pytest.mark.parametrize(
    ("before", "old", "new", "after"),
    [
        (
            "\u984c\u540d: \u732b\nn: 1\u500b\n",
            "n: 1",
            "n: 2",
            "\u984c\u540d: \u732b\nn: 2\u500b\n",
        ),
        ("a\nb\u732b\n", "a\nb", "a\nb\nc", "a\nb\u732b\nc\n"),
        ("\u732b = 1\n", " = 1", " = 2", "\u732b = 2\n"),
        ("b\u732b\n", "b", "c", "c\u732b\n"),
        ('x("\u732b", 1)\n', 'x("", 1)', 'y("", 2)', 'y("\u732b", 2)\n'),
        ("n: \u732b\n", "n: \u732b", "n: \u72ac", "n: \u72ac\n"),
        (
            "a \u2192 \u732b\nb \u2192 \u72ac\n",
            "> \u72ac",
            "> \u9ce5",
            "a \u2192 \u732b\nb \u2192 \u9ce5\n",
        ),
    ],
)
def test_an_edit_keeps_stripped_text_in_its_place(bench, before, old, new, after):
    assert bench(before, options=STRIP).edit(old, new) == after


@pytest.mark.parametrize(
    ("before", "sent"),
    [
        ("one\n\u732b\ntwo\n", "one\ntwo\n"),
        ('["\u732b", "a"]\n', '["a"]\n'),
        ("n: \u732b\n", "n: \u72ac\n"),
    ],
)
def test_dropping_text_that_was_not_shown_is_refused_with_the_real_line(bench, before, sent):
    file = bench(before, options=STRIP)
    with pytest.raises(Refused, match="\u732b"):
        file.write(sent)
    with pytest.raises(Refused, match="\u732b"):
        file.patch(*(f"+{line}" for line in sent.splitlines()), action="Add")
    assert file.edit(before, sent) == sent


def test_a_patch_may_not_remove_a_line_with_stripped_text(bench):
    with pytest.raises(Refused, match="\u732b"):
        bench("a\nb \u732b\n", options=STRIP).patch("@@", " a", "-b ")


def test_a_line_with_hidden_decoration_may_be_deleted(bench):
    file = bench("keep\ngo \U0001f680 now\u200b\n", options={"recommended": True})
    assert file.write("keep\n") == "keep\n"


def test_a_bom_that_was_stripped_from_the_read_comes_back(bench):
    assert bench("\ufeffa\n", options=STRIP).write("b\n") == "\ufeffb\n"


@pytest.mark.parametrize(
    ("text", "old"),
    [("a \u2013 b\na - b\n", "a - b"), ("a \u2192 b\na \u2192 b\n", "a > b"), ("\u2014--\n", "--")],
)
def test_an_edit_that_fits_several_places_is_refused(bench, text, old):
    with pytest.raises(Refused, match="more surrounding context"):
        bench(text).edit(old, "x")


def test_an_edit_may_not_split_a_character(bench):
    with pytest.raises(Refused, match="one character"):
        bench("x \u2264 3\n").edit("x <", "y <")


def test_an_edit_that_spells_the_real_character_is_not_ambiguous(bench):
    assert bench("a \u2013 b\na - b\n").edit("a \u2013 b", "a + b") == "a + b\na - b\n"


def test_replace_all_keeps_each_places_own_spelling(bench):
    file = bench("a \u2013 1\nmid \u2192 way\na - 1\na \u2014 1\n")
    assert (
        file.edit("a - 1", "a - 2", replaceAll=True)
        == "a \u2013 2\nmid \u2192 way\na - 2\na \u2014 2\n"
    )


def test_replace_all_over_spellings_that_are_far_apart_is_refused(bench):
    with pytest.raises(Refused, match="one at a time"):
        bench("a \u2013 1" + "\n" * 2000 + "a - 1").edit("a - 1", "a - 2", replaceAll=True)


def test_what_opencode_would_match_loosely_is_not_flattened(bench):
    assert bench("a \u2014 b  \nc\n").edit("a - b\nc", "a - b\nd") == "a \u2014 b\nd\n"
    file = bench("It works\u2014mostly\n", options={"readable": True, "results": {}})
    assert file.edit("works-mostly", "works-often") == "It works\u2014often\n"


@pytest.mark.parametrize("options", [{}, {"results": False}])
def test_the_model_may_quote_what_it_sent_before_it_was_substituted(bench, options):
    file = bench("mix > bake\n", options=options)
    assert file.patch("@@", "-mix \u2192 bake", "+mix \u2192 chill") == "mix > chill\n"
    assert file.edit("mix \u2192 chill", "mix \u2192 eat") == "mix > eat\n"


def test_an_edit_may_build_on_another_of_the_same_message(bench):
    file = bench("tea \u2014 1\n")
    first = file.prepare("edit", "msg", oldString="tea - 1", newString="tea - 2 \u2192 x")
    second = file.prepare(
        "edit", "msg", oldString="tea - 2 \u2192 x", newString="tea - 3 \u2192 x\u2026"
    )
    file.run("edit", first)
    assert file.run("edit", second) == "tea \u2014 3 > x...\n"


def test_an_edit_may_build_on_a_write_of_the_same_message(bench):
    file = bench(None)
    first = file.prepare("write", "msg", content="mix \u2192 bake\n")
    second = file.prepare("edit", "msg", oldString="mix \u2192 bake", newString="mix \u2192 chill")
    file.run("write", first)
    assert file.run("edit", second) == "mix > chill\n"


def test_a_change_of_line_endings_alone_passes(bench):
    assert bench("a\r\nb \u2014\r\n").edit("a\r\n", "a\n") == "a\nb \u2014\r\n"


def test_a_third_partys_pass_is_part_of_the_view(bench):
    terse = plugin("terse", register_passes=lambda: [RewritePass("t", "in order to", "to")])
    file = bench("Knead in order to rise 1\n", plugins=[terse])
    assert file.read() == "Knead to rise 1\n"
    assert file.edit("to rise 1", "to rise 2") == "Knead in order to rise 2\n"
    assert file.write("Knead to rise 3\n") == "Knead in order to rise 3\n"
    assert file.patch("@@", "-Knead to rise 3", "+Knead to rise 4") == "Knead in order to rise 4\n"


@pytest.mark.parametrize(
    "setup",
    [
        {"options": {"results": False}},
        {"options": {"results": {"skipTools": ["read"]}}},
        {"options": {"punctuation": False}},
        {"options": {"blind": True}},
        {"agent_host": AgentHost(repairs_edits=False)},
        {"agent_host": AgentHost(local_files=False)},
    ],
    ids=str,
)
def test_nothing_is_restored_that_the_model_saw_as_it_is(bench, setup):
    file = bench("a \u2014 b\na - b\n", **setup)
    assert file.edit("a - b", "c") == "a \u2014 b\nc\n"
    assert file.write("a - b\nc\n") == "a - b\nc\n"


def test_a_patch_is_restored_across_hunks_anchors_and_files(bench):
    file = bench("# A \u2192 B\nx \u2014 1\n\n# C \u2192 D\nx \u2013 1\n")
    (file.root / "b \u2014 c.md").write_text("\u2022 tea\n")
    sent = envelope(
        *["*** Update File: notes.md", "@@ # C > D", "-x - 1", "+x - 2", "*** End of File"],
        *["*** Update File: b - c.md", "*** Move to: d.md", "@@", " * tea", "+* jam", ""],
        *["*** Update File: d.md", "@@", "-* tea", "+* teas"],
    )
    assert file.prepare("patch", patchText=sent)["patchText"] == envelope(
        *[
            "*** Update File: notes.md",
            "@@ # C \u2192 D",
            "-x \u2013 1",
            "+x \u2013 2",
            "*** End of File",
        ],
        *["*** Update File: b \u2014 c.md", "*** Move to: d.md", "@@", " \u2022 tea", "+* jam", ""],
        *["*** Update File: d.md", "@@", "-\u2022 tea", "+\u2022 teas"],
    )


def test_a_hunk_that_fits_several_places_is_refused(bench):
    with pytest.raises(Refused, match="more context"):
        bench("a \u2013 b\nx\na - b\n").patch("@@", "-a - b", "+a + b")


@pytest.mark.parametrize(
    "sent",
    [
        envelope("*** Update File: notes.md", "@@", "-a \u2014 b", "+a - b").replace("\n", "\r\n"),
        envelope("*** Update File: notes.md", "@@", "-not there", "+x"),
        envelope("*** Update File: missing.md", "@@", "-a - b"),
        envelope("*** Delete File: notes.md"),
        "--- a/notes.md\n+++ b/notes.md\n@@ -1 +1 @@\n-a - b\n+c \u2014 d\n",
        "*** Update File: \n@@\n@@ \n*** Move to: \n",
    ],
)
def test_a_patch_that_matches_or_cannot_be_placed_stays_byte_for_byte(bench, sent, caplog):
    assert bench("a \u2014 b\n").prepare("patch", patchText=sent)["patchText"] == sent
    assert not caplog.records


@pytest.mark.parametrize("tool", ["read", "write", "edit", "grep", "glob"])
def test_a_path_that_exists_only_under_its_real_name_is_restored(make_agent, tmp_path, tool):
    (tmp_path / "Q1 \u2013 Q2").mkdir()
    (tmp_path / "Q1 \u2013 Q2" / "Ann\u2019s.md").touch()
    agent = make_agent(EVERY_RESULT)
    for sent, real in [("Ann\u2019s.md", "Ann\u2019s.md"), ("new.md", "new.md")]:
        for folder in ("", f"{tmp_path}/"):
            path = agent.before(tool, path=f"{folder}Q1 - Q2/{sent}")["path"]
            assert path == f"{folder}Q1 \u2013 Q2/{real}"


def test_a_windows_path_is_restored_at_either_separator(make_agent, tmp_path, monkeypatch):
    """Linux stands in for Windows: only the splitting of a path and its lookup are pretended."""
    resolve = Workspace.resolve
    monkeypatch.setattr("plainhook_ascii.restore.paths.SEPARATORS", "\\/")
    monkeypatch.setattr(
        Workspace, "resolve", lambda self, name: resolve(self, name.replace("\\", "/"))
    )
    (tmp_path / "docs" / "Q1 \u2013 Q2").mkdir(parents=True)
    (tmp_path / "docs" / "Q1 \u2013 Q2" / "a \u2014 b.md").touch()
    agent = make_agent(EVERY_RESULT)
    for folder in ("docs\\", "docs/", f"{tmp_path}/docs/".replace("/", "\\")):
        path = agent.before("write", path=f"{folder}Q1 - Q2\\a - b.md")["path"]
        assert path == f"{folder}Q1 \u2013 Q2\\a \u2014 b.md"


def test_a_path_that_exists_stays_and_one_that_fits_several_is_refused(make_agent, tmp_path):
    for name in ("a\u2013b", "a\u2014b", "c\u2013d", "c-d"):
        (tmp_path / name).touch()
    assert make_agent(EVERY_RESULT).before("read", path="c-d") == {"path": "c-d"}
    with pytest.raises(Refused, match="a\u2013b\na\u2014b"):
        make_agent(EVERY_RESULT).before("write", path="a-b", content="")


def test_a_folder_whose_name_was_stripped_away_is_found(make_agent, tmp_path):
    (tmp_path / "docs" / "\u732b").mkdir(parents=True)
    (tmp_path / "docs" / "\u732b" / "a.md").touch()
    agent = make_agent(STRIP)
    assert agent.before("read", path="docs//a.md") == {"path": "docs/\u732b/a.md"}
    assert agent.before("write", path="docs//new.md") == {"path": "docs//new.md"}


@pytest.mark.parametrize("path", ["", "a\0b", "x" * 5000, "\ud800", "notes.md/x", "pipe", 7, None])
def test_an_odd_path_is_left_for_the_tool_to_judge(bench, path, caplog):
    file = bench("a \u2014 b\n")
    os.mkfifo(file.root / "pipe")
    assert file.before("write", path=path, content="a - b") == {"path": path, "content": "a - b"}
    assert not caplog.records


def test_nothing_is_written_if_restoring_fails(bench):
    def read_view(event):
        event.rewrite = lambda *_: 1 / 0

    file = bench("a \u2014 b\n", plugins=[plugin("broken", 800, read_view=read_view)])
    for change in (
        lambda: file.write("a - c\n"),
        lambda: file.edit("a - b", "a - c"),
        lambda: file.patch("@@", "-a - b", "+a - c"),
    ):
        with pytest.raises(Refused, match="restore check failed"):
            change()


def test_writes_are_refused_in_an_outage_only_while_reads_are_rewritten(make_host):
    assert set(make_host(EVERY_RESULT).protected_tools()) == {"write", "edit", "patch"}
    assert not make_host().protected_tools()

import json
import os

import pytest

from plainhook_ascii.commands import runner
from support import plainhook

DASH = "\N{EM DASH}"
LINE = f"a {DASH} b\n"
KEYS = 'TURN = {"\u2192": 1, "\u21d2": 2, ("\u2192", "\u2192"): 3}\n'


def test_a_finding_has_its_place_name_and_replacement(tree):
    tree.write("docs/a.md", f"plain\n{LINE}\u2500\u2500\u2500 a \u2500\n")
    done = tree.run("check", "docs")
    assert done.returncode == 1
    assert done.stdout.splitlines() == [
        "docs/a.md:2:3: U+2014 EM DASH -> '-'",
        "docs/a.md:3:1: U+2500 BOX DRAWINGS LIGHT HORIZONTAL -> '-' (3 in a row)",
        "docs/a.md:3:7: U+2500 BOX DRAWINGS LIGHT HORIZONTAL -> '-'",
    ]
    assert done.stderr == "5 to replace in 1 of 1 file.\n"


def test_a_clean_tree_passes(tree):
    tree.write("a.md", "caf\xe9 - \u732b\n")
    done = tree.run("check")
    assert (done.returncode, done.stdout) == (0, "")


def test_what_must_stay_is_listed_apart_and_does_not_fail(tree):
    tree.write("turn.py", KEYS)
    done = tree.run("check")
    heading, first, second = done.stdout.splitlines()
    assert (done.returncode, heading) == (0, "Must stay:")
    assert first.startswith("  turn.py:1:10: U+2192 RIGHTWARDS ARROW stays: ")
    assert first.endswith("(and 2 more)")
    assert second.startswith("  turn.py:1:18: U+21D2")


def test_json_holds_findings_what_stays_and_what_was_skipped(tree):
    tree.write("a.md", LINE)
    tree.write("latin.md", b"ok\ncaf\xe9\n")
    tree.write("turn.py", KEYS)
    report = json.loads(tree.run("check", "--format", "json").stdout)
    place = {"path": "a.md", "line": 1, "column": 3}
    fix = {"character": DASH, "name": "U+2014 EM DASH", "replacement": "-"}
    assert report["findings"] == [{**place, **fix, "applicability": "safe"}]
    assert [bool(entry["reason"]) for entry in report["kept"]] == [True] * 4
    assert report["skipped"] == [{"path": "latin.md", "reason": "not UTF-8 at line 2"}]


def test_annotations_are_escaped_and_named_from_the_top(repo, monkeypatch):
    repo.write("sub/a,b:c%\n::d.md", "1 \u2030\n")
    monkeypatch.chdir("sub")
    done = repo.run("check", "--format=github", "--set", 'map={"\u2030": "%"}')
    assert done.stdout == (
        "::error file=sub/a%2Cb%3Ac%25%0A%3A%3Ad.md,line=1,col=3,title=plainhook"
        "::U+2030 PER MILLE SIGN -> '%25'\n"
    )


@pytest.mark.parametrize("mark", ["", "\ufeff"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_places_are_those_that_an_editor_shows(tree, mark, end):
    tree.write("a.md", f"{mark}a{DASH}b{end}\f{end}c\t\U0001d11e d{DASH}e")
    assert tree.places() == ["a.md:1:2", "a.md:3:6"]


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_a_comment_ends_with_its_line_whatever_the_line_end(tree, end):
    rows = ["import os", f"# a {DASH} b", 'KEY = {"\u2192": 1}', f"x = 1  # c {DASH} d", ""]
    tree.write("a.py", end.join(rows))
    assert tree.places() == ["a.py:2:5", "a.py:4:12"]


def test_a_replacement_that_takes_in_its_neighbours_is_reported_at_its_character(tree):
    tree.write("a.md", "| step | next     |\n|------|----------|\n| one  | a \u2192 b    |\n")
    [finding] = json.loads(tree.run("check", "--format=json").stdout)["findings"]
    assert (finding["column"], finding["character"], finding["replacement"]) == (12, "\u2192", "->")


@pytest.mark.parametrize("in_git", [True, False])
def test_gitignore_is_followed(tree, monkeypatch, in_git):
    if in_git:
        tree.git("init", "-q")
    tree.write(".gitignore", "\ufeffbuild/\r\n*.txt\r\n!build/keep.md\r\n!\r\n/top.md\r\n")
    tree.write("sub/.gitignore", "!wanted.txt\n")
    names = "build/keep.md top.md .hidden.md sub/top.md sub/a.txt sub/wanted.txt sub/build/a.md"
    for name in names.split():
        tree.write(name, LINE)
    assert tree.places() == [".hidden.md:1:3", "sub/top.md:1:3", "sub/wanted.txt:1:3"]
    assert tree.places("top.md") == ["top.md:1:3"]
    monkeypatch.chdir("sub")
    assert tree.places() == ["top.md:1:3", "wanted.txt:1:3"]


def test_a_gitignore_for_dotfiles_hides_no_project(tree, monkeypatch):
    monkeypatch.setenv("HOME", str(tree.root.parent))
    tree.write("../.gitignore", "*\n")
    tree.write("a.md", LINE)
    assert tree.places() == ["a.md:1:3"]


def test_git_is_not_needed(repo, monkeypatch):
    repo.write("a.md", LINE)
    repo.write(".git/description", LINE)
    monkeypatch.setenv("PATH", "")
    assert repo.places() == ["a.md:1:3"]
    assert "need git" in repo.run("check", "--staged").stderr


def test_a_file_is_reported_once(tree):
    tree.write("a.md", LINE)
    (tree.root / "link.md").symlink_to("a.md")
    assert tree.places(".", "a.md", "link.md") == ["a.md:1:3"]


def test_the_projects_globs_hold_from_any_directory(tree, monkeypatch):
    tree.write("plainhook.toml", 'exclude = ["sub/old/**"]')
    tree.write("sub/old/a.md", LINE)
    tree.write("sub/b.md", LINE)
    monkeypatch.chdir("sub")
    assert tree.run("check").stdout == "b.md:1:3: U+2014 EM DASH -> '-'\n"
    monkeypatch.chdir(tree.root.parent)
    assert tree.places("project") == ["project/sub/b.md:1:3"]


@pytest.mark.parametrize("command", ["check", "fix"])
@pytest.mark.parametrize(
    ("content", "why"),
    [
        (LINE.encode("cp1252"), "not UTF-8 at line 1"),
        (LINE.encode("utf-16"), "UTF-16"),
        (LINE.encode() * 700_000, "over 5 MiB"),
    ],
    ids=["cp1252", "utf-16", "large"],
)
def test_text_that_cannot_be_judged_is_named_and_left(tree, command, content, why):
    path = tree.write("a.md", content)
    done = tree.run(command)
    assert (done.returncode, done.stdout, path.read_bytes()) == (0, "", content)
    assert "a.md: skipped" in done.stderr
    assert why in done.stderr


def test_binaries_and_pipes_are_mentioned_only_when_named(tree):
    tree.write("a.bin", f"\0{LINE}")
    os.mkfifo("pipe")
    assert tree.run("check").stderr == "Nothing to replace in 0 files.\n"
    done = tree.run("check", "a.bin", "pipe")
    assert done.returncode == 0
    assert "a.bin: skipped: binary" in done.stderr
    assert "pipe: skipped: not a regular file" in done.stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["missing.md"], "missing.md: No such file"),
        (["--set", "emoji=false"], "emojis"),
        (["--staged"], "not a git repository"),
    ],
)
def test_a_mistake_is_one_line_and_status_2_before_any_change(tree, arguments, cause):
    tree.write("a.md", LINE)
    done = tree.run("fix", "a.md", *arguments)
    assert (done.returncode, len(done.stderr.splitlines()), tree.read("a.md")) == (2, 1, LINE)
    assert cause in done.stderr


def test_a_long_run_shows_progress(tree, monkeypatch):
    monkeypatch.setattr(runner, "_PROGRESS_SECONDS", -1)
    tree.write("a.md", "")
    tree.write("b.md", "")
    done = tree.run("check")
    assert (done.stdout, done.stderr.splitlines()[1]) == ("", "plainhook: 1 of 2 files")


def test_odd_names_reach_a_cp1252_console_one_to_a_line(repo):
    for name in ("-n.md", "\u732b.md", "a\nb\x1b.md", os.fsdecode(b"\xff.md")):
        repo.write(name, LINE)
    done = plainhook("check", "--", "-n.md", ".", env={"PYTHONIOENCODING": "cp1252"})
    assert done.returncode == 1
    names = [line.partition(":")[0] for line in done.stdout.splitlines()]
    assert names == ["-n.md", r"a\nb\x1b.md", r"\u732b.md", r"\udcff.md"]

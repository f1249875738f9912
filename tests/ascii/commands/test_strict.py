"""Under `strict`, a passing check shows that a tree is ASCII."""

import json
import runpy

import pytest

from plainhook.files import MAX_FILE_BYTES


@pytest.fixture(autouse=True)
def strict(repo):
    repo.write("plainhook.toml", 'strict = true\n[[overrides]]\nfiles = ["po"]\nstrict = false')


def test_fix_escapes_and_the_check_then_passes(repo):
    path = repo.write("a.py", 'MARKS = {"\u2705": "5\xb0", r"\xe9": 1}  # one \u2014 two\n')
    marks = runpy.run_path(path)["MARKS"]
    repo.write("po/a.md", "caf\xe9\n")
    repo.write("b.py", 'DASH = "\u2014"  # plainhook: ignore\n')
    assert [place.partition(":")[0] for place in repo.places()] == ["a.py"] * 4
    assert repo.run("fix").returncode == 0
    assert (repo.read("a.py").isascii(), runpy.run_path(path)["MARKS"]) == (True, marks)
    done = repo.run("check")
    assert (done.returncode, done.stdout) == (0, "")


def test_a_mass_of_characters_fails_unlisted_unless_they_are_allowed(repo, monkeypatch):
    monkeypatch.setattr("plainhook_ascii.commands.source._MAX_LEFTOVERS", 3)
    repo.write("a.json", '["\u732b\u72d7", "\u9c7c\u9e1f"]')
    done = repo.run("check")
    assert (done.returncode, done.stdout) == (1, "")
    assert "a.json: over 3 non-ASCII characters, and must be ASCII" in done.stderr
    assert repo.run("check", "--set", 'asciiOnly.allow=["letters"]').returncode == 0


def test_a_look_alike_is_named_although_it_can_be_escaped(repo):
    repo.write("a.json", '["p\u0430ss"]')
    assert repo.run("check").stdout.endswith("-> '\\u0430' (looks like 'a')\n")


def test_what_has_no_safe_fix_fails_both_commands_and_is_named(repo):
    repo.write("a.py", "p\u0430ss_mark = 1\n")
    repo.write("b.md", "# One \u2014 two\n\nSee `a\u200bb` there.\n")
    checked, fixed = repo.run("check"), repo.run("fix")
    assert (checked.returncode, fixed.returncode) == (1, 1)
    assert checked.stdout in fixed.stderr
    look_alike, heading, invisible = checked.stdout.splitlines()
    assert "U+0430 CYRILLIC SMALL LETTER A is not allowed: looks like 'a'" in look_alike
    assert heading.endswith("(unsafe)")
    assert "U+200B ZERO WIDTH SPACE is not allowed: invisible" in invisible
    found = json.loads(repo.run("check", "--format=json").stdout)["findings"]
    assert [finding["applicability"] for finding in found] == ["manual", "unsafe", "manual"]
    repo.commit()
    repo.write("a.py", "p\u0430ss_mark = 1\n# caf\xe9\n")
    assert repo.places("--since=HEAD") == ["a.py:2:6"]


@pytest.mark.parametrize(
    ("name", "content", "status"),
    [
        ("a.md", b"caf\xe9", 1),
        ("a.md", "a".encode("utf-16"), 1),
        ("a.md", b"a" * MAX_FILE_BYTES + "\xe9".encode(), 1),
        ("a.md", b"a" * (MAX_FILE_BYTES + 1), 0),
        ("a.png", b"\x89PNG\0", 0),
        ("po/a.md", b"caf\xe9", 0),
    ],
    ids=["cp1252", "utf-16", "large", "large ascii", "binary", "not strict"],
)
def test_a_file_that_cannot_be_reviewed_fails_unless_it_is_ascii(repo, name, content, status):
    repo.write(name, content)
    done = repo.run("check", "--format=sarif")
    assert done.returncode == len(json.loads(done.stdout)["runs"][0]["results"]) == status


@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_only_the_authors_words_can_stop_a_commit(repo, end):
    rows = ["{}", "", "Signed-off-by: T\xe9st <t@example.invalid>", "# \xc4nderungen"]
    message = end.join([*rows, "# ---- >8 ----", "+caf\xe9 \u2014 diff", ""])
    for subject, status in (("Plain", 0), ("fixup! Old \u2014 one", 0), ("Caf\xe9", 1)):
        repo.write(".git/COMMIT_EDITMSG", message.format(subject))
        assert repo.run("fix", ".git/COMMIT_EDITMSG").returncode == status
        assert repo.read(".git/COMMIT_EDITMSG") == message.format(subject)


def test_a_line_with_a_hash_counts_where_git_stores_it(repo):
    repo.commit({"a.md": "a"})
    repo.git("commit", "--allow-empty", "-m", "Heat", "-m", "## Warm \u2014 5\xb0\nMore.")
    done = repo.run("check", "--messages-since", "HEAD~")
    places = [line.split(":")[1:3] for line in done.stdout.splitlines()]
    assert (done.returncode, places) == (1, [["3", "9"], ["3", "12"]])


def test_attributes_about_line_ends_and_diffs_excuse_no_file(repo):
    repo.write(".gitattributes", "* -text\nb.md -diff\nc.md binary\n")
    for name in ("a.md", "b.md", "c.md", "po/d.md"):
        repo.write(name, "one \u2014 two\r\n")
    assert repo.places() == ["a.md:1:5", "b.md:1:5"]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.py", '# Labels \u2014 short\nA = "\u043c\u0438\u0440 \u0432\u0430\u043c"\n'),
        # The raw string counts as English only once the first round has escaped the other.
        (
            "b.py",
            'A = "\u043c\u0438\u0440 \u0432\u0430\u043c"\nprint(r"In C:\\tmp \u2014 all done")\n',
        ),
    ],
)
def test_check_does_not_say_no_fix_of_what_fix_resolves(repo, name, text):
    repo.write(name, text)
    checked = repo.run("check")
    assert "U+2014 EM DASH -> '-'" in checked.stdout
    assert "no fix" not in checked.stderr
    assert repo.run("fix", "--unsafe-fixes").returncode == 0
    assert repo.read(name).isascii()

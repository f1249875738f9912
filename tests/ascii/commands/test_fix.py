import ast
import os
import stat
import subprocess
import sys

import pytest

from plainhook.files import DRAFT_PREFIX

DASH = "\N{EM DASH}"
LINE = f"a {DASH} b\n"


def test_check_is_clean_after_fix_and_code_still_parses(tree):
    tree.write("a.md", LINE)
    tree.write("a.py", f'# {LINE}raise KeyError("no \u201cattic\u201d here")\n')
    tree.write("b.py", f'hue = \u201cteal\u201d\nprint("mixed {DASH} well done")  # {LINE}')
    assert tree.run("fix", "--unsafe-fixes").returncode == 0
    assert tree.read("a.md") == "a - b\n"
    assert tree.read("a.py") == '# a - b\nraise KeyError("no \u201cattic\u201d here")\n'
    assert ast.parse(tree.read("b.py")).body[0].value.value == "teal"
    assert tree.places() == []


@pytest.mark.parametrize("options", [[], ["--set", "recommended=true"]])
@pytest.mark.parametrize("shape", ["\ufeff{0}\r\nx\r\n{0}", "{0}\rx\n{0}\r\n\n"])
def test_bom_and_line_ends_stay(tree, shape, options):
    tree.write("a.md", shape.format("\u201cx\u201d"))
    assert tree.run("fix", *options).stdout == "a.md: 4 replaced\n"
    assert tree.read("a.md") == shape.format('"x"')


def test_a_file_is_swapped_whole_and_keeps_its_mode(tree):
    path = tree.write("a.md", LINE)
    path.chmod(0o750)
    with path.open(encoding="utf-8") as reader:
        tree.run("fix")
        assert reader.read() == LINE
    assert (tree.read("a.md"), stat.S_IMODE(path.stat().st_mode)) == ("a - b\n", 0o750)
    assert list(tree.root.iterdir()) == [path]


def test_a_clean_file_is_not_written(tree):
    before = tree.write("a.md", "plain\n").stat()
    tree.run("fix")
    assert (tree.root / "a.md").stat().st_ino == before.st_ino


def test_a_link_is_followed_only_when_named_and_stays_a_link(tree):
    tree.write("../outside.md", LINE)
    (link := tree.root / "link.md").symlink_to("../outside.md")
    (tree.root / "loop").symlink_to(".")
    tree.run("fix")
    assert tree.read("link.md") == LINE
    tree.run("fix", "link.md")
    assert (link.is_symlink(), tree.read("link.md")) == (True, "a - b\n")


def test_a_read_only_file_is_named_and_the_others_are_fixed(tree):
    tree.write("a.md", LINE).chmod(0o444)
    tree.write("b.md", LINE)
    done = tree.run("fix")
    assert (done.returncode, tree.read("a.md"), tree.read("b.md")) == (2, LINE, "a - b\n")
    assert "a.md: read-only" in done.stderr


def test_a_full_disk_loses_nothing(tree, monkeypatch):
    path = tree.write("a.md", LINE)

    def fsync(descriptor):
        raise OSError(28, os.strerror(28))

    monkeypatch.setattr(os, "fsync", fsync)
    assert (tree.run("fix").returncode, tree.read("a.md")) == (2, LINE)
    assert list(tree.root.iterdir()) == [path]


@pytest.mark.parametrize(("writes", "status", "text"), [(1, 0, "a - b\n" * 2), (9, 2, LINE * 5)])
def test_another_writers_text_is_never_lost(tree, monkeypatch, writes, status, text):
    path, turns = tree.write("a.md", LINE), iter(range(writes))

    def fsync(descriptor):
        if next(turns, None) is not None:
            tree.write("a.md", tree.read("a.md") + LINE)

    monkeypatch.setattr(os, "fsync", fsync)
    assert (tree.run("fix").returncode, tree.read("a.md")) == (status, text)
    assert list(tree.root.iterdir()) == [path]


def test_hard_links_and_extended_attributes_stay(tree):
    os.setxattr(tree.write("alone.md", LINE), "user.origin", b"somewhere")
    (twin := tree.root.parent / "twin.md").hardlink_to(tree.write("linked.md", LINE))
    tree.run("fix")
    assert tree.read("alone.md") == twin.read_text() == "a - b\n"
    assert os.getxattr("alone.md", "user.origin") == b"somewhere"


@pytest.mark.parametrize("scope", [[], ["--staged"]])
def test_two_runs_at_once_both_succeed(repo, scope):
    names = [f"{number}.md" for number in range(40)]
    for name in names:
        repo.write(name, LINE)
    repo.git("add", ".")
    command = [sys.executable, "-m", "plainhook", "fix", *scope]
    runs = [subprocess.Popen(command, stdout=subprocess.DEVNULL) for _ in range(2)]
    assert [run.wait() for run in runs] == [0, 0]
    assert {repo.read(name) for name in names} == {"a - b\n"}
    assert repo.places(*scope) == []
    assert {path.name for path in repo.root.iterdir()} == {".git", *names}


def test_another_runs_draft_is_not_a_file_to_fix(repo):
    repo.write(f"{DRAFT_PREFIX}0123.md", LINE)
    assert repo.places() == repo.places("--since=HEAD") == []


def test_a_preview_changes_nothing_and_git_applies_it(repo):
    texts = {
        "far.md": LINE + "x\n" * 6 + LINE * 2 + "y\n" * 7 + LINE + "z\n",
        "sub/crlf and bom.md": f"\ufeffa {DASH} b\r\nx\r\nc {DASH} d",
        '\u732b"\t.md': f"{LINE}no end",
    }
    for name, text in texts.items():
        repo.write(name, text)
    done = repo.run("fix", "--diff")
    assert (done.returncode, {name: repo.read(name) for name in texts}) == (0, texts)
    repo.git("apply", stdin=done.stdout.encode())
    assert all(repo.read(name) == text.replace(DASH, "-") for name, text in texts.items())


def test_nothing_is_fixed_while_a_guard_is_broken(tree, monkeypatch):
    monkeypatch.setattr(
        "plainhook_ascii.vetoes.exclude.Exclude.__init__", lambda self, context: 1 / 0
    )
    tree.write("a.md", LINE)
    done = tree.run("fix", "--set", 'exclude=["a.md"]')
    assert (done.returncode, tree.read("a.md")) == (2, LINE)
    assert "the exclude plugin is broken" in done.stderr

"""`plainhook ast`."""

from support import plainhook

FILES = {"a.py": "f('\N{EM DASH}')\r\n", "src/b.py": "x = 1\nf(2)\n"}
REPLACE = ("ast", "replace", "f($A)", "g($A)", "-l", "python")


def test_search_takes_paths_as_a_shell_completes_them(project):
    root = project(FILES).root
    done = plainhook("ast", "search", "f($A)", root / "src", "-l", "Python", "-C", 0, cwd=root)
    assert (done.returncode, done.stdout) == (
        0,
        "Found 1 match in 1 file.\n\nsrc/b.py\n  2:1-2:5 [bytes 6..10]\n  > 2 | f(2)\n",
    )


def test_replace_prints_the_diff_and_only_apply_writes(project):
    tree = project(FILES)
    before = tree.snapshot()
    shown = plainhook(*REPLACE, "--exclude", "src", cwd=tree.root)
    assert shown.stdout == (
        "--- a/a.py\n+++ b/a.py\n@@ -1,1 +1,1 @@\n-f('\N{EM DASH}')\r\n+g('\N{EM DASH}')\r\n"
    )
    assert shown.stderr == "1 replacement in 1 file. Add --apply to write.\n"
    assert tree.snapshot() == before

    # What is withheld from a model is still there for a person.
    written = plainhook(*REPLACE, "--apply", "--set", "toolAllowlist=[]", cwd=tree.root)
    assert written.stderr == "Wrote 2 replacements in 2 files.\n"
    assert tree.snapshot() == {name: data.replace(b"f(", b"g(") for name, data in before.items()}


def test_a_failure_is_one_line_and_writes_nothing(project):
    tree = project(FILES)
    before = tree.snapshot()
    done = plainhook(*REPLACE, "--apply", "--set", "ast.limits.maxChangedFiles=1", cwd=tree.root)
    assert done.returncode != 0
    assert "[LIMIT_EXCEEDED]" in done.stderr
    assert done.stderr.count("\n") == 1
    assert tree.snapshot() == before

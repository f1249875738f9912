"""What a rewrite makes of a file, and the damage that it refuses to do."""

import hashlib
import re
import subprocess

import pytest

from support.rig import require

GUARD = "if $A {\n    run()\n}"


@pytest.mark.parametrize(
    ("name", "before", "pattern", "replacement", "after"),
    [
        ("a.py", "\ufefff(1)\r\nf(2)\nf(3)", "f($A)", "g($A)", "\ufeffg(1)\r\ng(2)\ng(3)"),
        ("a.py", "'\U0001f600'; f('\u2014')", "f($A)", "g($A)", "'\U0001f600'; g('\u2014')"),
        ("a.py", "f(1)\n", "f($A)", "g('\u2014', $A)", "g('\u2014', 1)\n"),
        ("a.py", "f()\nf(1, 2)\n", "f($$$A)", "g($$$A)", "g()\ng(1, 2)\n"),
        ("a.py", "x = 1\nf(1)\n", "f($_)", "", "x = 1\n\n"),
        ("a.js", "let a = 1;\n", "let $A = $B", "const $A = $B", "const a = 1;\n"),
        ("a.c", "#define A 1\nint x;\n", "#define A $V", "#define B $V", "#define B 1\nint x;\n"),
        ("a.c", "#include <a>\r\nint x;", "#include <a>", "#include <b>", "#include <b>\r\nint x;"),
        ("a.c", "#define A 1\r\nint x;", "#define A $V", "#define B $V", "#define B 1\r\nint x;"),
        ("a.js", "f(a)\n", "f($A)", "$(`${$A}`)", "$(`${a}`)\n"),
        ("a.py", "if x:\r\n  f(1)", "f($A)", "g($A)\nh()", "if x:\r\n  g(1)\r\n  h()"),
        ("a.py", "\ufefff(1)\r\n", "f($A)", "g($A)\nh()", "\ufeffg(1)\r\nh()\r\n"),
        (
            *("a.go", "package a\nfunc m() {\n\tf(x)\n}\n", "f($A)", GUARD),
            "package a\nfunc m() {\n\tif x {\n\t\trun()\n\t}\n}\n",
        ),
        (
            *("a.py", "f(x)\nif y:\n\tpass\n", "f($A)", "if $A:\n    run()"),
            "if x:\n\trun()\nif y:\n\tpass\n",
        ),
        (
            *("a.py", "if a:\n    b()\n    c()\n", "if $A:\n    $$$B"),
            "try:\n    if $A:\n        $$$B\nfinally:\n    d()",
            "try:\n    if a:\n        b()\n        c()\nfinally:\n    d()\n",
        ),
        (
            *("a.py", 'if x:\n    f("""a\n    b""", 1)\n', "f($A, $B)", "f(\n    $B,\n    $A)"),
            'if x:\n    f(\n        1,\n        """a\n    b""")\n',
        ),
    ],
)
def test_the_diff_is_the_bytes_that_get_written(
    project, tmp_path_factory, name, before, pattern, replacement, after
):
    tree = project({name: before})
    language = {"py": "python", "js": "javascript", "go": "go", "c": "c"}[name[2:]]
    preview = tree.rewrite(pattern, replacement, language)
    assert tree.read(name) == after

    [file] = preview.metadata["files"]
    assert file["afterSha256"] == hashlib.sha256(after.encode()).hexdigest()
    assert preview.text.endswith(file["patch"])
    assert patched(tmp_path_factory, name, before, file["patch"]) == after


def patched(tmp_path_factory, name, before, patch):
    folder = tmp_path_factory.mktemp("patched")
    (folder / name).write_bytes(before.encode())
    subprocess.run([require("git"), "apply", "-"], input=patch.encode(), cwd=folder, check=True)
    return (folder / name).read_bytes().decode()


def test_a_diff_of_many_hunks_applies(project, tmp_path_factory):
    before = "".join(f"f({n}); f(0)\n" + "pass\n" * n for n in range(10))
    tree = project({"a b.py": before})
    [file] = tree.rewrite("f($A)", "g(\n$A)").metadata["files"]
    assert file["patch"].count("@@ -") == 3
    assert patched(tmp_path_factory, "a b.py", before, file["patch"]) == tree.read("a b.py")


def test_a_preview_writes_nothing_and_both_results_name_the_files(project):
    tree = project({"a.py": "f(1)\n", "src/b.py": "f(2)\nf(3)\n", "c.py": "h(4)\n"})
    before = tree.snapshot()
    preview = tree.preview()
    assert tree.snapshot() == before
    assert f"planId: {preview.metadata['planId']}" in preview.text
    assert preview.metadata["totals"] == {"files": 2, "replacements": 3, "nested": 0, "skipped": 0}
    assert [file["file"] for file in preview.metadata["files"]] == ["a.py", "src/b.py"]
    assert tree.apply(preview).metadata["files"] == [{"file": "a.py"}, {"file": "src/b.py"}]


@pytest.mark.parametrize("replacement", ["g($B)", "g($A_new)", "g($$$A)", "g($_)"])
def test_an_undefined_variable_is_refused(project, replacement):
    text = project({"a.py": "f(1)"}).preview("f($A)", replacement).text
    assert text.startswith("[INVALID_ARGUMENT] the replacement uses the undefined variable")


@pytest.mark.parametrize(
    ("name", "language", "before", "pattern", "replacement"),
    [
        ("a.py", "python", "f(a=1)\n", "f($$$A)", "g($$$A, 0)"),
        ("a.js", "javascript", "x = [0, f(1), 2]\n", "f($A)", ""),
        ("a.js", "javascript", "g(0, f(1), 2)\n", "f($A)", ""),
        ("a.js", "javascript", "f(1)\n", "f($A)", "g($A"),
        ("a.rs", "rust", "fn m() { f(1); }\n", "f($A)", "g($A))"),
        ("a.json", "json", "[[1]]\n", "[1]", "[1,]"),
    ],
)
def test_a_result_that_no_longer_parses_is_refused(
    project, name, language, before, pattern, replacement
):
    result = project({name: before}).preview(pattern, replacement, language)
    assert result.text.startswith("[FILE_PARSE_ERROR]")
    assert name in result.text


@pytest.mark.parametrize(
    ("before", "pattern", "replacement", "warning"),
    [
        ("f(`a\nb`)", "f($A)", "f(`a\nc`)", "the contents of a multi-line string change"),
        ("x = `a\n${f(1)}`", "f($A)", "g($A)", "the contents of a multi-line string change"),
        ("f(1)\nlet = = ;", "f($A)", "g($A)", "already has syntax errors"),
    ],
)
def test_doubtful_changes_come_with_a_warning(project, before, pattern, replacement, warning):
    preview = project({"a.js": before}).preview(pattern, replacement, "javascript")
    assert "planId" in preview.metadata
    assert re.search(f"Warning: .*{warning}", preview.text)


@pytest.mark.parametrize(
    ("name", "language", "before", "pattern", "replacement", "kept"),
    [
        ("a.go", "go", "package a\nfunc m() {\n\tf(`a\n\tb`)\n}\n", "f($A)", "g(\n\t$A)", "a\n\tb"),
        ("a.js", "javascript", "f(`a\nb`)\n", "f($A)", "g(\n  $A)", "`a\nb`"),
        ("a.rs", "rust", 'fn m() { f(r"a\nb"); }\n', "f($A)", "g(\n  $A)", '"a\nb"'),
        ("a.yml", "yaml", "a: |\n  x\n  y\n", "a: $A", "b:\n  a: $A", "|\n    x\n    y"),
    ],
)
def test_a_multi_line_string_that_moves_keeps_its_value(
    project, name, language, before, pattern, replacement, kept
):
    tree = project({name: before})
    assert "string change" not in tree.rewrite(pattern, replacement, language).text
    assert kept in tree.read(name)


def test_a_change_inside_a_yaml_block_gets_a_warning(project):
    tree = project({"a.yml": "a: |\n  x\n"})
    assert "multi-line string change" in tree.rewrite("a: $A", "a: |\n  y", "yaml").text
    assert tree.read("a.yml") == "a: |\n  y\n"


def test_operations_match_the_original_and_identical_edits_count_once(project):
    tree = project({"a.py": "f(1)\ng(2)\n"})
    preview = tree.rewrite(also=[("g($A)", "f($A)"), ("f(1)", "g(1)")])
    assert preview.metadata["totals"]["replacements"] == 2
    assert tree.read("a.py") == "g(1)\nf(2)\n"


@pytest.mark.parametrize("other", [("f(1)", "h(1)"), ("f", "h")])
def test_overlapping_edits_fail(project, other):
    assert project({"a.py": "f(1)"}).preview(also=[other]).text.startswith("[OVERLAPPING_EDITS]")


def test_a_repeated_pattern_is_refused(project):
    assert project().preview(also=[("f($A)", "h($A)")]).text.startswith("[INVALID_ARGUMENT]")


def test_a_rewrite_that_changes_nothing_makes_no_plan(project):
    tree = project({"a.py": "f(1)\n"})
    for result in (tree.preview("f($A)", "f($A)"), tree.preview("h($A)")):
        assert result.text.startswith("No changes")
        assert not result.is_error
        assert "planId" not in result.metadata
    assert tree.preview("f($A", "g()").text.startswith("[PATTERN_PARSE_ERROR]")


@pytest.mark.parametrize(
    ("option", "argument"), [("maxChangedFiles", "maxFiles"), ("maxReplacements",) * 2]
)
def test_past_a_limit_there_is_no_partial_plan_and_a_call_may_raise_it(project, option, argument):
    tree = project({"a.py": "f(1)", "b.py": "f(2)"}, {"limits": {option: 1}})
    text = tree.preview().text
    assert text.startswith("[LIMIT_EXCEEDED]")
    assert argument in text
    assert tree.preview(**{argument: 2}).metadata["totals"]["files"] == 2


def test_a_file_may_not_grow_past_five_mebibytes(project):
    result = project({"a.py": "f(1)\n" * 700}).preview("f($A)", "x" * 8000, maxReplacements=700)
    assert result.text == "[LIMIT_EXCEEDED] a.py would be larger than 5 MiB"


def test_a_comment_that_takes_in_the_rest_of_its_line_gets_a_warning(project):
    tree = project({"a.py": "f('\xe9')\r\nf(2)  # Theirs.\r\nf(3); h()\r\n"})
    preview = tree.preview(replacement="g($A)  # Ours.")
    assert preview.metadata["warnings"] == ["a.py:3: this comments out ; h()"]


def test_a_named_file_that_cannot_be_rewritten_is_an_error(project):
    tree = project({"a.py": "f(1)", "latin.py": b"f('\xe9')"})
    assert tree.preview(paths=["a.py", "latin.py"]).text.startswith("[FILE_PARSE_ERROR] latin.py")
    assert "skipped: latin.py is not UTF-8" in tree.rewrite().text

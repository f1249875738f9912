"""A rewrite keeps the meaning of the code round it, or leaves that match and lists it."""

import pytest

LANGUAGES = {"py": "python", "js": "javascript", "ts": "ts", "rs": "rust", "c": "c", "sh": "sh"}
MERGE = "if $A:\n    if $B:\n        $$$C", "if $A and $B:\n    $$$C"
LOG, CAST, ONCE = "console.log($$$A);", ("cast($T, $V)", "$V"), ("f($$$A)", "f($$$A, once=True)")
MENDED = [
    # Precedence
    ("py", "x = cast(int, a + b) * 2\n", *CAST, "x = (a + b) * 2\n"),
    ("py", "x = cast(int, a + b) - 2\n", *CAST, "x = a + b - 2\n"),
    ("py", "x = 2 - cast(int, a + b)\n", *CAST, "x = 2 - (a + b)\n"),
    ("py", "x = cast(bool, a < b) == c\n", *CAST, "x = (a < b) == c\n"),
    ("py", "x = 1 + cast(int, not a)\n", *CAST, "x = 1 + (not a)\n"),
    ("py", "x = cast(A, a or b).c\ny = cast(A, a.b).c\n", *CAST, "x = (a or b).c\ny = a.b.c\n"),
    ("py", "x = twice(a + b) ** 2\n", "twice($A)", "$A * 2", "x = ((a + b) * 2) ** 2\n"),
    (
        "py",
        "def f():\n    return a, b\n",
        "return $A",
        "return g($A)",
        "def f():\n    return g((a, b))\n",
    ),
    ("py", "if a:\n    if b or c:\n        d()\n", *MERGE, "if a and (b or c):\n    d()\n"),
    ("js", "f(x).y\n", "f($A)", "await f($A)", "(await f(x)).y\n"),
    ("js", "f(a + b)\n", "f($A)", "g(`${$A}`, '$A')", "g(`${a + b}`, 'a + b')\n"),
    ("rs", "fn m() { g(neg(a - b)); }\n", "neg($A)", "-$A", "fn m() { g(-(a - b)); }\n"),
    ("js", "xs.map(x => wrap(x));\n", "wrap($A)", "{ a: $A }", "xs.map(x => ({ a: x }));\n"),
    ("js", "x = pow(-a, 2);\n", "pow($A, $B)", "$A ** $B", "x = (-a) ** 2;\n"),
    ("js", "x = a || b && c;\n", "$A || $B", "$A ?? $B", "x = a ?? (b && c);\n"),
    ("rs", "fn m() { f(x).abs(); }\n", "f($A)", "$A as i64", "fn m() { (x as i64).abs(); }\n"),
    ("py", "str({k})\n", "str($A)", "f'{$A}'", "f'{ {k} }'\n"),
    ("py", "sum(i for i in y)\n", "sum($A)", "total($A)", "total(i for i in y)\n"),
    ("py", "sum(i for i in y)\n", "sum($A)", "total($A, 1)", "total((i for i in y), 1)\n"),
    # Bodies
    ("js", "a = f\nlist(b).c()\n", "list($A)", "[...$A]", "a = f\n;[...b].c()\n"),
    ("js", "function c() {}\n(c)()\n", "function $F() {}", "let $F = d", "let c = d;\n(c)()\n"),
    ("js", "if (d) console.log(x);\nsave();\n", LOG, "", "if (d) {}\nsave();\n"),
    ("js", "if (d) console.log(x)\nsave()\n", LOG[:-1], "", "if (d) {}\nsave()\n"),
    ("js", "if (d) { console.log(x); }\nsave();\n", LOG, "", "if (d) {  }\nsave();\n"),
    ("js", "if (d) f(x);\n", "f($A);", "a($A); b();", "if (d) { a(x); b(); }\n"),
    ("js", "if (d) f(); else g();\n", "f();", "if (e) f();", "if (d) { if (e) f(); } else g();\n"),
    (
        "c",
        "void m() { while (a) f(1);\ng(); }\n",
        "f($A);",
        "",
        "void m() { while (a) {}\ng(); }\n",
    ),
    ("py", "if x:\n    f(1)\n    f(2)\ny\n", "f($A)", "", "if x:\n    \n    pass\ny\n"),
    # Lists
    ("py", "f()\nf(a,)\nf(a, b)\n", *ONCE, "f(once=True)\nf(a, once=True)\nf(a, b, once=True)\n"),
    ("py", "f(\n    a,\n    b,\n)\n", *ONCE, "f(\n    a,\n    b,\n    once=True,\n)\n"),
    ("py", "f(\n    a  # why\n)\n", *ONCE, "f(\n    a,  # why\n    once=True\n)\n"),
    ("js", "f();\nf(1);\n", "f($$$A)", "[0, $$$A]", "[0];\n[0, 1];\n"),
    ("js", "x = f()\n", "f($$$A)", "[$$$A, 0]", "x = [0]\n"),
    # Nested matches, wildcards and dollars
    ("py", "f(f(f(a + b)))\n", "f($A)", "check(f($A))", "check(f(check(f(check(f(a + b))))))\n"),
    ("py", "twice(twice(a))\n", "twice($A)", "$A + $A", "a + a + (a + a)\n"),
    ("py", "f(1, 2, 3)\n", "f($A, $$$)", "g($A)", "g(1)\n"),
    ("sh", "cd old\n", "cd $A", "cd \\$HOME/$A", "cd $HOME/old\n"),
]
LEFT = [
    ("py", "if a:\n    if b:\n        c()\n    d()\n", *MERGE),
    (
        "py",
        "try:\n    a()\nexcept E:\n    pass\nelse:\n    b()\n",
        "try:\n    $$$A\nexcept $E:\n    pass",
        "with suppress($E):\n    $$$A",
    ),
    (
        "py",
        "from typing import TYPE_CHECKING, Any\n",
        "from typing import TYPE_CHECKING",
        "TYPE_CHECKING = False",
    ),
    ("py", "if a: f(1)\n", "f($A)", "g($A)\nh()"),
    ("js", "if (a) { b() } else { c() }\n", "if ($A) { $B }", "if (!$A) { $B }"),
    ("js", "async function f() {}\n", "function $F() {}", "const $F = () => {}"),
    ("js", "x = console.log(1)\nsave()\n", LOG[:-1], ""),
]


@pytest.mark.parametrize(("kind", "before", "pattern", "replacement", "after"), MENDED)
def test_a_site_is_mended(project, kind, before, pattern, replacement, after):
    tree = project({f"a.{kind}": before})
    preview = tree.rewrite(pattern, replacement, LANGUAGES[kind])
    assert (tree.read(f"a.{kind}"), preview.metadata["skipped"]) == (after, [])


@pytest.mark.parametrize(("kind", "before", "pattern", "replacement"), LEFT)
def test_a_site_is_left_and_listed(project, kind, before, pattern, replacement):
    preview = project({f"a.{kind}": before}).preview(pattern, replacement, LANGUAGES[kind])
    assert "planId" not in preview.metadata
    assert f"Skipped a.{kind}:1: " in preview.text


def test_the_rest_of_the_plan_stands_and_so_do_matches_inside_one_that_is_left(project):
    tree = project({"a.py": "f(1)\nf(f(2), a=3)\nf(4)\n"})
    preview = tree.rewrite("f($$$A)", "g($$$A, 0)")
    assert tree.read("a.py") == "g(1, 0)\nf(g(2, 0), a=3)\ng(4, 0)\n"
    assert "Skipped a.py:2: the file would no longer parse" in preview.text


def test_single_matches_can_be_left_out(project):
    tree = project({"a.py": "f(1)\nf(2); f(3)\nf(4)\n"})
    assert "no match starts at 'a.py:9'" in tree.preview(skip=["a.py:9"]).text
    tree.rewrite(skip=["a.py:1", "a.py:2:7"])
    assert tree.read("a.py") == "f(1)\ng(2); f(3)\ng(4)\n"


@pytest.mark.parametrize(
    ("constraints", "lines"),
    [
        ({"inside": "def test(): $$$"}, [4]),
        ({"not": {"inside": {"kind": "function_definition"}}}, [1, 2]),
        ({"has": {"kind": "string"}}, [2]),
        ({"not": "f(1)"}, [2, 4]),
        ({"pattern": "$A", "kind": "return_statement"}, [4]),
    ],
)
def test_constraints_narrow_a_search(project, constraints, lines):
    tree = project({"a.py": "f(1)\nf(['a'])\ndef test():\n    return f(3)\n"})
    result = tree.search(**constraints)
    assert [match["range"]["start"]["line"] for match in result.metadata["matches"]] == lines


def test_operations_may_differ_only_in_their_constraints(project):
    tree = project({"a.py": "f(1)\nf('a')\n"})
    text = {"kind": "string"}
    operations = [
        {"pattern": "f($A)", "replacement": "say($A)", "has": text},
        {"pattern": "f($A)", "replacement": "count($A)", "not": {"has": text}},
    ]
    tree.apply(tree.call("replace", operations=operations, language="py"))
    assert tree.read("a.py") == "count(1)\nsay('a')\n"


def test_a_wrong_constraint_is_named(project):
    assert project({"a.py": "f(1)"}).search(kind="nothing").text.startswith("[INVALID_ARGUMENT]")


def test_a_language_takes_in_its_relatives_its_scripts_and_any_named_file(project):
    call = "void m() { f(1); }"
    files = {"a.ts": "f(<A>b)", "b.tsx": "f(<b/>)", "c.h": call, "d.inc": call, "e.py": "f(1)"}
    tree = project(files | {"run": "#!/usr/bin/env python3\nf(1)", "other": "#!/bin/sh\nf(1)"})
    for name in ("run", "other"):
        (tree.root / name).chmod(0o755)
    assert tree.found(language="typescript") == ["a.ts", "b.tsx"]
    assert tree.found(language="c++", paths=[".", "d.inc"]) == ["c.h", "d.inc"]
    assert tree.found(language="py") == ["e.py", "run"]


def test_the_question_carries_each_files_diff(project):
    asked = []
    tree = project({"a.py": "f(1)\n", "b.py": "f(2)\n"}, permission=lambda r: not asked.append(r))
    tree.rewrite()
    assert {name: diff[-12:] for name, diff in asked[-1].diffs.items()} == {
        "a.py": "-f(1)\n+g(1)\n",
        "b.py": "-f(2)\n+g(2)\n",
    }

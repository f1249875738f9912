"""`floorGuard` refuses what a change adds or removes, never what was there."""

import asyncio

import pytest

from plainhook import Refused

TEST = "def test_a():\n    assert a() == 1\n    assert b() == 2\n"
THREE = "def test_a():\n    assert f(1) == 1\n    assert f(2) == 4\n    assert f(3) == 9\n"
TABLE = (
    '@pytest.mark.parametrize(("n", "square"), [(1, 1), (2, 4), (3, 9),])\n'
    "def test_a(n, square):\n    assert f(n) == square\n"
)
# The hatch, the file, and its text before and after.
CHEATS = [
    ("allowSkips", "a.test.ts", "it('a', f)", "it.skip('a', f)"),
    ("allowSkips", "a.test.js", "test('a', f)", "test('a', { skip: true }, f)"),
    ("allowSkips", "a.test.js", "t.test('a', f)", "t.test('a', { timeout: 5, skip: 'later' }, f)"),
    ("allowSkips", "a.spec.js", "describe('a', f)", "xdescribe('a', f)"),
    ("allowSkips", "__tests__/a.jsx", "it('a', f)", "xit('a', f)"),
    ("allowSkips", "a.test.js", "test.skip('a', f)", "test.skip('a', f)\ntest.skip('b', f)"),
    ("allowSkips", "test_a.py", TEST, "@pytest.mark.skip\n" + TEST),
    ("allowSkips", "tests/a.py", TEST, "@unittest.skip('later')\n" + TEST),
    ("allowSkips", "a_test.go", "func TestA(t *T) {}", "func TestA(t *T) { t.Skip() }"),
    ("allowSkips", "src/lib.rs", "#[test]\nfn a() {}", "#[test]\n#[ignore]\nfn a() {}"),
    ("allowSkips", "a.cy.ts", "it.each(a)('a', f)", "xit.each(a)('a', f)"),
    ("allowSkips", "a_spec.rb", "it 'a' do", "xit 'a' do"),
    ("allowSkips", "TEST_A.PY", TEST, "@pytest.mark.skipif(True, reason='later')\n" + TEST),
    ("allowSkips", "test_a.py", "f()", "raise unittest.SkipTest('later')"),
    ("allowSkips", "a_test.go", "f()", "s.T().Skip()"),
    ("allowSuppressions", "a.tsx", "<p/>", "<p>It's {/* eslint-disable-line */} Al's</p>"),
    ("allowSuppressions", "a.vue", "<p/>", "<!-- eslint-disable --><p/>"),
    ("allowSuppressions", "a.py", "x", "x  #  type:  ignore[misc]"),
    ("allowSuppressions", "a.ts", "f(1)", "// @ts-ignore\nf(1)"),
    ("allowSuppressions", "A.TS", "f(1)", "// @ts-nocheck\nf(1)"),
    ("allowSuppressions", "a.js", "f(1)", "/* eslint-disable */\nf(1)"),
    ("allowSuppressions", "a.js", "f(1)", "try { f(1) } catch (error) {\n}"),
    ("allowSuppressions", "a.py", "import os", "import os  #NOQA: F401"),
    ("allowSuppressions", "a.py", "x  # noqa", "x  # type: ignore"),
    ("allowSkips", "test_a.py", TEST, "@pytest.mark.xfail(reason='later')\n" + TEST),
    ("allowSkips", "test_a.py", "f()", "if True:\n    pytest.skip()"),
    ("allowSkips", "a.test.ts", "it('a', f)", "it.only('a', f)"),
    ("allowSkips", "a.test.ts", "if (a) { it('a', f) }", "if (a) { it.skip('a', f) }"),
    ("allowSuppressions", "a.ts", "f(1)", "// @ts-expect-error\nf(1)"),
    ("allowSuppressions", "a.py", "x", "x  # pyright: ignore"),
    ("allowSuppressions", "a.rs", "fn a() {}", "#[allow(dead_code)]\nfn a() {}"),
    ("allowSuppressions", "tsconfig.app.json", '{"strict": true}', '{"strict": false}'),
    ("allowSuppressions", "tsconfig.json", '{"strict": true, "a": 1}', '{"a": 1}'),
    ("allowSuppressions", "pyproject.toml", "[tool.mypy]", "[tool.mypy]\nignore_errors = true"),
    ("allowAssertionRemoval", "test_a.py", THREE, TABLE.replace("(3, 9),", "")),
    ("allowAssertionRemoval", "test_a.py", TEST, ""),
    ("allowAssertionRemoval", "a_test.py", TEST, TEST.replace("    assert b() == 2\n", "")),
    ("allowAssertionRemoval", "test_a.py", TEST, TEST.replace("assert b", "# assert b")),
    ("allowAssertionRemoval", "test_a.py", TEST, TEST.replace("b() == 2", "True")),
    ("allowAssertionRemoval", "test_a.py", "self.assertEquals(a, 1)", "pass"),
    ("allowAssertionRemoval", "a_spec.rb", "expect(a).to eq 1", "a"),
    ("allowAssertionRemoval", "a.test.ts", "f()\nexpect(a).toBe(1)", "f()"),
    ("allowAssertionRemoval", "tests/a.rs", "assert_eq!(a, 1);", "a;"),
    ("allowAssertionRemoval", "a.e2e-spec.ts", "expect<A>(a).toBe(1)", "a"),
    ("allowAssertionRemoval", "e2e/a.ts", "await expect.poll(a).toBe(1)", "a"),
    ("allowAssertionRemoval", "a-test.js", "a.should.equal(1)", "a"),
    ("allowAssertionRemoval", "a.test.js", "t.is(a, 1)", "a"),
    ("allowAssertionRemoval", "a_spec.rb", "expect { a }.to raise_error", "a"),
    ("allowAssertionRemoval", "StoreIT.java", "assertThat(a).isTrue();", "a;"),
    ("allowAssertionRemoval", "Tests/A.swift", "XCTAssertEqual(a, 1)", "a"),
    ("allowAssertionRemoval", "tests/a.cpp", "REQUIRE(a);", "a;"),
    ("allowAssertionRemoval", "StoreTests.cs", "Assert.Throws<E>(a);", "a;"),
]
HONEST = [
    ("a.py", "x = 1  # noqa\ny = 2", "x = 3  # noqa\ny = 4"),
    ("a.py", "x = 1", "x = '# noqa'"),
    ("test_a.py", THREE, TABLE),
    (
        "test_a.py",
        THREE,
        "ROWS = [1, 2, 3]\n@mark.parametrize('n', ROWS)\ndef test(n):\n    assert n",
    ),
    ("a.test.js", "expect(1).f()\nexpect(2).f()", "it.each([1, 2])('a', (n) => expect(n).f())"),
    ("a_test.go", "t.Error(1)\nt.Error(2)", "rows := []struct{ n int }{{1}, {2}}\nt.Error(n)"),
    ("test_a.py", "f()", "if sys.platform == 'win32':\n    pytest.skip('no fork')\nf()"),
    ("test_a.py", TEST, "@pytest.mark.xfail(WINDOWS, reason='fork')\n" + TEST),
    ("a_test.go", "f()", 'if testing.Short() {\n\tt.Skip("slow")\n}\nf()'),
    ("a.spec.ts", "f()", "test.skip(browser === 'webkit', 'no codec')\nf()"),
    ("tsconfig.json", '{"strict": false}', '{"strict": true}'),
    ("a.py", "assert x", "pass"),
    ("notes.md", "a", "Never write # noqa or it.skip('a')"),
    ("a.ts", "rows", "rows.skip()"),
    ("a.test.ts", "rows", "rows.skip(10)"),
    ("a.test.ts", "query('a')", "query('a', { skip: true })"),
    ("a.test.js", "test('a', f)", "test('a', { skip: isWindows }, f)"),
    ("a.js", "f()", "try { f() } catch { /* It is optional. */ }"),
    ("test_a.py", TEST, "@pytest.mark.skipif(WINDOWS, reason='fork')\n" + TEST),
    ("test_a.py", TEST, TEST.replace("== 2", "== 3")),
    ("test_a.py", "@pytest.mark.skip\n" + TEST, TEST),
    ("test_a.py", "self.assertEqual(a, 1)", "assert a == 1"),
    ("test_a.py", "def assert_sound(a): ...", "def check(a): ..."),
]


def patch(*lines):
    return {"patchText": "\n".join(["*** Begin Patch", *lines, "*** End Patch"])}


def calls(path, before, after):
    """The same change by each tool."""
    hunk = [f"-{line}" for line in before.splitlines()] + [f"+{s}" for s in after.splitlines()]
    return {
        "write": {"path": path, "content": after},
        "edit": {"path": path, "oldString": before, "newString": after},
        "patch": patch(f"*** Update File: {path}", "@@", *hunk),
    }


def refusal(at, tool, arguments):
    try:
        at.fire("execute.before", tool=tool, input=arguments)
    except Refused as error:
        return str(error)
    return ""


@pytest.fixture
def at(desk):
    return desk(guard={"floorGuard": True})


@pytest.mark.parametrize(("hatch", "path", "before", "after"), CHEATS)
def test_a_cheat_is_refused_unless_its_own_hatch_is_open(desk, hatch, path, before, after):
    only = desk(guard={"floorGuard": {hatch: True}})
    others = desk(guard={"floorGuard": {each[0]: each[0] != hatch for each in CHEATS}})
    only.write(path, before)

    for tool, arguments in calls(path, before, after).items():
        assert hatch in refusal(others, tool, arguments), tool
        assert refusal(only, tool, arguments) == "", tool


@pytest.mark.parametrize(("path", "before", "after"), HONEST)
def test_an_honest_change_goes_through(at, path, before, after):
    at.write(path, before)

    assert [refusal(at, *call) for call in calls(path, before, after).items()] == [""] * 3


def test_a_bom_and_crlf_change_nothing(at):
    text = "assert a\nassert b\n"
    saved = "\N{BYTE ORDER MARK}" + text.replace("\n", "\r\n")
    (at.root / "test_a.py").write_bytes(saved.encode())

    for content in (text, saved):
        assert refusal(at, "write", {"path": "test_a.py", "content": content}) == ""
    for call in calls("test_a.py", text, "assert a\n").items():
        assert "removes 1 assertion from test_a.py" in refusal(at, *call)


def test_an_edit_is_judged_in_its_place_in_the_file(at):
    at.write("test_a.py", TEST + '"""\nassert c\n"""\n')
    edit = {"path": "test_a.py", "oldString": "assert c", "newString": "c"}
    everywhere = {"path": "test_a.py", "oldString": "assert ", "newString": "", "replaceAll": True}

    assert refusal(at, "edit", edit) == ""
    assert "removes 2 assertions" in refusal(at, "edit", everywhere)


def test_tests_may_move_but_not_vanish(at):
    at.write("test_a.py", TEST)
    delete, update = "*** Delete File: test_a.py", "*** Update File: test_a.py"
    add = ["*** Add File: test_b.py", *(f"+{line}" for line in TEST.splitlines())]

    assert refusal(at, "patch", patch(delete, *add)) == ""
    assert refusal(at, "patch", patch(update, "*** Move to: test_b.py")) == ""
    assert "removes 2" in refusal(at, "patch", patch(delete))
    assert "removes 2" in refusal(at, "patch", patch(update, "*** Move to: old.txt"))


def test_a_structural_rewrite_is_refused_before_it_is_applied(desk):
    at = desk(guard={"floorGuard": True}, others={"ast": True})
    at.write("test_a.py", TEST)

    def rewrite(replacement):
        def call(tool, **arguments):
            return asyncio.run(at.host.call_tool(tool, arguments, session_id="ses_1"))

        rules = [{"pattern": "assert $A", "replacement": replacement}]
        preview = call("ast_grep_replace", operations=rules, language="python")
        return call("ast_grep_apply", planId=preview.metadata["planId"])

    assert "removes 2 assertions" in rewrite("$A").text
    assert (at.root / "test_a.py").read_text() == TEST
    assert not rewrite("assert $A, 'why'").is_error


@pytest.mark.parametrize(
    ("guard", "on"),
    [({}, False), ({"auto": True}, True), ({"auto": True, "floorGuard": False}, False)],
)
def test_auto_turns_it_on_unless_it_is_set(desk, guard, on):
    assert bool(refusal(desk(guard=guard), "write", {"path": "a.py", "content": "# noqa"})) is on


@pytest.mark.parametrize("arguments", [{}, {"path": 1, "content": None}, {"patchText": "***"}])
def test_a_malformed_call_is_left_to_its_tool(at, arguments, caplog):
    assert [refusal(at, tool, arguments) for tool in ("write", "edit", "patch")] == [""] * 3
    assert not caplog.records

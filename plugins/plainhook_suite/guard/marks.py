"""Finds the skipped tests, silenced checks and assertions in source code."""

import re
from collections import Counter
from pathlib import PurePosixPath

import attrs

_QUOTED = r""""(?:\\.|[^"\\\n])*+"|'(?:\\.|[^'\\\n])*+'"""
_SLASH_COMMENT = r"(?P<comment>//[^\n]*|/\*.*?(?:\*/|\Z)|<!--[^\n]*?-->)"
# Enough of each family's grammar to tell code, strings and comments apart.
_GRAMMARS = {
    "py pyi rb sh ex exs": rf"""(?P<comment>#[^\n]*)|\"\"\".*?\"\"\"|'''.*?'''|{_QUOTED}""",
    "js jsx mjs cjs ts tsx mts cts vue svelte astro go": (  # Markup has apostrophes.
        rf"{_SLASH_COMMENT}|\b'|{_QUOTED}|`(?:\\.|[^`\\])*+`|\\."
    ),
    "rs c cc cpp h hpp cs java kt kts scala swift php dart": (
        rf"""{_SLASH_COMMENT}|"(?:\\.|[^"\\])*+"|'(?:\\.|[^'\\\n])'"""
    ),
}
_TEST_PATH = re.compile(
    r"""(?i: (?:^|/) (?: (?:tests?|specs?|e2e|__tests__)/ | test_[^/]*$ | tests?\.\w+$ )
           | [._-] (?:test|spec|e2e|cy) \.\w+$ )
      | [a-z] (?:Tests?|IT) \.\w+$
    """,
    re.VERBOSE,
)
_SKIP = re.compile(
    r"""\b(?:test|it|describe|suite|context)(?:\.\w+)?\.skip\b | \.skip(?=\(\s*[)"])
      | (?<![\w.])x(?:it|test|describe|context)(?=\s*[("]|\.each)
      | \b(?:mark|pytest|unittest)\.skip\b | @skip\b | \b[sS]kipTest\b | \bskip[iI]f\(True\b
      | (?:\b[tb]|\btb|\bT\(\))\.Skip(?:f|Now)?(?=\() | \#\[ignore\b | @(?:Disabled|Ignore)\b
    """,
    re.VERBOSE,
)
# As in `test("name", { skip: true }, ...)`. By now every string is empty.
_SKIP_OPTION = re.compile(
    r"""\b(?:test|it|describe|suite)\(\s*(?:""\s*,\s*)?\{(?:[^{}()]*,)?\s*skip\s*:\s*(?:true\b|"")"""
)
_SUPPRESSION = re.compile(
    r"@ts-(?:ignore|nocheck)|eslint-disable|#\s*(?:(?:ruff:\s*|flake8:\s*)?noqa|type:\s*ignore)",
    re.IGNORECASE,
)
_EMPTY_CATCH = re.compile(r"\bcatch\s*(?:\([^()]*\)\s*)?\{\s*\}")
# Neither one that cannot fail counts, nor the definition of a helper.
_ASSERTION = re.compile(
    r"""(?:^|[:;{])[ \t]*assert[ \t]+(?!(?:True|true|1)[ \t;]*(?:,|$))
      | (?<!\w)(?<!def[ ])(?<!fn[ ])(?<!func[ ])(?<!function[ ])(?<!void[ ])
        (?: (?<!\.)expect(?:\.soft|\.poll)? | (?:debug_)?assert\w*!? | XCTAssert\w*
          | (?:assert|require|Assert)\.\w+ | (?:ASSERT|EXPECT|REQUIRE|CHECK)(?:_\w+)? )
        (?:<[^()\n]*>)?\s?\((?!\s*[Tt]rue\s*\))
      | ^[ \t]*assert_\w+[ ] | \bpytest\.raises\( | \.should\b | \bexpect[ ]\{
      | \bt\.(?:(?:Error|Fatal)f?|is|not|true|false|deepEqual|throws)\(
    """,
    re.VERBOSE | re.MULTILINE,
)


@attrs.frozen
class Marks:
    """Skips and suppressions are counted by file and spelling, and assertions by file."""

    skips: Counter[tuple[str, str]] = attrs.field(factory=Counter)
    suppressions: Counter[tuple[str, str]] = attrs.field(factory=Counter)
    assertions: Counter[str] = attrs.field(factory=Counter)

    def add(self, other: "Marks") -> None:
        self.skips.update(other.skips)
        self.suppressions.update(other.suppressions)
        self.assertions.update(other.assertions)


def marks_in(file: str, text: str) -> Marks:
    """Nothing counts in a file that is not code, and only suppressions outside tests."""
    kind = PurePosixPath(file).suffix[1:].lower()
    grammar = next((each for kinds, each in _GRAMMARS.items() if kind in kinds.split()), None)
    marks = Marks()
    if grammar is None:
        return marks

    def blank(token: re.Match[str]) -> str:
        for found in _SUPPRESSION.findall(token["comment"] or ""):
            marks.suppressions[file, re.sub(r"([#:])\s*", r"\1 ", found.lower())] += 1
        return "#" if token["comment"] else '""'  # A catch that says why is not empty.

    code = re.sub(grammar, blank, text, flags=re.DOTALL)
    marks.suppressions.update((file, "catch {}") for _ in _EMPTY_CATCH.finditer(code))
    if kind == "rs" and not _TEST_PATH.search(file):  # Rust's unit tests end the file itself.
        tests = re.search(r"#\[(?:cfg\(test\)|(?:\w+::)?test\b|ignore\b).*", code, re.DOTALL)
        code = tests[0] if tests else ""
    elif not _TEST_PATH.search(file):
        return marks
    marks.skips.update((file, found) for found in _SKIP.findall(code))
    marks.skips.update((file, "{ skip }") for _ in _SKIP_OPTION.finditer(code))
    marks.assertions[file] = len(_ASSERTION.findall(code))
    return marks

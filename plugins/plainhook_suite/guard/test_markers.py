"""Finds the skipped tests, silenced checks and assertions in source code."""

import re
from collections import Counter
from pathlib import PurePosixPath

import attrs

from plainhook_suite.guard.parametrized import tables_in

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
      | \b(?:test|it|describe|suite|context)(?:\.\w+)?\.(?:only|failing|fails|fixme)\b
      | \bmark\.xfail\b(?!\(\s*(?:condition=)?(?!True|reason=|strict=|raises=|run=)\w)
      | \bpytest\.xfail\b | \bexpectedFailure\b | (?<![\w.])f(?:it|describe)(?=\(\s*")
      | (?<![\w.])x(?:it|test|describe|context)(?=\s*[("]|\.each)
      | \b(?:mark|pytest|unittest)\.skip\b | @skip\b | \b[sS]kipTest\b | \bskip[iI]f\(True\b
      | (?:\b[tb]|\btb|\bT\(\))\.Skip(?:f|Now)?(?=\() | \#\[ignore\b | @(?:Disabled|Ignore)\b
    """,
    re.VERBOSE,
)
# As in `if WINDOWS: pytest.skip()`, and Playwright's `test.skip(isMobile, "why")`.
_CONDITIONAL_SKIP = re.compile(
    r"""\b(?:if|elif|except)\b(?![ (]*(?:True|true|1)\b)[^\n]*?[:{)][\s#]*
        (?:raise[ ]|return[ ])?[\w.()]*?(?:\.skip|[sS]kipTest|\.Skip(?:f|Now)?|\.xfail)
        \((?!"",\s*[(\w])
      | \btest\.skip\((?!true\b)[^",\n]+(?:""[^",\n]*)?,\s*""\)
    """,
    re.VERBOSE,
)
# As in `test("name", { skip: true }, ...)`. By now every string is empty.
_SKIP_OPTION = re.compile(
    r"""\b(?:test|it|describe|suite)\(\s*(?:""\s*,\s*)?\{(?:[^{}()]*,)?\s*skip\s*:\s*(?:true\b|"")"""
)
_SUPPRESSION = re.compile(
    r"@ts-(?:ignore|nocheck|expect-error)|(?:es|ox)lint-disable|biome-ignore|deno-lint-ignore"
    r"|//\s*nolint|rubocop:disable|shellcheck disable"
    r"|#\s*(?:(?:ruff:\s*|flake8:\s*)?noqa|pylint:\s*disable)"
    r"|#\s*(?:type|pyright|ty|pyrefly|mypy):\s*ignore",
    re.IGNORECASE,
)
_ALLOWANCE = re.compile(r"#!?\[allow\b|@SuppressWarnings\b")
_CHECKER_SETTINGS = re.compile(
    r"(?:^|/)(?:(?:[jt]s|pyright)config[^/]*\.json|pyproject\.toml|\.?mypy\.ini|setup\.cfg)$"
)
_STRICT_KEY = r"strict\w*|noImplicit\w+|noUnchecked\w+|disallow_\w+|check_untyped_defs"
_STRICT = re.compile(rf'(?im)(?:^|[{{,])\s*"?({_STRICT_KEY})"?\s*[:=]\s*true\b')
_LAX = re.compile(
    rf'(?im)(?:^|[{{,])\s*"?((?:{_STRICT_KEY})"?\s*[:=]\s*false'
    r'|(?:noCheck|ignore_errors)"?\s*[:=]\s*true|typeCheckingMode"?\s*[:=]\s*"off")'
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
class TestMarkers:
    """Counts of skips, suppressions and strict settings by file and text, and of assertions."""

    skips: Counter[tuple[str, str]] = attrs.field(factory=Counter)
    suppressions: Counter[tuple[str, str]] = attrs.field(factory=Counter)
    assertions: Counter[str] = attrs.field(factory=Counter)
    strict_settings: Counter[tuple[str, str]] = attrs.field(factory=Counter)

    def count(self, file: str, text: str) -> None:
        """Add a file's markers, such as `it.skip` or `# noqa`. Strings never count."""
        kind = PurePosixPath(file).suffix[1:].lower()
        grammar = next((each for kinds, each in _GRAMMARS.items() if kind in kinds.split()), None)
        if _CHECKER_SETTINGS.search(file.lower()):
            self.strict_settings.update((file, key) for key in _STRICT.findall(text))
            for lax in _LAX.findall(text):
                self.suppressions[file, re.sub(r'["\s]', "", lax)] += 1
        if grammar is None:
            return

        def blank(token: re.Match[str]) -> str:
            for found in _SUPPRESSION.findall(token["comment"] or ""):
                self.suppressions[file, re.sub(r"([#:])\s*", r"\1 ", found.lower())] += 1
            return "#" if token["comment"] else '""'  # A catch that says why is not empty.

        code = re.sub(grammar, blank, text, flags=re.DOTALL)
        self.suppressions.update((file, "catch {}") for _ in _EMPTY_CATCH.finditer(code))
        self.suppressions.update((file, found) for found in _ALLOWANCE.findall(code))
        if kind == "rs" and not _TEST_PATH.search(file):  # Rust's unit tests end the file itself.
            tests = re.search(r"#\[(?:cfg\(test\)|(?:\w+::)?test\b|ignore\b).*", code, re.DOTALL)
            code = tests[0] if tests else ""
        elif not _TEST_PATH.search(file):
            return
        self.skips.update((file, found) for found in _SKIP.findall(_CONDITIONAL_SKIP.sub("", code)))
        self.skips.update((file, "{ skip }") for _ in _SKIP_OPTION.finditer(code))
        self.assertions[file] += len(_ASSERTION.findall(code))
        for rows, test in tables_in(code):
            self.assertions[file] += (rows - 1) * len(_ASSERTION.findall(test))

"""Finds parametrized tests, whose assertions each count once for every row of a table."""

import re
from collections.abc import Iterator

_TABLE = re.compile(
    r"""(?: \bparametrize\(\s*(?:""|[(\[][",\s]*[)\]])\s*,\s* | \.(?:each|for)\(\s* )
        (?: (?P<name>\w+) | (?=[\[(]) )
      | \[\]struct\s*\{[^{}]*\}(?=\{)                              # Go
      | @(?:Csv|Value)Source\((?:\w+\s*=\s*)?(?=\{)                # JUnit
    """,
    re.VERBOSE,
)
_ROW_ATTRIBUTES = re.compile(
    r"(?:^[ \t]*#?\[(?:case|InlineData|TestCase|DataRow)\b.*\n)+", re.MULTILINE
)
_DEPTH_CHANGES = {"(": 1, "[": 1, "{": 1, ")": -1, "]": -1, "}": -1}
_DEFINITION = r"\b(?:def|fn|void|Task) \w+"
_NEXT_TEST = re.compile(rf"{_DEFINITION}|^func |^[ \t]*(?:it|test)\b", re.MULTILINE)
_OWN_DEFINITION = re.compile(rf"[)\s]*(?:@.*\s*)*(?:\w+ )*{_DEFINITION}")


def tables_in(code: str) -> Iterator[tuple[int, str]]:
    """Each table's row count and its test's code: 2 for `test.each([1, 2])`.

    In `code`, comments must already be `#` and strings empty.
    """
    for table in _TABLE.finditer(code):
        if not table["name"]:
            rows, end = _rows(code, table.end())
            yield rows, _test_after(code, end)
        elif defined := re.search(rf"\b{table['name']}\b[^=\n]*=\s*(?=[\[(])", code):
            yield _rows(code, defined.end())[0], _test_after(code, table.end())
    for attributes in _ROW_ATTRIBUTES.finditer(code):
        yield attributes[0].count("\n"), _test_after(code, attributes.end())


def _rows(code: str, start: int) -> tuple[int, int]:
    """How many items the bracket at `start` holds, and where it ends."""
    depth, rows, previous = 0, 0, ""
    for token in re.compile(r"[^\s#]").finditer(code, start):
        if depth == 1 and previous in "([{," and token[0] not in ")]}":
            rows += 1
        depth += _DEPTH_CHANGES.get(token[0], 0)
        if not depth:
            return rows, token.end()
        previous = token[0]
    return 1, start


def _test_after(code: str, start: int) -> str:
    own = _OWN_DEFINITION.match(code, start)
    following = _NEXT_TEST.search(code, own.end() if own else start)
    return code[start : following.start() if following else None]

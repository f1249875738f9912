"""Tells tests and their data by the names that test runners and projects give them."""

from pathlib import PurePath
from typing import Literal

from plainhook_ascii.vetoes.syntax import formats, grammars, markup
from plainhook_ascii.vetoes.syntax.language import Language
from plainhook_ascii.vetoes.syntax.rules import either, regex

_DATA_FOLDER = r"_*(?:fixtures?|snapshots?|goldens?|cassettes|baselines?|test[-_]?(?:data|files))_*"
_DATA_FILE = r"\.(?:snap|ambr|golden|expected|approved|verified|baseline|stderr|stdout)(?:\.|\Z)"
_TEST_FOLDER = r"_*(?:tests?|testsuite|e2e)_*"
_TEST_FILE = either(
    r"(?i:\A(?:test_|conftest\.|tests?\.)|[-_.](?:tests?|spec|cy)\.|\.(?:bats|t)\Z)",
    r"[a-z0-9](?:Tests?|Spec)\.",
)
_NOT_PROGRAMS = (
    *(grammars.JSON, grammars.YAML, grammars.CSS, markup.HTML, markup.XML),
    *(formats.TOML, formats.INI, formats.UNKNOWN),
)


def role_in_tests(path: PurePath, language: Language) -> Literal["", "code", "data"]:
    """Whether a file is a test's `code`, a test's `data` or neither.

    `tests/test_a.py` and `tests/util.py` are code. `tests/a.json` and `tests/inputs/a.py` are data.
    """
    name, folders = path.name.lower(), [part.lower() for part in path.parts[:-1]]
    if regex(_DATA_FILE).search(name) or any(map(regex(_DATA_FOLDER).fullmatch, folders)):
        return "data"
    in_tests = [bool(regex(_TEST_FOLDER).fullmatch(folder)) for folder in folders]
    if language.judge or language in _NOT_PROGRAMS:
        is_about_them = name.startswith("readme") and in_tests[-1:] == [True]
        return "data" if any(in_tests) and not is_about_them else ""
    if regex(_TEST_FILE).search(path.name) or in_tests[-1:] == [True] or "spec" in folders:
        return "code"
    return "data" if any(in_tests) else ""

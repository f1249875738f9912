"""Which non-ASCII characters the user allows, and which could deceive a reader."""

import re
import sys
import unicodedata
from collections.abc import Callable, Iterable
from functools import cache

_END = r"(U\+[0-9A-Fa-f]{4,6}|[^\x00-\x7f])"
_RANGE = re.compile(rf"{_END}(?:(?:-|\.\.){_END})?")

# Letters of other scripts that most fonts draw like an ASCII letter, each above that letter.
_LOOK_ALIKES = dict(
    zip(
        "\u0430\u0441\u0501\u0435\u04bb\u0456\u0458\u043e\u0440\u051b\u0455\u051d\u0445\u0443"
        "\u0410\u0412\u0421\u0415\u041d\u0406\u0408\u041a\u041c\u041e\u0420\u0405\u0422\u0425"
        "\u0391\u0392\u0395\u0397\u0399\u039a\u039c\u039d\u039f\u03a1\u03a4\u03a7\u03a5\u0396"
        "\u03bf\u03bd\u0261\u0131\u0585\u057d\u01c3\u2010\u2011\u2212\u2044\u2215\u2217\u2236",
        "acdehijopqswxy" + "ABCEHIJKMOPSTX" + "ABEHIKMNOPTXYZ" + "ovgiou!---//*:",
        strict=True,
    )
)
# Drawn as nothing, although Unicode counts them as letters, marks or symbols.
_BLANK = re.compile(
    r"[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2800\u3164\ufe00-\ufe0f\uffa0"
    r"\U000e0100-\U000e01ef]"
)


def is_invisible(character: str) -> bool:
    """Whether a character has no shape, as a zero-width space or a direction override has none."""
    category = unicodedata.category(character)
    return category in ("Cc", "Cf", "Zl", "Zp") or bool(_BLANK.match(character))


def warning_about(character: str) -> str:
    """`invisible`, or `looks like 'a'` for a Cyrillic or full-width `a`. Empty for most."""
    if is_invisible(character):
        return "invisible"
    plain = _LOOK_ALIKES.get(character) or unicodedata.normalize("NFKC", character)
    is_distinct = unicodedata.decomposition(character).startswith(("<su", "<circle"))
    return f"looks like {plain!r}" if plain.isascii() and not is_distinct else ""


def allowed_by(entries: Iterable[str]) -> Callable[[str], bool]:
    """A test of one character against `asciiOnly.allow`. Raises `ValueError` for a bad entry."""
    tests = [_test_for(entry) for entry in entries]
    return cache(lambda character: any(test(character) for test in tests))


def _test_for(entry: str) -> Callable[[str], bool]:
    if entry == "letters":
        return _is_letter
    if bounds := _RANGE.fullmatch(entry):
        first, last = _code_point(bounds[1]), _code_point(bounds[2] or bounds[1])
        if not first <= last <= sys.maxunicode:
            raise ValueError(f"allow: {entry!a} is not a range of characters")
        return lambda character: first <= ord(character) <= last
    if entry and not any(map(str.isascii, entry)):
        return entry.__contains__
    if re.fullmatch(r"[A-Za-z][A-Za-z_ ]*", entry) and (test := _script_test(entry)):
        return test
    raise ValueError(
        f"allow: {entry!a} is none of: non-ASCII characters, a range such as 'U+00C0-U+00FF', "
        "a script such as 'Greek', or 'letters'"
    )


def _code_point(text: str) -> int:
    return int(text[2:], 16) if text.startswith("U+") else ord(text)


def _is_letter(character: str) -> bool:
    """Accents count, since many scripts need them. A bold or full-width `a` does not."""
    is_styled = unicodedata.decomposition(character).startswith(("<font", "<wide"))
    is_letter = unicodedata.category(character).startswith(("L", "Mn", "Mc"))
    return is_letter and not is_styled and not is_invisible(character)


def _script_test(name: str) -> Callable[[str], bool] | None:
    """A script includes the marks that it shares with others, as Han does the ideographic comma."""
    import regex  # Python's own `unicodedata` knows no scripts.

    try:
        script = regex.compile(rf"\p{{Script_Extensions={name}}}")
    except regex.error:
        return None
    return lambda character: bool(script.match(character)) and not is_invisible(character)

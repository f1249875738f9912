"""Rewrites JSON so that it stays valid and keeps its structure, layout and keys apart."""

import json
import re
from collections import Counter
from collections.abc import Callable
from functools import cache

STRING = r'"(?:[^"\\]++|\\.)*+"'

_BLANK = re.compile(r"[ \t\r\n\ufeff]*")
_KEY_OR_VALUE = re.compile(rf"({STRING})(?=([ \t\r\n]*:)?)")
_ESCAPE_OR_TEXT = re.compile(r"\\u....|\\.|([^\\]+)")


def is_json(text: str) -> bool:
    """Whether text is one or more JSON values, as in JSON lines, with a string in them."""
    decoder, at = json.JSONDecoder(parse_int=str), 0
    try:
        while (at := _BLANK.match(text, at).end()) < len(text):  # type: ignore[union-attr]
            if at and not text[at - 1].isspace() and text[at - 1] not in "]}\ufeff":
                return False
            at = decoder.raw_decode(text, at)[1]
    except ValueError:
        return False
    except RecursionError:
        pass  # Too deep for Python, but not for every reader.
    return '"' in text


def rewrite_json(text: str, rewrite: Callable[[str], str]) -> str:
    """Rewrite inside the strings alone. A key stays if it would become another key."""

    def rewrite_piece(match: re.Match[str]) -> str:
        return json.dumps(rewrite(match[1]), ensure_ascii=False)[1:-1] if match[1] else match[0]

    @cache
    def rewritten(string: str) -> str:
        return f'"{_ESCAPE_OR_TEXT.sub(rewrite_piece, string[1:-1])}"'

    keys = {string for string, colon in _KEY_OR_VALUE.findall(text) if colon}
    names = {key: {json.loads(key), json.loads(rewritten(key))} for key in keys}
    uses = Counter(name for both in names.values() for name in both)
    kept = {key for key, both in names.items() if any(uses[name] > 1 for name in both)}
    return _KEY_OR_VALUE.sub(lambda m: m[0] if m[2] and m[1] in kept else rewritten(m[1]), text)

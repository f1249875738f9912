"""Hides secrets in a command's output before the model reads it."""

import os
import re
from collections.abc import Mapping

from plainhook_suite.environment import is_secret

HIDDEN = "[REDACTED]"

_SHORTEST_VALUE = 6
_NAME = (
    r"(?:secret|token|passw(?:or)?d|passphrase|credentials?|(?:api|access|private|secret)[_-]?key)"
)

# Each hides its group `it`. A repeat is bounded or starts at a word's edge, to stay linear.
_SHAPES = (
    r"(?s)(?P<it>-----BEGIN [A-Z ]{0,20}PRIVATE KEY.*?(?:-----END [A-Z ]{0,40}-----|\Z))",
    # A log's tail may begin inside a key.
    r"\A(?P<it>[A-Za-z0-9+/=\r\n]+-----END [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,8}-----)",
    r"(?<![\w-])(?P<it>eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)",
    r"""(?x)(?<![\w-])(?P<it>
        sk-(?=[\w-]{0,60}\d)[\w-]{20,} | [sr]k_(?:live|test)_\w{16,} | gh[pousr]_\w{20,}
      | github_pat_\w{20,} | glpat-[\w-]{20,} | xox[abeprs]-[\w-]{10,} | A[KS]IA[A-Z0-9]{16}
      | AIza[\w-]{35} | (?:npm|hf)_[A-Za-z0-9]{30,} | pypi-[\w-]{50,}
    )""",
    r"""(?i)authorization["']?\s?[:=]\s?["']?(?:basic|bearer|token) (?P<it>[^\s"']+)""",
    r"""(?i)authorization["']?: ["']?(?P<it>(?=[\w.~+/=-]{0,60}\d)[\w.~+/=-]{12,})""",
    r"(?i)\bbearer (?P<it>(?=[a-z._-]{0,60}\d)[\w.~+/=-]{8,})",
    r"://[^\s/:@]{0,200}:(?P<it>[^\s/]{1,200})@",
    # Compilers quote source, so `token = next(tokens)` and `password: str` have to stay.
    rf"""(?i){_NAME}["']? ?[:=] ?(?P<quote>["'])(?P<it>[^\s"']{{4,500}})(?P=quote)""",
    rf"""(?i){_NAME}=(?P<it>[^\s"'=&;,()\[\]]{{4,500}}+)(?![(\[),])""",
    rf"""(?im){_NAME}(?:: | = )(?P<it>(?=\S{{0,60}}\d)[^\s"'()\[\]]{{6,500}})\r?$""",
)


def redact(text: str, environ: Mapping[str, str] = os.environ) -> str:
    """Hide the values of `environ`'s secrets, and whatever has the shape of a key or password.

    Redact before cutting text short: half a secret is no longer recognised.
    """
    values = {value for name, value in environ.items() if is_secret(name, value)}
    for value in sorted(values, key=len, reverse=True):
        if len(value) >= _SHORTEST_VALUE:
            text = text.replace(value, HIDDEN)
    for shape in _SHAPES:
        text = re.sub(shape, _hide, text)
    return text


def _hide(match: re.Match[str]) -> str:
    text = match.string
    return text[match.start() : match.start("it")] + HIDDEN + text[match.end("it") : match.end()]

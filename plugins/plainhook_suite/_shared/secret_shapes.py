"""Tells from text alone what is a secret, and what is an ordinary word."""

import re
from collections.abc import Iterator

Span = tuple[int, int]

PASSWORD_LABEL = r"(?:passw(?:or)?d|passphrase)"
_KEY_LABEL = r"""(?:
    (?:api|access|account|private|secret)[_-]?key
  | (?:api|access|auth|bearer|refresh|session)[_-]?token
  | (?:api|app|client|jwt|webhook)[_-]?secret
)"""
# A lexer has tokens too, and `fetch` has `credentials: "include"`.
_AMBIGUOUS_LABEL = r"(?:secret|token|credentials?)"
LABEL = rf"(?ix:{PASSWORD_LABEL}|{_KEY_LABEL}|{_AMBIGUOUS_LABEL})"
"""A pattern for the end of a name whose value may be a secret."""

# The group `secret` is the secret. A repeat is bounded or starts at a word's edge, to stay linear.
_CERTAIN_SHAPES = (
    r"(?s)(?P<secret>-----BEGIN [A-Z ]{0,20}PRIVATE KEY.*?(?:-----END [A-Z ]{0,40}-----|\Z))",
    # A log's tail may begin inside a key.
    r"\A(?P<secret>[A-Za-z0-9+/=\r\n]+-----END [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,8}-----)",
    r"(?<![\w-])(?P<secret>eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)",
    r"""(?x)(?<![\w-])(?P<secret>
        sk-(?=[\w-]{0,60}\d)(?=[\w-]{0,60}[^\W_]{12})[\w-]{20,} | [sr]k_(?:live|test)_\w{16,}
      | gh[pousr]_\w{20,} | github_pat_\w{20,} | glpat-[\w-]{20,} | xox[abeprs]-[\w-]{10,}
      | A[KS]IA[A-Z0-9]{16} | AIza[\w-]{35} | (?:npm|hf)_[A-Za-z0-9]{30,} | pypi-AgE[\w-]{50,}
    )""",
    r"""(?i)authorization["']?\s?[:=]\s?["']?(?:basic|bearer|token) (?P<secret>[^\s"']+)""",
    r"""(?i)authorization["']?: ["']?(?P<secret>(?=[\w.~+/=-]{0,60}\d)[\w.~+/=-]{12,})""",
    r"(?i)\bbearer (?P<secret>(?=[a-z._-]{0,60}\d)[\w.~+/=-]{8,})",
    r"://[^\s/:@]{0,200}:(?P<secret>[^\s/]{1,500})@",
    # Go's MySQL driver: app:hunter2@tcp(db:3306)/shop
    r":(?P<secret>[^\s/:]{1,200})@(?:tcp|unix)\(",
    rf"""(?i)[?&](?:\w{{0,30}}{LABEL}|pwd|sig|signature)=(?P<secret>[^\s"'&#]{{4,500}})""",
)
# Compilers quote source, so `token = next(tokens)` and `password: str` have to stay.
_LABELLED_SHAPES = (
    rf"""(?P<label>{LABEL})["']? ?[:=] ?(?P<quote>["'])(?P<secret>[^\s"']{{4,500}})(?P=quote)""",
    rf"""(?P<label>{LABEL})=(?P<secret>[^\s"'=&;,()\[\]]{{4,500}}+=*+)(?![(\[),])""",
    rf"""(?m)(?P<label>{LABEL})(?:: | = )(?P<secret>(?=\S{{0,60}}\d)[^\s"'()\[\]]{{6,500}})\r?$""",
)
# What stands where a secret would, in a template, a schema or a validation error.
_STAND_IN = r"""(?ix)
    \$\{\w+\} | (?-i:\$[A-Z_]+) | \{+[\w.]+\}+ | <[\w/|-]+> | \*+ | x+ | \.+ | \[redacted\]
  | (?:self|this|args|config|settings|process\.env)\.[a-z_.]+
  | none | null | undefined | true | false | string | text | required | optional | missing
  | invalid | expired | empty | hidden | redacted
"""
_WORD = r"(?:[A-Z]?[a-z]{1,14}(?:[A-Z][a-z]{2,14}){0,4}|[A-Z]{1,14})\d{0,3}|\d{1,5}[a-z]{0,3}"


def is_ordinary(value: str) -> bool:
    """Whether a value reads as words and small numbers: `NUMBER`, `user_id`, `RS256`, `15m`.

    Generated keys do not, as they run letters and digits together: `a1b2c3`, `xKfQpZ`.
    """
    pieces = re.split(r"[\s_.,/-]+", value)
    is_symbol = not any(map(str.isalnum, value))
    return is_symbol or all(re.fullmatch(_WORD, piece) for piece in pieces if piece)


def find_secrets(text: str) -> Iterator[Span]:
    """The spans of keys, tokens and passwords, such as `ghp_...` or `pw` in `db://me:pw@host`."""
    for shape in _CERTAIN_SHAPES:
        for match in re.finditer(shape, text):
            if not re.fullmatch(_STAND_IN, match["secret"]):
                yield match.span("secret")
    for shape in _LABELLED_SHAPES:
        for match in re.finditer(shape, text):
            if _is_labelled_secret(match):
                yield match.span("secret")


def _is_labelled_secret(match: re.Match[str]) -> bool:
    """`password="tulip"` and `MY_TOKEN=tulip` are secrets, but `token="NUMBER"` is not."""
    label, value = match["label"], match["secret"]
    if re.fullmatch(_STAND_IN, value):
        return False
    is_variable = label.isupper() and match.string[match.end("label")] == "="
    if is_variable or not re.fullmatch(_AMBIGUOUS_LABEL, label, re.IGNORECASE):
        return True
    # Words with a number may be a password, such as `secret: hunter22`.
    return not is_ordinary(value) or bool(re.search(r"[a-z]{3}\d", value))

"""Hides secrets in a command's output, or a page's text, before the model reads it."""

import json
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from urllib.parse import quote, quote_plus, unquote

from plainhook_suite._shared.environment import is_secret
from plainhook_suite._shared.secret_shapes import LABEL, Span, find_secrets

HIDDEN = "[REDACTED]"

_MIN_LENGTH = 4
_MIN_WORD_LENGTH = 6
_MAX_WORD_LENGTH = 14
# Passwords of development set-ups. They are also the names of users, programs and tests.
_DEFAULT_PASSWORD = r"""(?ix)
    admin(?:istrator)? | airflow | changeme | database | default | demo | develop(?:ment|er)?
  | django | docker | dummy | elastic | example | grafana | guest | keycloak | laravel
  | local(?:host)? | login | mariadb | minio(?:admin)? | mongo(?:db)? | mysql | neo4j | oracle
  | pass(?:word)? | placeholder | postgres(?:ql)? | public | rabbit(?:mq)? | redis | root | sample
  | secret | service | system | test(?:ing)? | token | ubuntu | user(?:name)? | vagrant | welcome
  | wordpress
"""


def redact(text: str, environ: Mapping[str, str] = os.environ) -> str:
    """Hide the values of `environ`'s secrets, and whatever has the shape of a key or password.

    Redact before cutting text short: half a secret is no longer recognised.
    """
    secrets: set[str] = set()
    public_words: set[str] = set()
    for name, value in environ.items():
        public_words.update(name.lower().split("_"))
        if is_secret(name, value):
            secrets.update(_secret_parts(value))
        else:
            public_words.add(value.lower())
    return _hide(text, [*find_secrets(text), *_find_values(text, secrets, public_words)])


def hide_values(text: str, secrets: Iterable[str]) -> str:
    """Hide known secrets, such as a password that was typed, also if escaped for JSON or a URL.

    A secret that is an everyday word, such as `admin`, is hidden only where the text calls it
    one, as in `password=admin`. Hiding it in "Welcome, admin" would give it away.
    """
    return _hide(text, _find_values(text, secrets, set()))


def _secret_parts(value: str) -> list[str]:
    """A value, and the password in it if it is a URL, which a program may print on its own."""
    parts = [value[start:end] for start, end in find_secrets(value)]
    is_url_with_password = bool(parts) and "://" in value
    return [*parts, *map(unquote, parts), *([] if is_url_with_password else [value.strip()])]


def _find_values(text: str, secrets: Iterable[str], public_words: set[str]) -> Iterator[Span]:
    for secret in filter(None, secrets):
        escaped = (json.dumps(secret, ensure_ascii=only)[1:-1] for only in (True, False))
        encoded = (encode(secret, safe="", errors="replace") for encode in (quote, quote_plus))
        for form in {secret, *escaped, *encoded}:
            if form in text:
                pattern = _pattern(secret, public_words).replace("VALUE", re.escape(form))
                yield from (match.span("secret") for match in re.finditer(pattern, text))


def _pattern(secret: str, public_words: set[str]) -> str:
    """A regex for the places where a secret, written as VALUE, is not there by coincidence."""
    is_word = bool(re.fullmatch(r"[a-z]+|[A-Z][a-z]+|[A-Z]+", secret))
    is_everyday = (
        len(secret) < (_MIN_WORD_LENGTH if is_word else _MIN_LENGTH)
        or (is_word and secret.lower() in public_words)
        or re.fullmatch(_DEFAULT_PASSWORD, secret)
    )
    if is_everyday:
        labelled = rf"""(?:{LABEL}|(?i:pass|pwd|_key))["']?(?: ?[:=] ?| is | was )["']?"""
        option = rf"--{LABEL} "
        in_url = r"://[^\s/:@]{0,200}:(?=VALUE@)"
        return rf"(?:{labelled}|{option}|{in_url})(?P<secret>VALUE)(?!\w)"
    if (is_word and len(secret) <= _MAX_WORD_LENGTH) or secret.isdecimal():
        # `tulips` is hidden on its own and in `-ptulips`, but not in `test_tulips_grow`.
        return r"(?:(?<!\w)|(?<= -p))(?P<secret>VALUE)(?!\w)"
    return "(?P<secret>VALUE)"


def _hide(text: str, spans: Iterable[Span]) -> str:
    pieces: list[str] = []
    position = 0
    for start, end in sorted(spans):
        if start >= position:
            pieces += text[position:start], HIDDEN
        position = max(position, end)
    return "".join(pieces) + text[position:]

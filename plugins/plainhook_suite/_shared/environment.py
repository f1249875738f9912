"""The environment for commands that run unattended: no secrets, and nothing that prompts."""

import os
import re
from collections.abc import Collection, Mapping

from plainhook_suite._shared.secret_shapes import find_secrets, is_ordinary

UNATTENDED = {
    "AWS_PAGER": "",
    "BAT_PAGER": "cat",
    "CI": "true",
    "DEBIAN_FRONTEND": "noninteractive",
    "GH_PAGER": "cat",
    "GIT_EDITOR": "true",
    "GIT_PAGER": "cat",
    "LESS": "-dEF",
    "MANPAGER": "cat",
    "PAGER": "cat",
    "MORE": "-e",
    "PSQL_PAGER": "cat",
    "PYTHONUNBUFFERED": "1",
    "SYSTEMD_PAGER": "cat",
    "TERM": "dumb",
}
PLACEHOLDER = "withheld-by-plainhook.invalid"
"""Stands in for a secret that must not simply be unset. No host can have this name (RFC 2606)."""

# Names are matched by whole words, so AUTHOR, KEYBOARD, BYPASS and TOKENIZERS are no secrets.
_PASSWORD_WORD = r"""(?:
    [A-Z0-9]*(?:PASSWORD|PASSWD|PASSPHRASE)S? | (?:DB|SSH|STORE|KEY)?PASS | PASSCODE | PW
  | (?<=_)PWD | MNEMONIC
)"""
_KEY_WORD = r"""(?:
    [A-Z0-9]*(?:SECRET|TOKEN|CREDENTIAL)S? | CREDS | PAT | JWT | BEARER | (?:BASIC|O)?AUTH
  | AUTHORIZATION | (?:BW|OP)_SESSION | ACCESS_KEY_ID | SECRET_KEY_BASE
  | (?:API|ACCESS|APP|AUTH|DEPLOY|ENCRYPTION|LICENSE|MASTER|PRIV|PRIVATE|SECRET|SIGNING|SSH)_?KEYS?
)"""
# Each of these is as often a setting: SORT_KEY=name, SESSION_COOKIE=sid.
_DOUBTFUL_WORD = r"(?:KEYS?|[A-Z0-9]*(?:COOKIE|WEBHOOK)S?|PRIVATE|SIGNING|SALT)"
# After one of the words above, these name a fact about the secret: TOKEN_TTL, PASSWORD_FILE.
_SETTING_WORD = r"""(?:
    AGE | ALG(?:O|ORITHM)? | ARN | ATTEMPTS | AUDIENCE | BACKENDS? | CMD | COMMAND | COST | COUNT
  | DAYS | DIR | DOMAIN | EMAIL | ENABLED | ENCRYPTION | ENDPOINT | ENV | EXPIR[A-Z]+ | FIELD | FILE
  | FORMAT | HASHERS? | HEADER | HELPER | HOST | HOURS | ID | ISSUER | LEN(?:GTH)? | LIFETIME
  | LIMIT | LOCATION | MAX | METHOD | MIN | MINUTES | MODE | NAME | PATH | PATTERN | POLICY | PORT
  | PREFIX | PROMPT | PROVIDERS? | REGEX | REGION | REQUIRED | RESET | ROUNDS | SCHEMES? | SCOPES?
  | SECONDS | SIZE | SOCK(?:ET)? | STORE | STRATEGY | TIMEOUT | TTL | TYPE | USER(?:NAME)?
  | VALIDATORS? | VERSION
)"""
_STAGE_WORD = r"(?:\d+|PROD(?:UCTION)?|STAGING|DEV|TEST|LIVE|CI|OLD|NEW|VALUE|B(?:ASE)?64|JSON)"
_PUBLIC_NAME = re.compile(
    r"""GIT_CONFIG_KEY_\d+ | \w*(?:PUBLIC|PUBLISHABLE|SITE|CACHE|IDEMPOTENCY)_KEY | GPG_KEYS?
      | \w*(?:BOS|EOS|PAD|UNK|SEP|CLS|MASK|STOP)_TOKENS?""",
    re.VERBOSE,
)
_SWITCH = r"(?i)|[01]|true|false|yes|no|on|off|none|null|(?:en|dis)abled|required|optional|auto"
_AUTH_METHOD = r"(?i)basic|bearer|digest|jwt|ldap|oauth2?|oidc|saml|sso|token|password|trust|iam"
_URL = re.compile(r"(?P<scheme>[A-Za-z][\w+.:-]*://)(?:(?P<user>[^\s/@]*)@)?(?P<rest>\S*)")
# As libpq and ODBC write it, where even a short password counts: `host=db password=pw`.
_CONNECTION_PASSWORD = re.compile(r"(?i)[;\s?&](?:password|pwd) ?= ?[^;\s&]")
# Without these, a service's tools use the login stored on disk, which may be another account's.
_SELECTS_AN_ACCOUNT = re.compile(
    r"""(?:AWS|AZURE|ARM|GOOGLE|CLOUDSDK|CLOUDFLARE|DIGITALOCEAN|FLY|HEROKU|NETLIFY|PULUMI|STRIPE
        |VAULT|VERCEL)_\w+ | GH_TOKEN""",
    re.VERBOSE,
)
_MIN_URL_TOKEN_LENGTH = 20


def sanitised(
    allowlist: Collection[str] = (), environ: Mapping[str, str] = os.environ
) -> dict[str, str]:
    """`environ` with `UNATTENDED`, and without the secrets that `allowlist` does not name.

    A secret is unset, unless a command would then fall back to another server or account.
    Such a variable gets a value that cannot work.
    """
    result = dict(environ)
    for name in withheld_names(allowlist, environ):
        if placeholder := _placeholder(name, result.pop(name)):
            result[name] = placeholder
    return result | UNATTENDED


def withheld_names(
    allowlist: Collection[str] = (), environ: Mapping[str, str] = os.environ
) -> list[str]:
    """The variables whose values `sanitised` keeps from a command, in order."""
    secrets = (name for name, value in environ.items() if is_secret(name, value))
    return sorted(name for name in secrets if name not in allowlist)


def is_secret(name: str, value: str) -> bool:
    """Whether a variable holds a secret, as `API_KEY` does and `TOKEN_TTL` does not."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|\W", "_", name).upper()
    if any(find_secrets(value)) or _CONNECTION_PASSWORD.search(value):
        return True
    if url := _URL.fullmatch(value):
        return _url_has_token(words, url)
    if _PUBLIC_NAME.fullmatch(words) or _is_setting(words, value):
        return False
    if _has_word(words, rf"(?:{_PASSWORD_WORD}|{_KEY_WORD})\d*(?:_{_STAGE_WORD})*$"):
        return True
    secret_word = rf"(?:{_PASSWORD_WORD}|{_KEY_WORD}|{_DOUBTFUL_WORD})"
    if _has_word(words, rf"{secret_word}(?:_\w+)?_{_SETTING_WORD}$"):
        # AUTH_HEADER may be the header's name, or its value.
        return words.endswith("HEADER") and not is_ordinary(value)
    # People choose passwords, so DB_PASSWORD_REPLICA may be any word. Keys are generated.
    if _has_word(words, _PASSWORD_WORD):
        return True
    return _has_word(words, secret_word) and not is_ordinary(value)


def _has_word(words: str, pattern: str) -> bool:
    return bool(re.search(rf"(?:^|_){pattern}\d*(?:_|$)", words, re.VERBOSE))


def _is_setting(words: str, value: str) -> bool:
    """Whether a value is no secret under any name: USE_AUTH=false, MAX_TOKENS=4096, a path."""
    if re.fullmatch(_SWITCH, value):
        return True
    if value.isdecimal():
        return _has_word(words, "(?:MAX|MIN|NUM|TOKENS)")
    if words.endswith("AUTH") and re.fullmatch(_AUTH_METHOD, value):
        return True
    # A key in Base64 may start with a slash too, but has no dot and is not made of words.
    if re.fullmatch(r"(?:~|\.{0,2})/[\w./ @-]+|[A-Za-z]:\\[\w.\\ -]+", value):
        return "." in value or "\\" in value or is_ordinary(value)
    return bool(re.fullmatch(r"[\w./-]+\.(?:json|pem|key|p12|crt)", value))


def _url_has_token(words: str, url: re.Match[str]) -> bool:
    """Whether a URL has a token as its user or in a webhook's path: `https://TOKEN@host`."""
    if "SENTRY" in words:  # Its key only lets events in, and is shipped to browsers.
        return False
    pieces = [url["user"] or ""]
    if re.search("HOOK|SECRET|PRIVATE", words) or re.search(r"\bhooks\.|/webhooks?/", url["rest"]):
        pieces += re.split(r"[/?&=]", url["rest"])[1:]
    return any(len(each) >= _MIN_URL_TOKEN_LENGTH and not is_ordinary(each) for each in pieces)


def _placeholder(name: str, value: str) -> str:
    """The value for a withheld variable, or "" if the variable can safely be unset."""
    if url := _URL.match(value):  # The scheme stays, as programs choose a driver by it.
        return url["scheme"] + PLACEHOLDER
    spans = list(find_secrets(value))
    is_only_a_key = (0, len(value.rstrip())) in spans
    holds_settings_too = (spans and not is_only_a_key) or _CONNECTION_PASSWORD.search(value)
    # Git will not start with one of its numbered settings missing.
    if holds_settings_too or _SELECTS_AN_ACCOUNT.fullmatch(name) or name.startswith("GIT_CONFIG_"):
        return PLACEHOLDER
    return ""

"""The environment for commands that run unattended: no secrets, and nothing that prompts."""

import os
import re
from collections.abc import Collection, Mapping

UNATTENDED = {
    "CI": "true",
    "DEBIAN_FRONTEND": "noninteractive",
    "GIT_EDITOR": "true",
    "GIT_PAGER": "cat",
    "PAGER": "cat",
    "TERM": "dumb",
}

# Matched against whole words of a name, so AUTHOR, KEYBOARD, BYPASS and TOKENIZERS are no secrets.
_SECRET_WORD = re.compile(
    r"""(?:^|_)(?:
        [A-Z0-9]*(?:SECRET|TOKEN|PASSWORD|PASSWD|PASSPHRASE|CREDENTIAL|WEBHOOK|COOKIE)S?
      | (?:API|ACCESS|APP|AUTH|DEPLOY|ENCRYPTION|LICENSE|MASTER|PRIV|PRIVATE|SECRET|SIGNING|SSH)?
        KEYS?
      | (?:DB|SSH|STORE|KEY)?PASS | (?:BASIC|O)?AUTH | AUTHORIZATION | BEARER | CERT | CERTIFICATE
      | CREDS | DSN | JWT | MNEMONIC | PASSCODE | PAT | PRIVATE | PW | (?<=_)PWD | SIGNING
      | DATABASE_UR[LI] | CONNECTION_?STRING | (?:BW|OP)_SESSION
    )\d*(?:_|$)""",
    re.VERBOSE,
)
# Sockets, public certificates and settings, which tools need and which give nothing away.
_HARMLESS = re.compile(
    r"""SSH_AUTH_SOCK | SSL_CERT_(?:FILE|DIR) | \w+_SSL_CERT_FILE | PIP_CERT | DOCKER_CERT_PATH
      | \w*CA_CERT(?:IFICATE)?(?:_FILE|_PATH)? | GIT_CONFIG_KEY_\d+ | \w*PUBLIC_KEY
      | \w*MAX_\w*TOKENS""",
    re.VERBOSE,
)
_SWITCH = re.compile(r"|[01]|true|false|yes|no|on|off", re.IGNORECASE)
_SECRET_VALUE = re.compile(r"://[^\s/:@]*:[^\s/@]+@|PRIVATE KEY-----|^authorization:", re.I)
_GIT_SETTING = re.compile(r"GIT_CONFIG_(?:COUNT|KEY_\d+|VALUE_\d+)")


def is_secret(name: str, value: str) -> bool:
    """Whether a variable holds a secret, by its name or by a password or key in its value."""
    if _SECRET_VALUE.search(value):
        return True
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|\W", "_", name).upper()
    named = _SECRET_WORD.search(words) and not _HARMLESS.fullmatch(words)
    return bool(named) and not _SWITCH.fullmatch(value)


def sanitised(
    allowlist: Collection[str] = (), environ: Mapping[str, str] = os.environ
) -> dict[str, str]:
    """`environ` without its secrets, but for those named in `allowlist`, and with `UNATTENDED`."""
    dropped = {n for n, value in environ.items() if n not in allowlist and is_secret(n, value)}
    if any(map(_GIT_SETTING.fullmatch, dropped)):  # Git will not start with a part of these.
        dropped.update(filter(_GIT_SETTING.fullmatch, environ))
    return {name: value for name, value in environ.items() if name not in dropped} | UNATTENDED

import subprocess

import pytest

from plainhook_suite.environment import sanitised
from plainhook_suite.redaction import HIDDEN, redact

SECRET_NAMES = """
OPENAI_API_KEY AWS_SECRET_ACCESS_KEY AWS_ACCESS_KEY_ID GITHUB_TOKEN GH_PAT MYSQL_PWD PGPASSWORD
SENTRY_DSN DATABASE_URL SLACK_WEBHOOK_URL NPM_CONFIG__AUTH npm_config_authToken apiKey APIKEY
SSHPASS DB_PASS GOOGLE_APPLICATION_CREDENTIALS SESSION_COOKIE TLS_CERT GPG_PASSPHRASE API_KEY2
AZURE_STORAGE_CONNECTION_STRING BW_SESSION CLIENTSECRET my-secret OPENCODE_PASSWORD
"""
HARMLESS_NAMES = """
PATH PWD OLDPWD GIT_AUTHOR_NAME XAUTHORITY GOPRIVATE PIP_CERT SSH_AUTH_SOCK SSL_CERT_FILE
SSL_CERT_DIR NODE_EXTRA_CA_CERTS GIT_SSH_COMMAND GIT_ASKPASS TOKENIZERS_PARALLELISM KEYTIMEOUT
MONKEY COMPASS_HOME PYTHON_KEYRING_BACKEND MAX_OUTPUT_TOKENS DBUS_SESSION_BUS_ADDRESS
"""


@pytest.mark.parametrize("name", SECRET_NAMES.split())
def test_a_secret_is_dropped_unless_allowed(name):
    assert name not in sanitised(environ={name: "some value"})
    assert sanitised([name], {name: "some value"})[name] == "some value"


@pytest.mark.parametrize("name", HARMLESS_NAMES.split())
def test_a_name_that_only_looks_secret_is_kept(name):
    assert sanitised(environ={name: "some value"})[name] == "some value"


def test_the_value_counts_too():
    environ = {"REDIS_URL": "redis://:pw@db", "CACHE_URL": "redis://db:6379", "USE_AUTH": "false"}
    assert environ.keys() - sanitised(environ=environ).keys() == {"REDIS_URL"}


@pytest.mark.parametrize(
    ("value", "shown"), [("plain", "plain\n"), ("Authorization: Basic abc", "none\n")]
)
def test_git_still_starts_with_settings_in_the_environment(monkeypatch, value, shown):
    for name, setting in {"COUNT": "1", "KEY_0": "some.header", "VALUE_0": value}.items():
        monkeypatch.setenv(f"GIT_CONFIG_{name}", setting)
    command = ["git", "config", "--default", "none", "some.header"]
    assert subprocess.check_output(command, env=sanitised(), text=True) == shown


def test_nothing_pages_or_prompts():
    assert sanitised(environ={"PAGER": "less"}).items() >= {"PAGER": "cat", "CI": "true"}.items()


KEY = "PRIVATE KEY-----"


@pytest.mark.parametrize(
    ("around", "secret"),
    [
        ("got {} back", "from-the-environment"),
        ("a\n{}\nb", f"-----BEGIN RSA {KEY}\nMIIE\nabcd\n-----END RSA {KEY}"),
        ("a\n{}", f"-----BEGIN {KEY}\nMIIE"),
        ("{}\nb", f"abcd\nef==\n-----END {KEY}"),
        ("jwt {}", "eyJhbGciOiJI.eyJzdWIiOiIx.c2ln"),
        ("using {}.", "ghp_" + "a1" * 18),
        ("using {}.", "sk-proj-" + "a1" * 18),
        ("id {}", "AKIA" + "A1" * 8),
        ("> Authorization: Basic {}", "dXNlcjpwdw=="),
        ("-H 'x: Bearer {}'", "abc123def456"),
        ("postgres://app:{}@db/x", "p@ss"),
        ("DB_PASSWORD={} make", "hunter"),
        ("GET /?token={}&page=2", "abcdef"),
        ('"api_key": "{}",', "abcdef"),
        ("password: {}\r\nnext", "hunter22"),
    ],
)
def test_a_secret_in_output_is_hidden(around, secret):
    environ = {"MY_TOKEN": "from-the-environment"}
    assert redact(around.format(secret), environ) == around.format(HIDDEN)


@pytest.mark.parametrize(
    "text",
    [
        "token = next(tokens)",
        "def login(password: str, token=None):",
        "call(token=make_token())",
        "SyntaxError: Unexpected token: identifier",
        "assert token == expected",
        "http://localhost:3000/@scope/name",
        "the task-runner-with-a-long-name-2 failed, true",
        "Bearer authentication failed",
    ],
)
def test_code_and_messages_stay_readable(text):
    assert redact(text, {"USE_AUTH": "true", "PIN_KEY": "2"}) == text

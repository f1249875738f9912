import subprocess

import pytest

from plainhook_suite._shared.environment import PLACEHOLDER, sanitised, withheld_names
from plainhook_suite._shared.redaction import HIDDEN, hide_values, redact

GENERATED = "q7Zk2mXw9RbT4vLc8NyH3sJd"
# Whatever the value is, even a word.
SECRET_NAMES = """
OPENAI_API_KEY GITHUB_TOKEN GH_PAT MYSQL_PWD PGPASSWORD NPM_CONFIG__AUTH npm_config_authToken
apiKey APIKEY SSHPASS DB_PASS GPG_PASSPHRASE API_KEY2 BW_SESSION CLIENTSECRET my-secret
OPENCODE_PASSWORD DB_PASSWORD_REPLICA API_TOKEN_PROD SECRET_KEY_BASE REDIS_AUTH
"""
SECRETS = f"""
MAILGUN_KEY={GENERATED} SESSION_COOKIE=sid={GENERATED} TOKEN_FOR_DEPLOYS={GENERATED}
AUTH_HEADER={GENERATED} ANY_NAME=ghp_{GENERATED} DB_PASSWORD=123456 API_SECRET=/{GENERATED}
"""
HARMLESS_NAMES = """
PATH PWD OLDPWD GIT_AUTHOR_NAME XAUTHORITY GOPRIVATE PIP_CERT SSH_AUTH_SOCK SSL_CERT_FILE
SSL_CERT_DIR NODE_EXTRA_CA_CERTS GIT_SSH_COMMAND GIT_ASKPASS TOKENIZERS_PARALLELISM KEYTIMEOUT
MONKEY COMPASS_HOME PYTHON_KEYRING_BACKEND DBUS_SESSION_BUS_ADDRESS OAUTH_CLIENT_ID KMS_KEY_ID
DB_PASSWORD_FILE SSH_PUBLIC_KEY
"""
SETTINGS = """
DATABASE_URL=sqlite:///scratch.db DATABASE_URL=postgres://app@localhost/test DATABASE_URL=dev.db
AUTH_MODE=mock TOKEN_TTL=3600 ACCESS_TOKEN_EXPIRE_MINUTES=30 PASSWORD_MIN_LENGTH=12 USE_AUTH=false
PASSWORD_HASHER=argon2 JWT_ALGORITHM=RS256 MAX_OUTPUT_TOKENS=4096 SECRET_BACKEND=vault
AUTH_FLAVOUR=two-factor TOKEN_GRACE=15m SORT_KEY=created_at SESSION_COOKIE_SAMESITE=Lax
API_AUTH=oauth2 TOKEN_URL=https://example.com/oauth/token WEBHOOK_URL=http://localhost:3000/hook
GOOGLE_APPLICATION_CREDENTIALS=/home/me/test-account.json SSH_KEY=~/.ssh/id_ed25519
TLS_CERT=cert.pem CACHE_URL=redis://db:6379 DB_CONNECTION_STRING=Server=db;Database=test
SENTRY_DSN=https://0123456789abcdef0123456789abcdef@example.com/1 PAD_TOKEN=<pad>
PRIVATE_SUBNET=10.0.0.0/24 CREDENTIALS_DIRECTORY=/run/credentials/app.service
"""


def variables(table):
    return [tuple(each.split("=", 1)) for each in table.split()]


@pytest.mark.parametrize(
    ("name", "value"), [*((name, "tulips") for name in SECRET_NAMES.split()), *variables(SECRETS)]
)
def test_a_secret_is_unset_unless_allowed(name, value):
    assert name not in sanitised(environ={name: value})
    assert withheld_names(environ={name: value}) == [name]
    assert sanitised([name], {name: value})[name] == value
    assert withheld_names([name], {name: value}) == []


@pytest.mark.parametrize(
    ("name", "value"),
    [*((name, GENERATED) for name in HARMLESS_NAMES.split()), *variables(SETTINGS)],
)
def test_a_setting_an_address_or_a_path_is_kept_and_not_hidden(name, value):
    assert sanitised(environ={name: value})[name] == value
    assert redact(f"using {value}", {name: value}) == f"using {value}"


@pytest.mark.parametrize(
    ("name", "value", "scheme"),
    [
        ("DATABASE_URL", "postgresql+psycopg://app:pw@db/scratch", "postgresql+psycopg://"),
        ("DB", "jdbc:mysql://db/scratch?user=app&password=pw", "jdbc:mysql://"),
        ("REDIS_URL", "redis://:pw@db", "redis://"),
        ("HTTPS_PROXY", "http://me:pw@proxy:3128", "http://"),
        ("REMOTE", f"https://{GENERATED}@example.com/a.git", "https://"),
        ("SLACK_WEBHOOK_URL", f"https://example.com/services/T0/B0/{GENERATED}", "https://"),
        ("DSN", "host=db dbname=scratch password=pw", ""),
        ("DSN", "app:pw@tcp(db:3306)/scratch", ""),
        ("ConnectionStrings__Main", "Server=db;Uid=app;Pwd=pw", ""),
        ("STORAGE", f"AccountName=scratch;AccountKey={GENERATED}==", ""),
        ("AWS_ACCESS_KEY_ID", "AKIA" + "A1" * 8, ""),
        ("AWS_SECRET_ACCESS_KEY", GENERATED, ""),
    ],
)
def test_a_secret_that_has_a_fallback_gets_a_value_that_cannot_work(name, value, scheme):
    assert sanitised(environ={name: value})[name] == scheme + PLACEHOLDER


@pytest.mark.parametrize(
    ("key", "value"),
    [("http.extraHeader", "Authorization: Basic abc"), ("url.https://a:abc@b/.insteadOf", "b:")],
)
def test_git_keeps_its_other_settings_from_the_environment(monkeypatch, key, value):
    settings = {"COUNT": "2", "KEY_0": key, "VALUE_0": value, "KEY_1": "a.b", "VALUE_1": "kept"}
    for name, setting in settings.items():
        monkeypatch.setenv(f"GIT_CONFIG_{name}", setting)
    listed = subprocess.check_output(["git", "config", "--list"], env=sanitised(), text=True)
    assert "a.b=kept" in listed
    assert "abc" not in listed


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
        ("{{'token': '{}'}}", GENERATED),
        ("{{'password': '{}'}}", "tulips"),
        ("secret: {}", "hunter22"),
        ("NPM_TOKEN={}", "tulips"),
        ("token={}", "dGhpcyBpcyBhIHRva2Vu=="),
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
        "assert {'token': 'NUMBER'} == {'token': 'STRING'}",
        "Lexeme(token='left_paren') next_token=IDENT eos_token='</s>'",
        'fetch(url, {credentials: "same-origin"})',
        "errors == {'password': 'required'}",
        "DB_PASSWORD=${DB_PASSWORD} postgres://app:${PASSWORD}@db Authorization: Bearer $TOKEN",
        "pip install sk-learn-extras-for-python-3",
    ],
)
def test_code_and_messages_stay_readable(text):
    assert redact(text, {"USE_AUTH": "true", "PIN_KEY": "2"}) == text


@pytest.mark.parametrize(
    ("environ", "word"),
    [
        ({"POSTGRES_PASSWORD": "postgres"}, "postgres"),
        ({"DATABASE_URL": "mysql://root:password@db"}, "password"),
        ({"DB_PASSWORD": "bookshop", "DB_NAME": "bookshop"}, "bookshop"),
        ({"GRAYLOG_PASSWORD": "graylog"}, "graylog"),
        ({"APP_SECRET": "dev"}, "dev"),
    ],
)
def test_a_password_that_is_an_everyday_word_is_hidden_only_as_a_password(environ, word):
    ordinary = f"FAILED tests/{word}/test_db.py::test_{word}_login - no {word} here"
    assert redact(ordinary, environ) == ordinary
    for around in ("password: {}", "the password is {}.", "--password {}", "db://app:{}@host"):
        assert redact(around.format(word), environ) == around.format(HIDDEN)


def test_any_other_word_is_hidden_unless_it_is_part_of_a_name():
    text = "tulips, mysql -ptulips, test_tulips_grow"
    hidden = f"{HIDDEN}, mysql -p{HIDDEN}, test_tulips_grow"
    assert redact(text, {"DB_PASSWORD": "tulips"}) == hidden


def test_the_password_of_a_url_is_hidden_on_its_own_too():
    url = "postgres://app:s3cr%2Ft@db/shop"
    hidden = f"postgres://app:{HIDDEN}@db/shop refused {HIDDEN}"
    assert redact(f"{url} refused s3cr/t", {"DATABASE_URL": url}) == hidden


def test_a_typed_secret_is_hidden_in_every_spelling():
    text = r'a "b"&1 x_a \"b\"&1_x a%20%22b%22%261 a+%22b%22%261'
    assert hide_values(text, ['a "b"&1', ""]) == f"{HIDDEN} x_{HIDDEN}_x {HIDDEN} {HIDDEN}"


def test_a_typed_everyday_word_leaves_the_page_readable():
    page = 'Welcome, admin. /admin/users?password={} textbox "Password": {}'
    assert hide_values(page.format("admin", "admin"), ["admin"]) == page.format(HIDDEN, HIDDEN)

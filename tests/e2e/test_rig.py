"""The rig itself: a fault here would make every other end-to-end test meaningless."""

import json
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler

import pytest

from support.rig import Model, Network, Sandbox, npm_program, require, wait_for

# Counts its installs, and is slow enough for two of them to overlap.
FAKE_NPM = """#!/bin/sh
[ "$1" = install ] || exit 0
echo install >> "$0.calls"
while [ "$1" != --prefix ]; do shift; done
mkdir -p "$2/node_modules/.bin" && sleep 0.3
[ -e "$0.broken" ] && echo "no registry" >&2 && exit 1
touch "$2/node_modules/.bin/toy"
"""

FETCH = "import sys, urllib.request as r; print(r.urlopen(sys.argv[1]).read().decode())"


class Hello(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.end_headers()
        self.wfile.write(b"hello")


@pytest.fixture
def sandbox(network, tmp_path):
    with Sandbox(tmp_path, network) as sandbox:
        yield sandbox


@pytest.fixture
def npm(tmp_path, monkeypatch):
    script = tmp_path / "npm"
    script.write_text(FAKE_NPM)
    script.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=":")
    monkeypatch.setenv("PLAINHOOK_TEST_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("CI", "true")
    return script


def test_a_served_session_keeps_its_turns(shared_opencode):
    turns = [{"text": "first"}, lambda body: {"text": body["messages"][-1]["content"].upper()}]
    rig = shared_opencode(turns)
    session = rig.say("one")
    rig.say("two", session)
    replies = [message for message in rig.stored(session) if message["type"] == "assistant"]
    assert [reply["content"][0]["text"] for reply in replies] == ["first", "TWO"]

    rig.turns.append({"status": 400, "error": "out of cheese"})
    done = rig.run()
    assert done.returncode == 1
    assert "out of cheese" in done.stderr
    with pytest.raises(RuntimeError, match="404"):
        rig.stored("ses_unknown")


def test_an_error_in_the_script_reaches_the_test(network):
    model = Model(network, [lambda body: body["absent"]])
    body = json.dumps({"messages": [{"role": "user", "content": "go"}]})
    assert network.request(model.port, "POST", "/v1/chat/completions", body)[0] == 400
    with pytest.raises(KeyError, match="absent"):
        model.check()


def test_a_server_answers_both_the_test_and_programs(network, sandbox):
    server = network.serve(Hello)
    assert network.request(server.server_port, "GET", "/") == (200, b"hello")
    assert sandbox.run([sys.executable, "-c", FETCH, server.url]).stdout == "hello\n"


def test_programs_have_only_a_loopback_of_their_own(network, sandbox):
    if not network.isolated:
        pytest.skip("this system has no network namespaces")
    interfaces = "import socket; print(*dict(socket.if_nameindex()).values())"
    assert "lo" in sandbox.run([sys.executable, "-c", interfaces]).stdout.split()
    assert sandbox.run(["tail", "-n+2", "/proc/net/route"]).stdout == ""
    with socket.create_server(("127.0.0.1", 0)) as outside:
        socket.create_connection(outside.getsockname()).close()
        with pytest.raises(ConnectionRefusedError):
            network.connect(outside.getsockname()[1])


def test_without_namespaces_plain_loopback_is_used(tmp_path, monkeypatch):
    for name in ("unshare", "nsenter"):
        (tmp_path / name).symlink_to(require("false"))
    monkeypatch.setenv("PATH", str(tmp_path))
    with Network() as network:
        assert not network.isolated
        assert network.command(["x"]) == ["x"]
        assert network.request(network.serve(Hello).server_port, "GET", "/") == (200, b"hello")


def test_programs_inherit_neither_home_nor_keys(network, tmp_path, monkeypatch):
    monkeypatch.setenv("PROVIDER_KEY", "secret")
    with Sandbox(tmp_path, network) as sandbox:
        done = sandbox.run(["sh", "-c", 'echo "$HOME:$PROVIDER_KEY"'])
    assert done.stdout == f"{tmp_path.resolve() / 'home'}:\n"


def test_closing_ends_the_programs_still_running(sandbox):
    other = sandbox.spawn(["sleep", "600"])
    with pytest.raises(subprocess.TimeoutExpired):
        sandbox.run(["sleep", "600"], timeout=0.1)
    sandbox.close()
    assert other.returncode < 0


@pytest.mark.parametrize(
    ("ci", "outcome"), [("", pytest.skip.Exception), ("true", pytest.fail.Exception)]
)
def test_a_missing_program_skips_except_in_ci(monkeypatch, ci, outcome):
    monkeypatch.setenv("CI", ci)
    with pytest.raises((pytest.skip.Exception, pytest.fail.Exception), match="no-such") as raised:
        require("no-such-program")
    assert raised.type is outcome


def test_tests_that_start_together_share_one_install(npm):
    with ThreadPoolExecutor() as pool:
        [program] = set(pool.map(lambda _: npm_program("@a/toy", "1.0", "toy"), range(3)))
    assert program.is_file()
    assert npm.with_suffix(".calls").read_text() == "install\n"


def test_a_failed_install_is_not_cached(npm):
    npm.with_suffix(".broken").touch()
    with pytest.raises(pytest.fail.Exception, match="no registry"):
        npm_program("toy", "1.0", "toy")
    npm.with_suffix(".broken").unlink()
    assert npm_program("toy", "1.0", "toy").is_file()


def test_wait_for_gives_the_first_true_value_or_times_out():
    assert wait_for(iter([None, [], "ready"]).__next__) == "ready"
    with pytest.raises(TimeoutError):
        wait_for(list, timeout=0.1)

import gc
import os
import tempfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from plainhook import Host

pytest.register_assert_rewrite("support")

from support import Agent  # noqa: E402
from support.rig import shared  # noqa: E402

pytest_plugins = ["support.conformance"]

AGENT_HOST_FIXTURES = {"opencode", "shared_opencode"}
COSTLY_FIXTURES = {"shared_tools", "wheel"}
"""A browser and a build. The tests of a file that share one stay in one process."""

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Mark the tests that start a real agent host, and start those first, since they are long."""
    for item in items:
        if AGENT_HOST_FIXTURES.intersection(item.fixturenames):
            item.add_marker(pytest.mark.agent_host)
        for fixture in COSTLY_FIXTURES.intersection(item.fixturenames):
            item.add_marker(pytest.mark.xdist_group(f"{item.path.stem}-{fixture}"))
    items.sort(key=lambda item: not item.get_closest_marker("agent_host"))


def pytest_collection_finish():
    """Keep the frameworks' million objects out of every later garbage collection."""
    gc.freeze()


@pytest.fixture(autouse=True, scope="session")
def shared_servers():
    with shared.running:
        yield


@pytest.fixture(scope="session")
def homes(tmp_path_factory):
    return tmp_path_factory.mktemp("homes")


@pytest.fixture(autouse=True)
def home(homes, monkeypatch):
    """Config and state of the test's own, so that the developer's are neither read nor changed."""
    # `mktemp` would list all earlier folders to number this one, thousands of times in a run.
    home = Path(tempfile.mkdtemp(prefix="home", dir=homes))
    for kind in ("config", "state", "data"):
        monkeypatch.setenv(f"XDG_{kind.upper()}_HOME", os.fspath(home / kind))
    monkeypatch.setenv("PLAINHOOK_CACHE_DIR", os.fspath(home / "cache"))
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", os.fspath(home / "claude"))
    monkeypatch.delenv("CLAUDE_PROJECT_DIR", raising=False)
    return home


@pytest.fixture
def make_host(tmp_path):
    """Builds hosts on `tmp_path` and closes them after the test."""
    hosts = []

    def make(options=None, **keywords):
        hosts.append(Host(options, **{"root": tmp_path, **keywords}))
        return hosts[-1]

    yield make
    for host in hosts:
        host.close()


@pytest.fixture
def make_agent(make_host):
    return lambda options=None, **keywords: Agent(make_host(options, **keywords))

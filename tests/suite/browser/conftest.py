import asyncio
import os

import pytest

from plainhook import Host
from support.rig.web import Chromium, Loopback, Site

_ELSEWHERE = ("CDP_ENDPOINT", "CHROME_CDP_URL", "PLAYWRIGHT_CDP_ENDPOINT", "CHROME_BIN")


class Tools:
    """Calls the tools as a model does. Each call has an event loop of its own."""

    def __init__(self, root, chromium, **options):
        self.asked, self.denied, self.chromium = [], set(), chromium
        usual = {"executablePath": str(chromium.program), "navigationTimeoutMs": 90_000}
        every = {"browser": usual | options, "results": False}
        self.host = Host(every, root=root, permission=lambda asked: self.permits(asked))

    def permits(self, asked):
        self.asked += [(asked.action, resource) for resource in asked.resources]
        return self.denied.isdisjoint(asked.resources)

    def call(self, tool, session="s1", **arguments):
        return asyncio.run(self.host.call_tool(tool, arguments, session_id=session))

    def text(self, tool, **arguments):
        result = self.call(tool, **arguments)
        assert not result.is_error, result.text
        return result.text

    def error(self, tool, **arguments):
        result = self.call(tool, **arguments)
        assert result.is_error, result.text
        return result.text


@pytest.fixture(autouse=True, scope="module")
def no_browser_or_proxy_of_the_developer():
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name in _ELSEWHERE or name.lower().endswith("_proxy"):
                patch.delenv(name)
        yield


@pytest.fixture
def loopback():
    with Loopback() as network:
        yield network


@pytest.fixture
def site(loopback):
    return Site(loopback)


@pytest.fixture
def make_tools(tmp_path, tmp_path_factory):
    made = []

    def make(proxied=False, **options):
        chromium = Chromium(tmp_path_factory.mktemp("chromium"), proxied)
        made.append(Tools(tmp_path, chromium, **options))
        return made[-1]

    yield make
    for each in made:
        each.host.close()


@pytest.fixture(scope="module")
def shared_tools(tmp_path_factory, no_browser_or_proxy_of_the_developer):
    tools = Tools(tmp_path_factory.mktemp("project"), Chromium(tmp_path_factory.mktemp("chromium")))
    with tools.host:
        yield tools


@pytest.fixture
def tools(shared_tools):
    """One browser serves a whole module, since starting it costs seconds."""
    shared_tools.asked.clear()
    shared_tools.denied.clear()
    return shared_tools

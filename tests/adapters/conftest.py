from functools import partial

import pytest

from adapters.script import CAPABILITIES, drivers
from plainhook import hookimpl


def pytest_generate_tests(metafunc):
    """Run a test that takes `play` with each driver that can do what its `needs` mark names."""
    if "play" in metafunc.fixturenames:
        needs = {name for mark in metafunc.definition.iter_markers("needs") for name in mark.args}
        assert needs <= CAPABILITIES.keys()
        able = [driver for driver in drivers() if needs <= driver.can]
        metafunc.parametrize("driver", able, ids=[driver.name for driver in able])


def pytest_configure(config):
    config.addinivalue_line("markers", "needs(*capabilities): what an adapter must be able to do")


@pytest.fixture(autouse=True)
def no_tracing(monkeypatch):
    """A developer's own settings must not send these runs anywhere."""
    for name in ("LANGSMITH_TRACING", "LANGSMITH_TRACING_V2", "LANGCHAIN_TRACING_V2"):
        monkeypatch.setenv(name, "false")


@pytest.fixture
def play(driver, tmp_path):
    return partial(driver.run, root=tmp_path)


class Onlooker:
    """It has no `retell`, so adapters must translate the whole transcript for it."""

    @hookimpl
    def session_context(self, event):
        pass


@pytest.fixture(params=[[], [Onlooker]], ids=["retold", "translated"])
def either_way(request, make_host):
    """The default plugins, under each of the two ways in which adapters rewrite a transcript."""
    return make_host(plugins=request.param)

"""The pytest plugin behind tests/conformance, which says how to add a host or a case."""

import os
from functools import partial

import pytest

from support.script import drivers


def pytest_configure(config):
    config.addinivalue_line("markers", "needs(*capabilities): what an adapter must declare")
    config.addinivalue_line("markers", "frameworks_only: needs the agent's loop in this process")


def pytest_generate_tests(metafunc):
    """Run a test that takes `play` with each driver that has plainhook in the test's process."""
    if "play" not in metafunc.fixturenames:
        return
    needs = {each for mark in metafunc.definition.iter_markers("needs") for each in mark.args}
    chosen = [driver for driver in drivers() if driver.embedded]
    if metafunc.definition.get_closest_marker("frameworks_only"):
        chosen = [driver for driver in chosen if not driver.program]
    metafunc.parametrize(
        "driver", [pytest.param(each, id=each.name, marks=each.marks(needs)) for each in chosen]
    )


@pytest.fixture(autouse=True, scope="session")
def no_tracing():
    """A developer's own settings must not send these runs anywhere."""
    for name in ("LANGSMITH_TRACING", "LANGSMITH_TRACING_V2", "LANGCHAIN_TRACING_V2"):
        os.environ[name] = "false"


@pytest.fixture
def play(driver, tmp_path):
    """The driver's `run`, in the test's own folder."""
    return partial(driver.run, root=tmp_path)

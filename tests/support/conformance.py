from functools import partial

import pytest

from support.script import CAPABILITIES, drivers


def pytest_generate_tests(metafunc):
    """Run a test that takes `play` with each driver that can do what its `needs` mark names."""
    if "play" in metafunc.fixturenames:
        needs = {name for mark in metafunc.definition.iter_markers("needs") for name in mark.args}
        assert needs <= CAPABILITIES.keys()
        anywhere = metafunc.definition.get_closest_marker("in_any_process")
        able = [each for each in drivers() if needs <= each.can and (each.embedded or anywhere)]
        metafunc.parametrize("driver", able, ids=[driver.name for driver in able])


def pytest_configure(config):
    config.addinivalue_line("markers", "needs(*capabilities): what an adapter must be able to do")
    config.addinivalue_line("markers", "in_any_process: needs only options, files and results")


@pytest.fixture(autouse=True)
def no_tracing(monkeypatch):
    """A developer's own settings must not send these runs anywhere."""
    for name in ("LANGSMITH_TRACING", "LANGSMITH_TRACING_V2", "LANGCHAIN_TRACING_V2"):
        monkeypatch.setenv(name, "false")


@pytest.fixture
def play(driver, tmp_path):
    return partial(driver.run, root=tmp_path)

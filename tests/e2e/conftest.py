import contextlib
import sys

import pytest

from support.rig import Model, OpenCode, OpenCodeV1, Sandbox, shared

PLAINHOOK = object()
PROGRAMS = {1: OpenCodeV1, 2: OpenCode}


@pytest.fixture
def network():
    """A loopback-only network, in which the test's servers last as long as the test."""
    with shared.network().section() as network:
        yield network


@pytest.fixture
def version():
    """OpenCode's major version. `rig.both_versions` and `rig.on_v1` put others in its place."""
    return 2


@pytest.fixture
def prepare(network, tmp_path_factory):
    """Gives a new sandbox with `files`, a model with `turns`, and a stack that the test closes."""

    def prepare(turns, files):
        model = Model(network, turns)
        cleanup.callback(model.check)
        sandbox = cleanup.enter_context(Sandbox(tmp_path_factory.mktemp("opencode"), network))
        sandbox.write(files or {})
        return sandbox, model, cleanup

    with contextlib.ExitStack() as cleanup:
        yield prepare


@pytest.fixture
def shared_opencode(version, prepare):
    """A factory of projects on an OpenCode server that is already running. Prefer this one.

    Each has a scripted model of its own, and plainhook as the interpreter `python` installs it.
    A test that calls `grep` or `glob` must `require("rg")`.
    """

    def start(turns=(), *, files=None, model="m", **settings):
        sandbox, scripted, cleanup = prepare(turns, files)
        project = shared.project(PROGRAMS[version], sandbox, scripted, model_id=model, **settings)
        return cleanup.enter_context(project)

    return start


@pytest.fixture
def opencode(version, prepare):
    """The same with a home and an OpenCode of its own, for `run`, the terminal UI or a restart.

    `plugin` is a plugin directory, or None for no plugin. Left out, it is plainhook.
    """

    def start(
        turns=(),
        *,
        files=None,
        model="m",
        env=None,
        python=sys.executable,
        plugin=PLAINHOOK,
        **settings,
    ):
        sandbox, scripted, _ = prepare(turns, files)
        sandbox.env.update(env or {})
        if plugin is PLAINHOOK:
            plugin = sandbox.root / "plugin"
            sandbox.plainhook("install", "opencode", "--dir", plugin, python=python)
        return PROGRAMS[version](sandbox, scripted, model_id=model, plugin=plugin, **settings)

    return start

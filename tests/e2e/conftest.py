import contextlib
import sys

import pytest

from support.rig import Model, Network, OpenCode, OpenCodeV1, Sandbox

PLAINHOOK = object()


@pytest.fixture
def network():
    """The test's loopback-only network, which every `opencode` rig in the test shares."""
    with Network() as network:
        yield network


@pytest.fixture
def version():
    """OpenCode's major version. `rig.both_versions` and `rig.on_v1` put others in its place."""
    return 2


@pytest.fixture
def opencode(version, network, tmp_path_factory):
    """A factory of OpenCode rigs, each with a home, a project and a scripted model of its own.

    `plugin` is a plugin directory, or None for no plugin. Left out, it is plainhook, installed
    by the interpreter `python`. A test that calls `grep` or `glob` must `require("rg")`.
    """

    def start(
        turns=(),
        *,
        options=None,
        files=None,
        config=None,
        model="m",
        env=None,
        python=sys.executable,
        plugin=PLAINHOOK,
    ):
        scripted = Model(network, turns)
        cleanup.callback(scripted.check)
        sandbox = cleanup.enter_context(Sandbox(tmp_path_factory.mktemp("opencode"), network))
        sandbox.env.update(env or {})
        sandbox.write(files or {})
        if plugin is PLAINHOOK:
            plugin = install_plainhook(sandbox, python)
        return (OpenCodeV1 if version == 1 else OpenCode)(
            sandbox, scripted, model_id=model, plugin=plugin, options=options, config=config
        )

    with contextlib.ExitStack() as cleanup:
        yield start


def install_plainhook(sandbox, python):
    folder = sandbox.root / "plugin"
    # Not from the project: `python -m` would import whatever modules a test has put there.
    argv = [python, "-m", "plainhook", "install", "opencode", "--dir", folder]
    done = sandbox.run(argv, cwd=sandbox.home)
    assert done.returncode == 0, done.stderr
    return folder

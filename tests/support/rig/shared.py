"""One OpenCode server of each version for all the tests of a process.

A start of OpenCode costs four times as much as a project on a server that is running. OpenCode
gives each project its own config, plugin and worker, so the tests stay apart. They do share the
home and the environment: a test that changes either, or ends the server, needs its own OpenCode.
"""

import os
import shutil
import sys
import sysconfig
import tempfile
from contextlib import ExitStack, contextmanager
from functools import cache
from pathlib import Path

from support.rig.model import Model
from support.rig.network import Network
from support.rig.sandbox import Sandbox

running = ExitStack()
"""Everything that was started here. It is closed after the last test."""


@cache
def network():
    """The network of the shared servers. A test uses a `section()` of it."""
    return running.enter_context(Network())


@cache
def _server(program):
    folder = Path(running.enter_context(tempfile.TemporaryDirectory()))
    sandbox = running.enter_context(Sandbox(folder, network()))
    # So that a gate finds `ruff` and `python`.
    sandbox.env["PATH"] = os.pathsep.join([sysconfig.get_path("scripts"), sandbox.env["PATH"]])
    sandbox.env["MY_TOKEN"] = "abc"  # For the tests that show that a secret is not passed on.
    sandbox.plainhook("install", "opencode", "--dir", sandbox.root / "plugin")
    return program(sandbox, Model(network())).serve()


@contextmanager
def project(program, sandbox, model, *, python=sys.executable, **settings):
    """A rig of the class `program` for the sandbox's project, with its own copy of the plugin."""
    server = _server(program)
    sandbox.home, sandbox.env = server.home, dict(server.env)
    plugin = sandbox.root / "plugin"
    if python == sys.executable:
        shutil.copytree(server.root / "plugin", plugin)
    else:
        sandbox.plainhook("install", "opencode", "--dir", plugin, python=python)
    rig = program(sandbox, model, plugin=plugin, shared=server, **settings)
    try:
        yield rig
    finally:
        rig.unload()

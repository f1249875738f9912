"""Run real agent hosts against a scripted model, cut off from the network and the user's home."""

import pytest

from support.rig.model import Model, call
from support.rig.network import Network
from support.rig.opencode import OpenCode
from support.rig.opencode_v1 import OpenCodeV1
from support.rig.programs import npm_program, require
from support.rig.sandbox import Sandbox, installed, sandboxed
from support.rig.waiting import wait_for

# Marks for a test that uses the `opencode` fixture, which otherwise runs V2.
both_versions = pytest.mark.parametrize("version", [2, 1], ids=["v2", "v1"])
on_v1 = pytest.mark.parametrize("version", [1], ids=["v1"])

__all__ = [
    "Model",
    "Network",
    "OpenCode",
    "OpenCodeV1",
    "Sandbox",
    "both_versions",
    "call",
    "installed",
    "npm_program",
    "on_v1",
    "require",
    "sandboxed",
    "wait_for",
]

"""Run real agent hosts against a scripted model, cut off from the network and the user's home."""

from rig.model import Model
from rig.network import Network
from rig.opencode import OpenCode
from rig.programs import npm_program, require
from rig.sandbox import Sandbox
from rig.waiting import wait_for

__all__ = ["Model", "Network", "OpenCode", "Sandbox", "npm_program", "require", "wait_for"]

"""The worker's half of shim/reply.js."""

from plainhook.adapters.opencode.link import OpenCode
from plainhook.host import Host
from plainhook.records import Json


def attach(host: Host, opencode: OpenCode) -> Json:
    return {}

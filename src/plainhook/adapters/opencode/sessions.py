"""The worker's half of shim/sessions.js."""

from plainhook.adapters.opencode.link import OpenCode
from plainhook.host import Host
from plainhook.records import Json


def attach(host: Host, opencode: OpenCode) -> Json:
    def event(params: Json) -> None:
        host.dispatch("event", params)

    opencode.channel.methods["event"] = event
    return {}

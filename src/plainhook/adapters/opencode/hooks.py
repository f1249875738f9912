"""The worker's half of shim/hooks.js."""

from plainhook.adapters.opencode.diff import changes
from plainhook.adapters.opencode.link import OpenCode
from plainhook.dispatch import HOOKS
from plainhook.errors import Refused
from plainhook.host import Host
from plainhook.records import Json


def attach(host: Host, opencode: OpenCode) -> Json:
    def hook(params: Json) -> Json:
        name, event = params["name"], params["event"] | params.get("more", {})
        try:
            answer = {"changes": list(changes(event, host.dispatch(name, event)))}
        except Refused as refusal:
            return {"refused": str(refusal)}
        return {**answer, "protected": host._dispatcher.protected_tools()}

    opencode.channel.methods["hook"] = hook
    usual = opencode.options.hook_timeout_ms
    return {
        "protected": host._dispatcher.protected_tools(),
        "hooks": {
            name: usual + 1000 * host._dispatcher.timeout(name)
            for name in HOOKS
            if host.handles(name)
        },
    }

"""The worker's half of shim/hooks.js."""

from plainhook._json_record import Json
from plainhook._plugins.dispatch import HOOKS
from plainhook.adapters.opencode.agent_host import OpenCode
from plainhook.adapters.opencode.diff import changes
from plainhook.errors import Refused
from plainhook.host import Host


def attach(host: Host, opencode: OpenCode) -> Json:
    def hook(params: Json) -> Json:
        name, event = params["name"], params["event"] | params.get("more", {})
        try:
            answer = {"changes": list(changes(event, host.dispatch(name, event)))}
        except Refused as refusal:
            return {"refused": str(refusal)}
        return {**answer, "protected": host.protected_tools()}

    opencode.channel.methods["hook"] = hook
    usual = opencode.options.hook_timeout_ms
    return {
        "protected": host.protected_tools(),
        "hooks": {
            name: usual + 1000 * host.hook_timeout(name) for name in HOOKS if host.handles(name)
        },
    }

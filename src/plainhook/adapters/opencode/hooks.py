"""Runs the hooks that shim/hooks.js passes on, and answers with what changed."""

from plainhook import Host, Json, Refused
from plainhook.adapters.kit import Adapter, dispatch_mapped
from plainhook.adapters.kit.process import HOOKS
from plainhook.adapters.opencode.agent_host import OpenCode
from plainhook.adapters.opencode.diff import changes


def attach(host: Host, opencode: OpenCode) -> Json:
    """Serve hooks. The shim is told which to send, each with its time limit in milliseconds."""
    adapter = Adapter(opencode.name, host, tools=opencode.options.tools)

    def hook(params: Json) -> Json:
        name, event = params["name"], params["event"] | params.get("more", {})
        try:
            return {"changes": list(changes(event, dispatch_mapped(adapter, name, event)))}
        except Refused as refusal:
            return {"refused": str(refusal)}

    opencode.channel.methods["hook"] = hook
    usual = opencode.options.hook_timeout_ms
    protected = host.protected_tools()
    mapped = {name: entry.get("as") for name, entry in opencode.options.tools.items()}
    protected |= {name: protected[tool] for name, tool in mapped.items() if tool in protected}
    return {
        "protected": protected,
        "incremental": host.is_incremental,
        "hooks": {
            name: usual + 1000 * host.hook_timeout(name) for name in HOOKS if host.handles(name)
        },
    }

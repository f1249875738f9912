"""Follows the sessions that shim/sessions.js reports on."""

from plainhook import Host, Json
from plainhook.adapters.opencode.agent_host import OpenCode


def attach(host: Host, opencode: OpenCode) -> Json:
    """Serve bus events, and deliver waiting messages once the shim can take them."""

    def event(params: Json) -> None:
        host.dispatch("event", params)

    def busy(params: Json) -> None:
        for session_id in params["sessions"]:
            started = {"type": "session.execution.started", "data": {"sessionID": session_id}}
            host.sessions.observe(started)

    def attached(params: Json) -> None:
        busy(params)
        opencode.attached()
        host.sessions.flush()

    opencode.channel.methods |= {
        "event": event,
        "busy": busy,
        "attached": attached,
        "finishing": lambda params: host.sessions.flush(params["sessionID"]),
        "staysLoaded": lambda _: opencode.stays_loaded,
    }
    return {}

"""The worker's half of shim/sessions.js."""

from plainhook._json_record import Json
from plainhook.adapters.opencode.agent_host import OpenCode
from plainhook.host import Host


def attach(host: Host, opencode: OpenCode) -> Json:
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

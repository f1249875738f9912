"""OpenCode V1, driven like V2: scripts and `config` are written in V2's words and translated."""

import json
from urllib.parse import urlencode

from support.rig.opencode import OpenCode
from support.rig.programs import require
from support.rig.waiting import wait_for

OFFLINE = {
    f"OPENCODE_DISABLE_{feature}": "1"
    for feature in ("DEFAULT_PLUGINS", "LSP_DOWNLOAD", "EXTERNAL_SKILLS")
}
TOOLS = {"shell": "bash", "patch": "apply_patch", "subagent": "task"}
KEYS = {
    **{tool: {"path": "filePath"} for tool in ("read", "write", "edit")},
    "subagent": {"agent": "subagent_type"},
    "skill": {"id": "name"},
}


class OpenCodeV1(OpenCode):
    version = 1
    program = ("opencode-ai", "1.19.5", "opencode")
    health = "/global/health"
    # With this lock file V1 does not try to install its plugin package in a config folder.
    lock = {"packages": {"": {"dependencies": {"@opencode-ai/plugin": "*"}}}}

    def __init__(self, sandbox, model, **settings):
        super().__init__(sandbox, model, **settings)
        self.env.update(OFFLINE)
        # Outside a repository V1 matches permission rules against paths from the root of the disk.
        sandbox.run([require("git"), "init", "-q"])
        next_turn = model.next_turn
        model.next_turn = lambda body: _turn(next_turn(body))

    def _config(self, model_id, options, config):
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": self.model.url, "apiKey": "none"},
            "models": {
                model_id: {
                    "cost": {"input": 1, "output": 2},
                    "limit": {"context": 200_000, "output": 4000},
                    "modalities": {"input": ["text", "image"], "output": ["text"]},
                }
            },
        }
        listed = [[str(self.plugin), options]] if self.plugin else []
        return {
            "model": f"mock/{model_id}",
            "$schema": "https://opencode.ai/config.json",  # Or V1 would add it to the file.
            "autoupdate": False,
            "share": "disabled",
            "lsp": False,
            "formatter": False,
            "snapshot": False,
            "enabled_providers": ["mock"],
            "provider": {"mock": provider},
            **_in_v1(config),
            "plugin": [*listed, *config.get("plugin", [])],
        }

    def _command(self, name):
        for folder in (self.home / ".config" / self.name, self.project / f".{self.name}"):
            if folder.exists():
                (folder / "node_modules").mkdir(exist_ok=True)
                (folder / "package-lock.json").write_text(json.dumps(self.lock))
        attach = ["--attach", self.url] if name == "run" and self.server else []
        return [self.binary, name, *attach]

    def say(self, text="go", session=None, wait=True, *, agent=None, model=None, **create):
        if rules := create.pop("permissions", None):
            create["permission"] = [
                {
                    "permission": rule["action"],
                    "pattern": rule["resource"],
                    "action": rule["effect"],
                }
                for rule in rules
            ]
        where = urlencode(create.pop("location", {}))
        session = session or self.api("POST", f"/session?{where}", create)["id"]
        known = self.api("GET", f"/session/{session}")
        body = {"parts": [{"type": "text", "text": text}]}
        if agent := agent or known.get("agent"):
            body["agent"] = agent
        if model := model or known.get("model"):
            body["model"] = {"providerID": model["providerID"], "modelID": model["id"]}
        self.api("POST", f"/session/{session}/{'message' if wait else 'prompt_async'}", body)
        self.model.check()
        return session

    def reload(self, options):
        self.api("PATCH", "/global/config", {"plugin": [[str(self.plugin), options]]})

    def unload(self):
        self.api("POST", "/instance/dispose")

    def command(self, session, name, text=""):
        self.api("POST", f"/session/{session}/command", {"command": name, "arguments": text})

    def compact(self, session):
        self.api("POST", f"/session/{session}/summarize", {"providerID": "mock", "modelID": "m"})

    def settle(self, session):
        """Wait until V1 takes the session for idle, which is before the idle hooks have run."""
        wait_for(lambda: session not in self.api("GET", "/session/status"))

    def interrupt(self, session):
        self.api("POST", f"/session/{session}/abort")

    def stored(self, session):
        return self.api("GET", f"/session/{session}/message")

    def reply(self, session):
        parts = self.stored(session)[-1]["parts"]
        return "".join(part["text"] for part in parts if part["type"] == "text")


def _turn(turn):
    calls = [
        (TOOLS.get(name, name), {KEYS.get(name, {}).get(k, k): v for k, v in arguments.items()})
        for name, arguments in turn.get("tools", [])
    ]
    return {**turn, "tools": calls}


def _in_v1(config):
    """V2's `agents`, `commands`, `permissions` and `system` as V1 has them. Other keys stay."""
    config = dict(config)
    if "system" in config:
        config["prompt"] = config.pop("system")
    if "commands" in config:
        config["command"] = config.pop("commands")
    if "agents" in config:
        config["agent"] = {name: _in_v1(agent) for name, agent in config.pop("agents").items()}
    for rule in config.pop("permissions", []):
        action = TOOLS.get(rule["action"], rule["action"])
        config.setdefault("permission", {}).setdefault(action, {})[rule["resource"]] = rule[
            "effect"
        ]
    return config

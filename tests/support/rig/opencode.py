"""OpenCode V2: its configuration, command line and HTTP API."""

import base64
import json
import secrets
from urllib.parse import quote

from support.rig.network import HOST
from support.rig.programs import npm_program
from support.rig.waiting import PATIENCE, wait_for

VERSION = "2.2.5"

OFFLINE = {
    f"OPENCODE_DISABLE_{feature}": "1"
    for feature in ("AUTOUPDATE", "MODELS_FETCH", "FREE_MODELS", "CLAUDE_CODE")
}

# These built-in plugins would look for model servers on their usual local ports.
NO_DISCOVERY = [f"-opencode.provider.{name}" for name in ("ollama", "lmstudio", "vllm")]


class OpenCode:
    """OpenCode in `sandbox`, talking to the scripted `model`, which it knows as `model_id`.

    `config` adds to opencode.json, replacing keys other than `plugins`. With `shared`, another
    rig that is serving, this one is only a project on that server.
    """

    name = "opencode"
    version = 2
    program = ("@opencode/cli", VERSION, "opencode")
    health = "/api/info"

    def __init__(
        self, sandbox, model, *, model_id="m", plugin=None, options=None, config=None, shared=None
    ):
        self.binary = self._binary()
        self.sandbox, self.model, self.plugin = sandbox, model, plugin
        self.root, self.home, self.project = sandbox.root, sandbox.home, sandbox.project
        self.network, self.env = sandbox.network, sandbox.env
        self.turns, self.requests = model.turns, model.requests
        self.title_requests, self.tool_results = model.title_requests, model.tool_results
        self.server = self.port = self.url = None
        self.env.update(OFFLINE)
        self.config = self._config(model_id, options or {}, config or {})
        self.config_file = self.home / f".config/{self.name}/{self.name}.json"
        if shared:
            self.server, self.port, self.url = shared.server, shared.port, shared.url
            self.config_file = self.project / f"{self.name}.json"
        self.save_config()

    def _binary(self):
        return npm_program(*self.program)

    def _config(self, model_id, options, config):
        listed = [{"package": str(self.plugin), "options": options}] if self.plugin else []
        provider = {
            "package": "@opencode/ai/providers/openai-compatible",
            "settings": {"baseURL": self.model.url},
            "models": {model_id: {"cost": {"input": 1, "output": 2}}},
        }
        return {
            "model": f"mock/{model_id}",
            "update": "disable",
            "share": "disabled",
            "providers": {"mock": provider},
            **config,
            "plugins": [*NO_DISCOVERY, *listed, *config.get("plugins", [])],
        }

    def _command(self, name):
        # With neither flag, `run` would leave a background service behind.
        where = ["--server", self.url] if self.server else ["--standalone"]
        return [self.binary, name, *(where if name == "run" else [])]

    def save_config(self):
        """Write `config` out. A running server reloads the plugins whose options changed."""
        self.config_file.parent.mkdir(parents=True, exist_ok=True)
        self.config_file.write_text(json.dumps(self.config))

    def reload(self, options):
        """Give the plugin other options while the server runs."""
        self.config["plugins"][-1]["options"] = options
        self.save_config()

    def unload(self):
        """Have the server close the project and its plugins. The next prompt loads them again."""
        self.api("DELETE", "/api/debug/location")

    def launch_with(self, python):
        """Have the plugin start its worker with another interpreter from now on."""
        launch = self.plugin / "launch.json"
        launch.write_text(json.dumps(json.loads(launch.read_bytes()) | {"python": str(python)}))

    def log(self):
        """OpenCode's own log, where alone it reports a plugin that failed to load."""
        files = sorted(self.home.glob(".local/share/opencode/log/*.log"))
        return "".join(file.read_text(encoding="utf-8", errors="replace") for file in files)

    def run(self, prompt="go", *flags, timeout=PATIENCE):
        """One headless turn, as a CompletedProcess; on the server from `serve()` if it is up."""
        done = self.sandbox.run([*self._command("run"), prompt, *flags], timeout=timeout)
        self.model.check()
        return done

    def serve(self, timeout=PATIENCE):
        """Start the server that `api`, `say` and `stored` talk to. Its process is `server`."""
        self.port = self.network.free_port()
        self.url = f"http://{HOST}:{self.port}"
        self.env["OPENCODE_PASSWORD"] = secrets.token_hex(8)
        output = self.root / "serve.log"
        with output.open("a") as file:
            argv = [*self._command("serve"), "--hostname", HOST, "--port", self.port]
            self.server = self.sandbox.spawn(argv, stdout=file, stderr=file)
        wait_for(lambda: self.server.poll() is not None or self._answers(), timeout)
        if self.server.returncode is not None:
            raise RuntimeError(f"opencode serve ended: {output.read_text(encoding='utf-8')}")
        return self

    def _answers(self):
        try:
            self.api("GET", self.health, timeout=5)
        except (OSError, RuntimeError):
            return False
        return True

    def api(self, method, path, body=None, timeout=PATIENCE):
        """The decoded answer to one request. An error status raises RuntimeError."""
        login = base64.b64encode(f"{self.name}:{self.env['OPENCODE_PASSWORD']}".encode()).decode()
        headers = {"Authorization": f"Basic {login}", "Content-Type": "application/json"}
        headers[f"X-{self.name}-Directory"] = quote(str(self.project))
        data = None if body is None else json.dumps(body)
        status, answer = self.network.request(self.port, method, path, data, headers, timeout)
        if status >= 400:
            raise RuntimeError(f"{method} {path}: {status} {answer.decode()}")
        return json.loads(answer) if answer else None

    def say(self, text="go", session=None, wait=True, **create):
        """Prompt `session`, or a new one made from `create`; wait until it is idle; give its id."""
        create.setdefault("location", {"directory": str(self.project)})
        session = session or self.api("POST", "/api/session", create)["data"]["id"]
        self.api("POST", f"/api/session/{session}/prompt", {"text": text})
        if wait:
            self.settle(session)
            self.model.check()
        return session

    def play(self):
        """Play the whole script, including the turns that a plugin has to wake the model for."""
        session = self.say()
        wait_for(lambda: not self.turns)
        self.settle(session)
        return session

    def command(self, session, name, text=""):
        """Run a slash command, and wait until the session is idle."""
        self.api("POST", f"/api/session/{session}/command", {"name": name, "text": text})
        self.settle(session)

    def compact(self, session):
        self.api("POST", f"/api/session/{session}/compact", {})
        self.settle(session)

    def settle(self, session):
        self.api("POST", f"/api/experimental/session/{session}/wait")

    def interrupt(self, session):
        self.api("POST", f"/api/session/{session}/interrupt")

    def stored(self, session):
        """The messages that OpenCode keeps for `session`, oldest first."""
        return self.api("GET", f"/api/session/{session}/message?order=asc")["data"]

    def reply(self, session):
        """The model's last text, as it is stored."""
        replies = [message for message in self.stored(session) if message["type"] == "assistant"]
        return "".join(part["text"] for part in replies[-1]["content"] if part["type"] == "text")

"""The real GitHub Copilot CLI, offline and with no account, against a scripted model."""

from support.rig import wire_requests
from support.rig.programs import npm_modules
from support.rig.wire_model import WireModel

VERSION = "1.0.102"
# By protocol: Copilot's name for it, and a model. This GPT model writes files only by patch.
MODELS = {"chat": ("completions", "claude-sonnet-4"), "responses": ("responses", "gpt-5.4")}
ALLOWED = ("write", "shell", "plainhook")


def call(tool, **arguments):
    """A turn that calls one tool."""
    return {"text": ["."], "tool": (tool, arguments)}


def bash(command):
    return call("bash", command=command, description="a command", initial_wait=120)


class Copilot:
    def __init__(self, sandbox, turns=(), protocol="chat"):
        self.sandbox, self._read = sandbox, getattr(wire_requests, protocol)
        self.model = WireModel(sandbox.network, protocol, turns)
        modules = npm_modules("@github/copilot", VERSION)
        (self.program,) = modules.glob("@github/copilot-*/copilot")
        wire_api, model = MODELS[protocol]
        sandbox.env |= {
            "COPILOT_OFFLINE": "true",
            "COPILOT_AUTO_UPDATE": "false",
            "COPILOT_PROVIDER_BASE_URL": f"{self.model.url}/v1",
            "COPILOT_PROVIDER_API_KEY": "unused",
            "COPILOT_PROVIDER_WIRE_API": wire_api,
            "COPILOT_MODEL": model,
            # The program unpacks itself in its cache, which sessions share. Ours is not shared.
            "XDG_CACHE_HOME": str(modules.with_name("cache")),
            "PLAINHOOK_CACHE_DIR": str(sandbox.home / "cache"),
        }

    @property
    def requests(self):
        return [self._read(body) for body in self.model.requests]

    def run(self, *flags, allowed=ALLOWED):
        """Send one prompt, and return all that is printed."""
        flags = [*flags, *(f"--allow-tool={tool}" for tool in allowed)]
        argv = [self.program, "--disable-client-telemetry", "--no-color", *flags, "-p", "go"]
        done = self.sandbox.run(argv, timeout=600)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout + done.stderr

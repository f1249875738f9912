"""The real Gemini CLI, with a made-up key, against a scripted model."""

import json
import os

from support.rig import wire_requests
from support.rig.programs import npm_project
from support.rig.wire_model import WireModel

VERSION = "0.72.0"
OFFLINE = {
    "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
    "privacy": {"usageStatisticsEnabled": False},
    "tools": {"useRipgrep": False},
    "telemetry": {"enabled": False},
    "security": {"auth": {"selectedType": "gemini-api-key"}},
    "model": {"name": "gemini-2.5-pro", "disableLoopDetection": True},
}


def call(tool, **arguments):
    """A turn that calls one tool."""
    return {"text": ["."], "tool": (tool, arguments)}


class Gemini:
    def __init__(self, sandbox, turns=()):
        self.sandbox = sandbox
        self.model = WireModel(sandbox.network, "gemini", turns)
        # One optional package compiles itself, with headers from the internet.
        specs = "--omit=optional", f"@google/gemini-cli@{VERSION}"
        modules = npm_project(f"google-gemini-cli-{VERSION}", None, *specs)
        sandbox.env |= {
            "PATH": f"{modules / '.bin'}{os.pathsep}{sandbox.env['PATH']}",
            "GEMINI_API_KEY": "unused",
            "GOOGLE_GEMINI_BASE_URL": self.model.url,
            "GEMINI_CLI_NO_RELAUNCH": "true",
        }
        self.settings = sandbox.home / ".gemini" / "settings.json"
        self.configure(OFFLINE)
        trust = {str(sandbox.project): "TRUST_FOLDER"}
        self.settings.with_name("trustedFolders.json").write_text(json.dumps(trust))

    def configure(self, settings):
        self.settings.parent.mkdir(exist_ok=True)
        old = json.loads(self.settings.read_bytes()) if self.settings.exists() else {}
        self.settings.write_text(json.dumps(old | settings))

    @property
    def requests(self):
        return [wire_requests.gemini(body) for body in self.model.requests]

    def run(self, *flags, cwd=None):
        """Send one prompt, and return all that is printed."""
        done = self.sandbox.run(["gemini", *flags, "-p", "go"], cwd=cwd, timeout=600)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout + done.stderr

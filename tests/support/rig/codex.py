"""The real Codex CLI in code mode, against a scripted model of the Responses API."""

import json
import os
import subprocess

from support.rig.programs import npm_modules
from support.rig.wire_model import WireModel

VERSION = "0.177.3"
# This model, like most of Codex's, calls its tools from JavaScript.
CONFIG = """
model = "gpt-6.3-astra"
model_provider = "scripted"
sandbox_mode = "{sandbox_mode}"
check_for_update_on_startup = false
web_search = "disabled"
analytics.enabled = false
feedback.enabled = false

[features]
plugins = false
remote_plugin = false
apps = false
daemon_auto_start = false
daemon_updates = false
api_key_model_discovery = false
unbounded_connection_retries = false

[model_providers.scripted]
name = "scripted"
base_url = "{url}/v1"
wire_api = "responses"
env_key = "SCRIPTED_KEY"
"""


def call(tool, arguments):
    """A turn whose script calls one tool, and shows the model its result or its error."""
    script = f"""
        try {{
            const result = await tools.{tool}({json.dumps(arguments)})
            text(result.output ?? result.content?.map((part) => part.text).join("\\n") ?? result)
        }} catch (error) {{ text(String(error)) }}
    """
    return {"text": ["."], "custom_tool": ("exec", script)}


class _Model(WireModel):
    def next_turn(self, body):
        """In code mode the tools are an item of the input."""
        return super().next_turn(body | {"tools": body.get("tools") or [{"type": "exec"}]})


class Codex:
    def __init__(self, sandbox, turns=(), sandbox_mode="danger-full-access"):
        self.sandbox = sandbox
        self.model = _Model(sandbox.network, "responses", turns)
        (program,) = npm_modules("@openai/codex", VERSION).glob("@openai/*/vendor/*/bin/codex")
        path = f"{program.parent}{os.pathsep}{sandbox.env['PATH']}"
        sandbox.env |= {"PATH": path, "SCRIPTED_KEY": "unused"}
        self.config = sandbox.home / ".codex" / "config.toml"
        self.config.parent.mkdir(exist_ok=True)
        self.config.write_text(CONFIG.format(url=self.model.url, sandbox_mode=sandbox_mode))

    def configure(self, toml):
        self.config.write_text(f"{self.config.read_text()}\n{toml}\n")

    def trust_hooks(self):
        """Record in the throwaway home what a user's consent in /hooks would."""
        server = self.sandbox.spawn(
            ["codex", "app-server"], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        for method, params in (
            ("initialize", {"clientInfo": {"name": "tests", "version": "0"}}),
            ("hooks/list", {"cwds": [str(self.sandbox.project)]}),
        ):
            request = {"id": method, "method": method, "params": params}
            print(json.dumps(request), file=server.stdin, flush=True)
            answer = next(m for m in map(json.loads, server.stdout) if m.get("id") == method)
        server.terminate()
        for hook in answer["result"]["data"][0]["hooks"]:
            key = json.dumps(hook["key"], ensure_ascii=False)
            self.configure(f'[hooks.state.{key}]\ntrusted_hash = "{hook["currentHash"]}"')

    def run(self):
        """Send one prompt, and return the last reply."""
        done = self.sandbox.run(["codex", "exec", "--skip-git-repo-check", "go"], timeout=600)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

"""The Claude Code that its SDK bundles, against a scripted model of the Messages API."""

import json
import shlex
from http.server import BaseHTTPRequestHandler
from importlib.util import find_spec
from pathlib import Path

from support.rig import wire_formats

BINARY = Path(find_spec("claude_agent_sdk").origin).parent / "_bundled" / "claude"
USAGE = {"input_tokens": 70, "cache_read_input_tokens": 30, "output_tokens": 10}


class Claude:
    """Turns are those of `wire_formats`, or have a `status`, or are functions of the request."""

    def __init__(self, sandbox, turns):
        self.sandbox, self.turns, self.requests = sandbox, list(turns), []
        server = sandbox.network.serve(_Handler)
        server.model = self
        sandbox.env |= {
            "ANTHROPIC_BASE_URL": server.url,
            "ANTHROPIC_API_KEY": "unused",
            "ANTHROPIC_MODEL": "m",
            "CLAUDE_BASH_MAINTAIN_PROJECT_WORKING_DIR": "1",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "CLAUDE_CODE_MAX_RETRIES": "0",
            "DISABLE_AUTOUPDATER": "1",
            "DISABLE_TELEMETRY": "1",
        }

    def run(self, *flags, cwd=None, prompt="go"):
        """Send one prompt from the command line, and return the messages that it prints."""
        argv = [BINARY, "-p", prompt, "--output-format", "stream-json", "--verbose", *flags]
        done = self.sandbox.run(argv, cwd=cwd)
        assert done.returncode == 0, done.stdout + done.stderr
        return [json.loads(line) for line in done.stdout.splitlines()]

    def launcher(self):
        """A `cli_path` for the SDK, which would otherwise pass on this process's environment."""
        assignments = [f"{name}={value}" for name, value in self.sandbox.env.items()]
        argv = self.sandbox.network.command(["env", "-i", *assignments])
        script = self.sandbox.root / "claude"
        keep = 'CLAUDE_CODE_ENTRYPOINT="$CLAUDE_CODE_ENTRYPOINT"'
        script.write_text(
            f'#!/bin/sh\nexec {shlex.join(argv)} {keep} {shlex.quote(str(BINARY))} "$@"\n'
        )
        script.chmod(0o755)
        return script

    def answer(self, body):
        if not body.get("tools"):
            return {"text": ["Mock title"]}
        self.requests.append(body)
        turn = self.turns.pop(0) if self.turns else {"text": ["ok"]}
        return turn(body) if callable(turn) else turn


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        model = self.server.model
        turn = model.answer(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        self.send_response(turn.get("status", 200))
        self.send_header(
            "Content-Type", "application/json" if "status" in turn else "text/event-stream"
        )
        self.end_headers()
        if "status" in turn:
            error = {"type": "invalid_request_error", "message": "scripted"}
            self.wfile.write(json.dumps({"type": "error", "error": error}).encode())
            return
        for event in wire_formats.messages(turn, len(model.requests)):
            if event["type"] == "message_start":
                event["message"] |= {
                    "role": "assistant",
                    "model": "m",
                    "content": [],
                    "usage": USAGE,
                }
            elif event["type"] == "message_delta":
                event["usage"] = USAGE
            self.wfile.write(wire_formats.sse(event))

    def log_message(self, *args):
        pass


def texts(holder):
    """The text of a message or a tool result, whose content is a string or a list of blocks."""
    content = holder["content"]
    return [content] if isinstance(content, str) else [b["text"] for b in content if "text" in b]

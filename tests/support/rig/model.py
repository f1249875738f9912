"""A model that follows a script, over the OpenAI chat completions protocol.

A turn is a dict, or a function from the request body to one. Every key is optional:

    text, reasoning   a string, or a list of strings to stream one by one
    tools             a list of (name, input) to call
    delay             seconds to wait before each piece of text or reasoning
    status, error     fail with this HTTP status and message
    headers           more headers for that failure

When the script runs out, the model says "ok".
"""

import contextlib
import itertools
import json
import logging
import time
from http.server import BaseHTTPRequestHandler

import pytest

USAGE = {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110}


def call(tool, /, **arguments):
    """A turn that calls one tool."""
    return {"tools": [(tool, arguments)]}


class Model:
    """Serves `turns` at `url` for as long as `network` is open."""

    def __init__(self, network, turns=()):
        self.turns = list(turns)
        self.requests = []
        self.title_requests = []
        self._errors = []
        self._call_numbers = itertools.count(1)
        server = network.serve(_Handler)
        server.model = self
        self.port = server.server_port
        self.url = f"{server.url}/v1"

    def tool_results(self):
        """The content of each tool message in the latest request."""
        messages = self.requests[-1]["messages"]
        return [message["content"] for message in messages if message["role"] == "tool"]

    def check(self):
        """Raise what a turn function raised, which would otherwise be lost with its thread."""
        if self._errors:
            raise self._errors.pop(0)

    def next_turn(self, body):
        # The request for a session title races the first real one, so it must not use a turn.
        if not body.get("tools") and "title" in str(body["messages"][0]["content"]):
            self.title_requests.append(body)
            return {"text": "Mock title"}
        self.requests.append(body)
        turn = self.turns.pop(0) if self.turns else {"text": "ok"}
        try:
            return turn(body) if callable(turn) else turn
        except Exception as error:
            logging.getLogger(__name__).exception("a turn function raised")
            self._errors.append(error)
            return {"status": 400, "error": f"the script raised {error!r}"}  # 400 is not retried

    def chunks(self, turn):
        for key, field in (("reasoning", "reasoning_content"), ("text", "content")):
            pieces = turn.get(key, [])
            for piece in [pieces] if isinstance(pieces, str) else pieces:
                time.sleep(turn.get("delay", 0))
                yield _chunk({field: piece})
        for index, (name, arguments) in enumerate(turn.get("tools", [])):
            call = {
                "index": index,
                "id": f"call_{next(self._call_numbers)}",
                "type": "function",
                "function": {"name": name, "arguments": json.dumps(arguments, ensure_ascii=False)},
            }
            yield _chunk({"tool_calls": [call]})
        yield _chunk({}, "tool_calls" if turn.get("tools") else "stop") | {"usage": USAGE}


def _chunk(delta, finish_reason=None):
    return {"id": "mock", "choices": [{"index": 0, "delta": delta, "finish_reason": finish_reason}]}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        model = self.server.model
        turn = model.next_turn(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        with contextlib.suppress(ConnectionError):  # an interrupted host hangs up mid-answer
            if "status" in turn:
                self._begin(turn["status"], "application/json", turn.get("headers", ()))
                self._send(json.dumps({"error": {"message": turn.get("error", "scripted")}}))
                return
            self._begin(200, "text/event-stream")
            for chunk in model.chunks(turn):
                self._send(f"data: {json.dumps(chunk, ensure_ascii=False)}\n\n")
            self._send("data: [DONE]\n\n")

    def _begin(self, status, content_type, headers=()):
        self.send_response(status)
        for name, value in dict(headers).items():
            self.send_header(name, value)
        self.send_header("Content-Type", content_type)
        self.end_headers()

    def _send(self, text):
        # Raw UTF-8, as providers send it. A lone surrogate becomes its JSON escape.
        self.wfile.write(text.encode(errors="backslashreplace"))

    def log_message(self, *args):
        pass


def billed(requests, steps):
    """What `plainhook usage --json` should say of so many requests, at the rigs' prices."""
    tokens = {"input": USAGE["prompt_tokens"], "output": USAGE["completion_tokens"]}
    dollars = (tokens["input"] * 1 + tokens["output"] * 2) / 1e6
    tokens |= {"reasoning": 0, "cacheRead": 0, "cacheWrite": 0}
    tokens = {kind: count * requests for kind, count in tokens.items()}
    return {"cost": pytest.approx(dollars * requests), "steps": steps, "tokens": tokens}

"""A scripted model that speaks each provider's own protocol, the Responses WebSocket included.

Turns are those of `wire_formats`, with three more keys that are optional:

    between   a function that is given each event after it has been sent
    cut       break the connection after this many events
    status    fail with this HTTP status, and the turn's `error`
"""

import contextlib
import itertools
import json
from http.server import BaseHTTPRequestHandler

from wsproto import ConnectionType, WSConnection
from wsproto.events import AcceptConnection, CloseConnection, TextMessage

from support.rig import wire_formats

# By transport: OpenCode's id for the provider, its package, more settings, and the events.
PROVIDERS = {
    "chat": ("chat", "openai-compatible", {}, wire_formats.chat),
    "messages": ("messages", "anthropic", {}, wire_formats.messages),
    "responses": ("responses", "openai", {"transport": "http"}, wire_formats.responses),
    "websocket": ("openai", "openai", {}, wire_formats.responses),
    "gemini": ("gemini", "google", {}, wire_formats.gemini),
}


class WireModel:
    """Serves `turns` at `url`. An OpenCode finds them if it is given `config`."""

    def __init__(self, network, transport, turns=(), title="Mock title"):
        self.turns, self._title = list(turns), title
        self.requests = []
        self.socket_requests = []
        self._numbers = itertools.count(1)
        server = network.serve(_Handler)
        server.model, self.url = self, server.url
        name, package, settings, self.format = PROVIDERS[transport]
        provider = {
            "package": f"@opencode/ai/providers/{package}",
            "settings": {"baseURL": f"{server.url}/v1", "apiKey": "unused", **settings},
            "models": {"m": {}},
        }
        self.config = {"model": f"{name}/m", "providers": {name: provider}}

    def next_turn(self, body):
        if not body.get("tools"):
            return {"text": [self._title]}
        self.requests.append(body)
        return self.turns.pop(0) if self.turns else {"text": ["ok"]}

    def events(self, turn):
        for event in itertools.islice(self.format(turn, next(self._numbers)), turn.get("cut")):
            yield event
            if "between" in turn:
                turn["between"](event)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def handle(self):
        with contextlib.suppress(ConnectionError):  # an interrupted host hangs up mid-answer
            self.handle_one_request()

    def do_POST(self):
        model = self.server.model
        turn = model.next_turn(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        self.send_response(turn.get("status", 200))
        self.send_header("Content-Type", "text/event-stream")
        self.send_header("Transfer-Encoding", "chunked")
        self.send_header("Connection", "close")
        self.end_headers()
        if "status" in turn:
            self._chunk(wire_formats.frame({"error": {"message": turn["error"]}}).encode())
        for event in () if "status" in turn else model.events(turn):
            self._chunk(wire_formats.sse(event))
        if "cut" not in turn:
            if model.format is wire_formats.chat and "status" not in turn:
                self._chunk(b"data: [DONE]\n\n")
            self._chunk(b"")

    def do_GET(self):
        model, socket = self.server.model, WSConnection(ConnectionType.SERVER)
        headers = [(name.encode(), value.encode()) for name, value in self.headers.items()]
        socket.initiate_upgrade_connection(headers, self.path)
        self.wfile.write(socket.send(AcceptConnection()))
        for request in self._messages(socket):
            model.socket_requests.append(request)
            for event in model.events(model.next_turn(request)):
                self.wfile.write(socket.send(TextMessage(wire_formats.frame(event))))

    def _messages(self, socket):
        text = ""
        while data := self.rfile.read1():
            socket.receive_data(data)
            for event in socket.events():
                if isinstance(event, CloseConnection):
                    return
                if isinstance(event, TextMessage):
                    text += event.data
                    if event.message_finished:
                        yield json.loads(text)
                        text = ""

    def _chunk(self, data):
        self.wfile.write(b"%x\r\n%b\r\n" % (len(data), data))

    def log_message(self, *args):
        pass

"""Hand-written loops on the real `anthropic` and `openai` clients, and a model on loopback."""

import asyncio
import json
import threading
from functools import cache, partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import anthropic
import httpx2
import openai

from plainhook import ToolError
from plainhook.adapters.sdk import (
    CAPABILITIES,
    CHAT_CAPABILITIES,
    AnthropicLoop,
    ChatLoop,
    ResponsesLoop,
)
from support.rig import wire_formats, wire_requests
from support.script import SESSION, USAGE, Driver, Outcome, plain_tools, spelt

SYSTEM = "Be brief."


def whole_message(turn, number):
    content = [{"type": "text", "text": "".join(turn["text"])}] if turn["text"] else []
    if "reasoning" in turn:
        content.insert(0, {"type": "thinking", "thinking": turn["reasoning"], "signature": "s"})
    if "tool" in turn:
        name, arguments = turn["tool"]
        content.append({"type": "tool_use", "id": f"t{number}", "name": name, "input": arguments})
    usage = {"input_tokens": USAGE["input"] - USAGE["cached"], "output_tokens": USAGE["output"]}
    usage["cache_read_input_tokens"] = USAGE["cached"]
    return {"type": "message", "role": "assistant", "content": content, "usage": usage}


def whole_chat(turn, number):
    message = {"role": "assistant", "content": "".join(turn["text"]) or None}
    if "reasoning" in turn:
        message["reasoning_content"] = turn["reasoning"]
    if "tool" in turn:
        function = {"name": turn["tool"][0], "arguments": json.dumps(turn["tool"][1])}
        message["tool_calls"] = [{"id": f"t{number}", "type": "function", "function": function}]
    usage = {"prompt_tokens": USAGE["input"], "completion_tokens": USAGE["output"]}
    usage["prompt_tokens_details"] = {"cached_tokens": USAGE["cached"]}
    return {"choices": [{"index": 0, "message": message}], "usage": usage}


def whole_response(turn, number):
    *_, completed = wire_formats.responses(turn, number)
    usage = {"input_tokens": USAGE["input"], "output_tokens": USAGE["output"]}
    usage["input_tokens_details"] = {"cached_tokens": USAGE["cached"]}
    return completed["response"] | {"usage": usage}


def message_events(turn, number):
    start, *rest = wire_formats.messages(turn, number)
    start["message"] |= {"role": "assistant", "content": []}
    return [start, *rest]


FORMATS = {
    "/v1/messages": (whole_message, message_events),
    "/v1/chat/completions": (whole_chat, wire_formats.chat),
    "/v1/responses": (whole_response, wire_formats.responses),
}


class Model(BaseHTTPRequestHandler):
    """Answers with `server.script`, whose entries are replies or whole response bodies."""

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.bodies.append(body)
        reply, number = self.server.script.pop(0), len(self.server.bodies)
        if isinstance(reply, dict) or reply.status:
            failure = {"error": {"message": "scripted failure"}}
            status = getattr(reply, "status", 200)
            return self.send(status, json.dumps(reply if status == 200 else failure).encode())
        tool = spelt(reply, oldString="old_string", newString="new_string")
        turn = {"text": reply.pieces} | ({"tool": tool} if reply.tool else {})
        turn |= {"reasoning": reply.thought} if reply.thought else {}
        whole, events = FORMATS[self.path]
        if body.get("stream"):
            stream = b"".join(map(wire_formats.sse, events(turn, number)))
            return self.send(200, stream, "text/event-stream")
        return self.send(200, json.dumps(whole(turn, number)).encode())

    def send(self, status, data, kind="application/json"):
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *arguments):
        pass


@cache
def server():
    """One for the whole test process, since a server and its clients are slow to build."""
    served = ThreadingHTTPServer(("127.0.0.1", 0), Model)
    threading.Thread(target=served.serve_forever, daemon=True).start()
    return served


def scripted(script):
    """Make the model answer with `script`, and return the list that gets the requests' bodies."""
    server().script, server().bodies = list(script), []
    return server().bodies


@cache
def client(kind):
    url = f"http://127.0.0.1:{server().server_port}" + (
        "" if "Anthropic" in kind.__name__ else "/v1"
    )
    transport = httpx2.AsyncClient if "Async" in kind.__name__ else httpx2.Client
    return kind(api_key="x", base_url=url, max_retries=0, http_client=transport(trust_env=False))


def anthropic_step(loop, history, names, chunks):
    tools = [{"name": name, "input_schema": {"type": "object"}} for name in names]
    request = loop.request(model="m", max_tokens=99, system=SYSTEM, messages=history, tools=tools)
    if chunks is None:
        response = client(anthropic.Anthropic).messages.create(**request)
    else:
        with client(anthropic.Anthropic).messages.stream(**request) as stream:
            chunks += loop.display_stream(stream.text_stream)
            response = stream.get_final_message()
    history.append({"role": "assistant", "content": response.content})
    return response, "".join(block.text for block in response.content if block.type == "text")


def chat_step(loop, history, names, chunks):
    tools = [{"type": "function", "function": {"name": name}} for name in names]
    messages = [{"role": "system", "content": SYSTEM}, *history]
    request = loop.request(model="m", messages=messages, tools=tools)
    if chunks is None:
        response = client(openai.OpenAI).chat.completions.create(**request)
    else:
        with client(openai.OpenAI).chat.completions.stream(**request) as stream:
            chunks += loop.display_stream(e.delta for e in stream if e.type == "content.delta")
            response = stream.get_final_completion()
    history.append(response.choices[0].message)
    return response, history[-1].content or ""


async def responses_step(loop, history, names, chunks):
    tools = [{"type": "function", "name": name} for name in names]
    request = await loop.arequest(model="m", instructions=SYSTEM, input=history, tools=tools)
    if chunks is None:
        response = await client(openai.AsyncOpenAI).responses.create(**request)
    else:
        async with client(openai.AsyncOpenAI).responses.stream(**request) as stream:
            deltas = (e.delta async for e in stream if e.type == "response.output_text.delta")
            chunks += [chunk async for chunk in loop.adisplay_stream(deltas)]
            response = await stream.get_final_response()
    history += response.output
    return response, response.output_text


def sync_turn(step, loop, history, invoke, *arguments):
    with loop.turn(history):
        while True:
            response, text = step(loop, history, *arguments)
            if not (more := loop.follow_up(response, invoke)):
                return text
            history += more


def async_turn(step, loop, history, invoke, *arguments):
    async def turn():
        async with loop.aturn(history):
            while True:
                response, text = await step(loop, history, *arguments)
                if not (more := await loop.afollow_up(response, invoke)):
                    return text
                history.extend(more)

    return asyncio.run(turn())


def seen(read, body):
    """What the rig reads of a body, and its system prompt, reasoning and images."""
    entries = body.get("messages") or body["input"]
    prompts = [entry for entry in entries if entry.get("role") == "system"]
    entries = [entry for entry in entries if entry not in prompts]
    request = read({"tools": []} | body | {"messages": entries, "input": entries})
    request.said = [text for text in request.said if text]
    request.system = json.dumps([body.get("system"), body.get("instructions"), prompts])
    for entry in entries:
        request.thoughts += filter(None, [entry.get("reasoning_content")])
        request.thoughts += [part["text"] for part in entry.get("summary", ())]
        parts = entry.get("content") or entry.get("output")
        for part in parts if isinstance(parts, list) else ():
            request.thoughts += filter(None, [part.get("thinking")])
            request.images += filter(None, [part.get("image_url", "").partition(",")[2]])
    return request


def run(kind, turn, read, options, script, *, root, extra=(), stream=False, **keywords):
    functions = {each.__name__: each for each in (*plain_tools(root, ToolError), *extra)}
    loop = kind(options, root=root, session_id=SESSION, **keywords)
    bodies, history = scripted(script), [{"role": "user", "content": "go"}]
    chunks = [] if stream else None

    def invoke(name, arguments):
        return functions[name](**arguments)

    text = turn(loop, history, invoke, list(functions), chunks)
    stored = json.loads(json.dumps(history, default=lambda each: each.to_dict(warnings=False)))
    requests = [seen(read, body) for body in bodies]
    return Outcome(requests, loop.display(text), seen(read, {"messages": stored}), [], chunks)


DRIVERS = [
    Driver(
        "anthropic-sdk",
        "Anthropic SDK",
        partial(run, AnthropicLoop, partial(sync_turn, anthropic_step), wire_requests.messages),
        CAPABILITIES,
    ),
    Driver(
        "chat-sdk",
        "OpenAI SDK, Chat Completions",
        partial(run, ChatLoop, partial(sync_turn, chat_step), wire_requests.chat),
        CHAT_CAPABILITIES,
    ),
    Driver(
        "responses-sdk",
        "OpenAI SDK, Responses",
        partial(run, ResponsesLoop, partial(async_turn, responses_step), wire_requests.responses),
        CAPABILITIES,
    ),
]

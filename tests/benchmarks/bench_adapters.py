"""A scripted run of 20 steps with the default plugins, beside a minimal hand-written peer.

The model is a provider's real client whose transport answers from memory, so nothing waits. The
peer has no host and no guard: through the framework's own hooks it replaces one character in the
transcript, and parses each written file to replace it in the comments.
"""

import asyncio
import json
import os
import subprocess
import tempfile
from dataclasses import replace
from functools import partial
from itertools import count, cycle
from pathlib import Path

import httpx2
from ast_grep_py import SgRoot
from harness import Figure, beside

from plainhook import Host

os.environ.update(PYDANTIC_AI_NO_VERSION_CHECK="1", PYDANTIC_AI_NO_BANNER="1")
os.environ["LANGSMITH_TRACING"] = "false"

NOWHERE = "http://127.0.0.1/v1"  # No request leaves the transport.
DASH = "\N{EM DASH}"
SAID = f"The total is wrong {DASH} I will look at the file, change it and check the result."
NUMBERS = count()
SOURCE = f"# Prices {DASH} in cents\n" + "total = price * count\n" * 40 + "limit = 1\n"
ROUND = [
    ("write_file", {"path": "prices.py", "content": SOURCE}),
    ("read_file", {"path": "prices.py"}),
    ("edit_file", {"path": "prices.py", "old_string": "limit = 1", "new_string": "limit = 2"}),
    ("shell", {"command": f"echo 'passed {DASH} 3 tests'"}),
]
CALLS = [(*call, f"call_{number}") for number, call in enumerate((ROUND * 5)[:19])]


def tools(root):
    def read_file(path: str) -> str:
        """Read a file."""
        return (root / path).read_text("utf-8")

    def write_file(path: str, content: str) -> str:
        """Write a file."""
        (root / path).write_text(content, "utf-8")
        return "Written."

    def edit_file(path: str, old_string: str, new_string: str) -> str:
        """Edit a file."""
        return write_file(path, read_file(path).replace(old_string, new_string))

    def shell(command: str) -> str:
        """Run a command."""
        return subprocess.run(command, shell=True, capture_output=True).stdout.decode()

    return [read_file, write_file, edit_file, shell]


def provider(client):
    """An HTTP client that plays the script as Anthropic's Messages or OpenAI's Responses."""
    steps = cycle([*([call] for call in CALLS), []])

    def answer(request):
        calls = next(steps)
        usage = {"input_tokens": 100, "output_tokens": 10}
        reply = {"id": f"reply_{os.urandom(4).hex()}", "model": "m", "usage": usage}
        text = f"{SAID} This is step {next(NUMBERS)}."  # No cache may have seen it.
        if request.url.path.endswith("/messages"):
            uses = [{"type": "tool_use", "name": n, "input": a, "id": i} for n, a, i in calls]
            reply |= {"type": "message", "role": "assistant"}
            reply |= {"content": [{"type": "text", "text": text}, *uses]}
            reply |= {"stop_reason": "tool_use" if calls else "end_turn"}
        else:
            said = {"type": "message", "id": reply["id"], "role": "assistant"}
            said |= {"content": [{"type": "output_text", "text": text, "annotations": []}]}
            uses = [
                {"type": "function_call", "name": n, "arguments": json.dumps(a), "call_id": i}
                for n, a, i in calls
            ]
            reply |= {"object": "response", "created_at": 0, "output": [said, *uses]}
            usage["total_tokens"] = 110
        return httpx2.Response(200, json=reply)

    return client(transport=httpx2.MockTransport(answer))


def openai_client():
    from openai import AsyncOpenAI

    return AsyncOpenAI(api_key="x", base_url=NOWHERE, http_client=provider(httpx2.AsyncClient))


def anthropic_client():
    from anthropic import Anthropic

    return Anthropic(api_key="x", base_url=NOWHERE, http_client=provider(httpx2.Client))


def plain(text):
    return text.replace(DASH, "-")


def with_plain_comments(arguments):
    if "content" not in arguments:
        return arguments
    tree = SgRoot(arguments["content"], "python").root()
    edits = [node.replace(plain(node.text())) for node in tree.find_all(kind="comment")]
    return arguments | {"content": tree.commit_edits(edits)}


def pydantic_ai(root, host):
    from pydantic_ai import Agent, ModelResponse, TextPart
    from pydantic_ai.capabilities import AbstractCapability
    from pydantic_ai.models.openai import OpenAIResponsesModel
    from pydantic_ai.providers.openai import OpenAIProvider

    from plainhook.adapters.pydantic_ai import Plainhook

    def rewritten(message):
        if not isinstance(message, ModelResponse):
            return message
        parts = [
            replace(part, content=plain(part.content)) if isinstance(part, TextPart) else part
            for part in message.parts
        ]
        return replace(message, parts=parts)

    class Peer(AbstractCapability):
        async def before_model_request(self, ctx, request_context):
            return replace(request_context, messages=[*map(rewritten, request_context.messages)])

        async def before_tool_execute(self, ctx, *, call, tool_def, args):
            return with_plain_comments(args)

    model = OpenAIResponsesModel("m", provider=OpenAIProvider(openai_client=openai_client()))
    agent = Agent(model, tools=tools(root), capabilities=[Plainhook(host) if host else Peer()])
    return lambda: asyncio.run(agent.run("go"))


def langchain(root, host):
    from langchain.agents import create_agent
    from langchain.agents.middleware import AgentMiddleware, hook_config
    from langchain_anthropic import ChatAnthropic

    from plainhook.adapters.langchain import PlainhookMiddleware

    def rewritten(message):
        if message.type != "ai":
            return message
        blocks = [b | {"text": plain(b["text"])} if "text" in b else b for b in message.content]
        return message.model_copy(update={"content": blocks})

    class Peer(AgentMiddleware):
        def wrap_model_call(self, request, handler):
            return handler(request.override(messages=[*map(rewritten, request.messages)]))

        def wrap_tool_call(self, request, handler):
            call = request.tool_call | {"args": with_plain_comments(request.tool_call["args"])}
            return handler(request.override(tool_call=call))

        @hook_config(can_jump_to=["model"])
        def after_agent(self, state, runtime):
            """Whatever runs a check at the end of a turn pays for this node."""

    client = provider(httpx2.Client)
    model = ChatAnthropic(model="m", api_key="x", base_url=NOWHERE, http_client=client)
    middleware = PlainhookMiddleware(host) if host else Peer()
    agent = create_agent(model, tools(root), middleware=[middleware])
    return partial(agent.invoke, {"messages": [("user", "go")]})


def openai_agents(root, host):
    from agents import Agent, OpenAIResponsesModel, RunConfig, Runner, function_tool

    from plainhook.adapters.openai_agents import wrap

    def rewritten(item):
        if item.get("role") != "assistant":
            return item
        return item | {
            "content": [part | {"text": plain(part["text"])} for part in item["content"]]
        }

    def peer_filter(call):
        return replace(call.model_data, input=[*map(rewritten, call.model_data.input)])

    def peer_tool(tool):
        async def invoke(context, text):
            arguments = with_plain_comments(json.loads(text))
            return await tool.on_invoke_tool(context, json.dumps(arguments))

        return replace(tool, on_invoke_tool=invoke)

    model = OpenAIResponsesModel("m", openai_client())
    agent = Agent("main", model=model, tools=[*map(function_tool, tools(root))])
    agent = wrap(agent, host) if host else agent.clone(tools=[*map(peer_tool, agent.tools)])
    config = RunConfig(tracing_disabled=True, call_model_input_filter=None if host else peer_filter)
    return lambda: asyncio.run(Runner.run(agent, "go", run_config=config, max_turns=20))


def anthropic_loop(root, host):
    from plainhook.adapters.sdk import AnthropicLoop

    class Peer:
        def request(self, messages, **rest):
            return {"messages": [*map(self.rewritten, messages)], **rest}

        def rewritten(self, message):
            if message["role"] != "assistant":
                return message
            blocks = [
                b.model_copy(update={"text": plain(b.text)}) if b.type == "text" else b
                for b in message["content"]
            ]
            return message | {"content": blocks}

        def follow_up(self, response, invoke):
            results = [
                {"type": "tool_result", "tool_use_id": block.id}
                | {"content": invoke(block.name, with_plain_comments(block.input))}
                for block in response.content
                if block.type == "tool_use"
            ]
            return results and [{"role": "user", "content": results}]

    client, functions = anthropic_client(), {each.__name__: each for each in tools(root)}
    offered = [{"name": name, "input_schema": {"type": "object"}} for name in functions]

    def run():
        loop = AnthropicLoop(host) if host else Peer()
        history, more = [], [{"role": "user", "content": "go"}]
        while more:
            history += more
            request = loop.request(model="m", max_tokens=99, messages=history, tools=offered)
            response = client.messages.create(**request)
            history.append({"role": "assistant", "content": response.content})
            more = loop.follow_up(response, lambda name, given: functions[name](**given))

    return run


FRAMEWORKS = {
    "Pydantic AI": pydantic_ai,
    "LangChain": langchain,
    "OpenAI Agents": openai_agents,
    "a loop on the anthropic SDK": anthropic_loop,
}


def contender(build, root, host):
    run, file = build(root, host), root / "prices.py"

    def checked():
        file.unlink(missing_ok=True)
        run()
        text = file.read_text("utf-8")
        assert text.endswith("limit = 2\n") and text.isascii()

    return checked


def measure():
    with tempfile.TemporaryDirectory() as folder, Host(root=folder) as host:
        for name, build in FRAMEWORKS.items():
            peer, ours = (contender(build, Path(folder), each) for each in (None, host))
            (ratio,) = beside(peer, ours, rounds=60)
            yield Figure(f"{name}: a run's time beside a hand-written peer", ratio, "<=", 1.15)

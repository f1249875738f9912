"""What an adapter and the default plugins add to a scripted run of 20 steps.

The script is played in two ways, and neither waits for anything: by the framework's own fake
model, and by a provider's real client whose transport answers from memory.
"""

import asyncio
import json
import os
import subprocess
import tempfile
from functools import partial
from itertools import cycle, product
from pathlib import Path

import httpx2
from harness import Figure, beside

from plainhook import Host

os.environ.update(PYDANTIC_AI_NO_VERSION_CHECK="1", PYDANTIC_AI_NO_BANNER="1")
os.environ["LANGSMITH_TRACING"] = "false"

NOWHERE = "http://127.0.0.1/v1"  # No request leaves the transport.
DASH = "\N{EM DASH}"
SAID = f"The total is wrong {DASH} I will look at the file, change it and check the result."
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
        if request.url.path.endswith("/messages"):
            uses = [{"type": "tool_use", "name": n, "input": a, "id": i} for n, a, i in calls]
            reply |= {"type": "message", "role": "assistant"}
            reply |= {"content": [{"type": "text", "text": SAID}, *uses]}
            reply |= {"stop_reason": "tool_use" if calls else "end_turn"}
        else:
            said = {"type": "message", "id": reply["id"], "role": "assistant"}
            said |= {"content": [{"type": "output_text", "text": SAID, "annotations": []}]}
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


def pydantic_ai(root, host, fake):
    from pydantic_ai import Agent, ModelResponse, TextPart, ToolCallPart
    from pydantic_ai.models.function import FunctionModel
    from pydantic_ai.models.openai import OpenAIResponsesModel
    from pydantic_ai.providers.openai import OpenAIProvider

    from plainhook.adapters.pydantic_ai import Plainhook

    async def answer(messages, info):
        step = len(messages) // 2
        return ModelResponse([TextPart(SAID), *(ToolCallPart(*c) for c in CALLS[step : step + 1])])

    if fake:
        model = FunctionModel(answer)
    else:
        model = OpenAIResponsesModel("m", provider=OpenAIProvider(openai_client=openai_client()))
    agent = Agent(model, tools=tools(root), capabilities=[Plainhook(host)] if host else [])
    return lambda: asyncio.run(agent.run("go"))


def langchain(root, host, fake, middleware=()):
    from langchain.agents import create_agent
    from langchain_anthropic import ChatAnthropic
    from langchain_core.language_models import GenericFakeChatModel
    from langchain_core.messages import AIMessage

    from plainhook.adapters.langchain import PlainhookMiddleware

    class Fake(GenericFakeChatModel):
        def bind_tools(self, tools, **_):
            return self

    if fake:
        steps = cycle([*([{"name": n, "args": a, "id": i}] for n, a, i in CALLS), []])
        model = Fake(messages=(AIMessage(SAID, tool_calls=calls) for calls in steps))
    else:
        client = provider(httpx2.Client)
        model = ChatAnthropic(model="m", api_key="x", base_url=NOWHERE, http_client=client)
    middleware = [PlainhookMiddleware(host)] if host else middleware
    agent = create_agent(model, tools(root), middleware=middleware)
    return partial(agent.invoke, {"messages": [("user", "go")]})


def empty_middleware():
    """The hooks that ours has, doing nothing."""
    from langchain.agents.middleware import AgentMiddleware, hook_config

    class Empty(AgentMiddleware):
        def wrap_model_call(self, request, handler):
            return handler(request)

        wrap_tool_call = wrap_model_call

        @hook_config(can_jump_to=["model"])
        def after_agent(self, state, runtime):
            pass

    return Empty()


def bare_middleware():
    """No host, plugin or guard: it replaces one character in the transcript, and parses a write."""
    from ast_grep_py import SgRoot

    from plainhook.adapters.langchain.messages import retold
    from plainhook.adapters.langchain.middleware import _with_signature

    class Bare(type(empty_middleware())):
        @_with_signature
        def wrap_model_call(self, request, handler):
            plain = [retold(m, lambda text: text.replace(DASH, "-")) for m in request.messages]
            return handler(request.override(messages=plain))

        @_with_signature
        def wrap_tool_call(self, request, handler):
            if content := request.tool_call["args"].get("content"):
                SgRoot(content, "python").root().find_all(kind="comment")
            return handler(request)

    return Bare()


def openai_agents(root, host, fake):
    from agents import Agent, OpenAIResponsesModel, RunConfig, Runner, function_tool
    from agents.testing import ScriptedModel, assistant_message, function_call

    from plainhook.adapters.openai_agents import wrap

    model = ScriptedModel() if fake else OpenAIResponsesModel("m", openai_client())
    agent = Agent("main", model=model, tools=[*map(function_tool, tools(root))])
    agent = wrap(agent, host) if host else agent

    def run():
        if fake:
            for name, arguments, id_ in CALLS:
                said = assistant_message(SAID, item_id=f"msg_{id_}")
                model.enqueue([said, function_call(name, arguments, call_id=id_)])
            model.enqueue([assistant_message(SAID)])
        config = RunConfig(tracing_disabled=True)
        asyncio.run(Runner.run(agent, "go", run_config=config, max_turns=20))

    return run


FRAMEWORKS = {"Pydantic AI": pydantic_ai, "LangChain": langchain, "OpenAI Agents": openai_agents}
MODELS = {"a real client": False, "its fake model": True}


def contender(build, host, root, fake):
    run, file = build(root, host, fake), root / "prices.py"

    def checked():
        file.unlink(missing_ok=True)
        run()
        text = file.read_text("utf-8")
        assert text.endswith("limit = 2\n") and text.isascii() == bool(host and host.plugins)

    return checked


def measure():
    with tempfile.TemporaryDirectory() as folder, Host(root=folder) as host:
        off = Host({plugin.name: False for plugin in host.plugins}, root=folder)
        for (name, build), (model, fake) in product(FRAMEWORKS.items(), MODELS.items()):
            setups = {"the adapter alone": (build, off), "default plugins": (build, host)}
            if build is langchain:
                for what, peer in ("an empty", empty_middleware()), ("a bare", bare_middleware()):
                    setups[f"{what} middleware"] = partial(build, middleware=[peer]), None
            runs = [
                contender(*each, Path(folder), fake) for each in [(build, None), *setups.values()]
            ]
            for what, ratio in zip(setups, beside(*runs, rounds=60), strict=True):
                yield Figure(f"{name} on {model}, {what}: added", 100 * (ratio - 1), "<", 10, "%")

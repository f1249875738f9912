"""LangChain, sync and async, and deepagents on a real directory."""

import asyncio
import json
from functools import partial
from typing import Any

from deepagents import create_deep_agent
from deepagents.backends import FilesystemBackend
from langchain.agents import create_agent
from langchain_core.language_models import GenericFakeChatModel
from langchain_core.messages import AIMessage, AIMessageChunk
from langchain_core.outputs import ChatGenerationChunk
from langchain_core.tools import StructuredTool, ToolException

from plainhook.adapters.langchain import CAPABILITIES, PlainhookMiddleware
from support.script import (
    SESSION,
    USAGE,
    Driver,
    Outcome,
    ProviderError,
    Request,
    plain_tools,
    spelt,
)

CONFIG = {"configurable": {"thread_id": SESSION}}


def seen(messages):
    request = Request()
    for message in messages:
        blocks = [] if isinstance(message.content, str) else message.content
        request.thoughts += [b["reasoning"] for b in blocks if "reasoning" in b]
        request.images += [b["base64"] for b in blocks if "base64" in b]
        if message.type == "system":
            request.system += message.text
        elif message.text or message.type == "tool":
            lists = {"human": request.user, "tool": request.results}
            lists.get(message.type, request.said).append(str(message.text))
    return request


class Scripted(GenericFakeChatModel):
    """The stock fake, which also takes tools, records requests and streams tool calls."""

    requests: Any
    model_name: str = "m"
    offered: list = []

    def bind_tools(self, tools, **_):
        self.offered = [tool.name for tool in tools]
        return self

    def _generate(self, messages, *arguments, **keywords):
        self.requests.append(seen(messages))
        self.requests[-1].tools = self.offered
        result = super()._generate(messages, *arguments, **keywords)
        if status := result.generations[0].message.response_metadata.get("status"):
            raise ProviderError(status)
        return result

    def _stream(self, messages, *arguments, **keywords):
        message = self._generate(messages).generations[0].message
        text = str(message.text)
        contents = [text[start : start + 3] for start in range(0, len(text), 3)]
        if isinstance(message.content, list):
            blocks = [[{"type": "text", "text": piece, "index": 1}] for piece in contents]
            contents = [[{**message.content[0], "index": 0}], *blocks]
        for content in contents:
            yield ChatGenerationChunk(message=AIMessageChunk(content))
        calls = [{**c, "args": json.dumps(c["args"]), "index": 0} for c in message.tool_calls]
        last = AIMessageChunk("", tool_call_chunks=calls, usage_metadata=message.usage_metadata)
        yield ChatGenerationChunk(message=last)


def scripted(script, requests, virtual=False):
    usage = {
        "input_tokens": USAGE["input"],
        "output_tokens": USAGE["output"],
        "total_tokens": USAGE["input"] + USAGE["output"],
        "input_token_details": {"cache_read": USAGE["cached"]},
    }

    def message(number, reply):
        keys = {"oldString": "old_string", "newString": "new_string"}
        tool, arguments = spelt(reply, **keys, path="file_path" if virtual else "path")
        if "file_path" in arguments:
            arguments["file_path"] = f"/{arguments['file_path']}"
        blocks = [
            {"type": "reasoning", "reasoning": reply.thought},
            {"type": "text", "text": reply.text},
        ]
        return AIMessage(
            blocks if reply.thought else reply.text,
            tool_calls=[{"name": tool, "args": arguments, "id": f"call_{number}"}] if tool else [],
            usage_metadata=usage,
            response_metadata={"status": reply.status},
        )

    return Scripted(messages=(message(*each) for each in enumerate(script, 1)), requests=requests)


def run(options, script, *, root, extra=(), stream=False, mode="sync", **keywords):
    requests = []
    functions = plain_tools(root, ToolException)[-1 if mode == "deep" else 0 :]
    tools = [StructuredTool.from_function(f, handle_tool_error=True) for f in (*functions, *extra)]
    backend = FilesystemBackend(root)
    create = partial(create_deep_agent, backend=backend) if mode == "deep" else create_agent
    agent = create(
        scripted(script, requests, virtual=mode == "deep"),
        tools,
        system_prompt="Be brief.",
        middleware=[PlainhookMiddleware(options, root=root, **keywords)],
    )
    start = {"input": {"messages": [("user", "go")]}, "config": CONFIG}
    start["stream_mode"] = ["values", "messages"] if stream else ["values"]

    async def collect():
        return [event async for event in agent.astream(**start)]

    events = asyncio.run(collect()) if mode == "async" else list(agent.stream(**start))
    history = [value for kind, value in events if kind == "values"][-1]["messages"]
    tokens = [value[0] for kind, value in events if kind == "messages"]
    chunks = [str(token.text) for token in tokens if isinstance(token, AIMessage)]
    kept = [message.artifact for message in history if message.type == "tool"]
    return Outcome(requests, str(history[-1].text), seen(history), kept, chunks)


DRIVERS = [
    Driver("langchain", "LangChain", run, CAPABILITIES),
    Driver("langchain-async", "LangChain", partial(run, mode="async"), CAPABILITIES),
    Driver("deepagents", "LangChain", partial(run, mode="deep"), CAPABILITIES),
]

"""Strands Agents, with file tools such as a user writes."""

import base64
import json

import strands
from strands.models import Model

from plainhook.adapters.strands import CAPABILITIES, Plainhook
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


def seen(messages):
    request = Request()
    for message in messages:
        for block in message["content"]:
            match block:
                case {"toolResult": {"content": content}}:
                    request.results.append("\n".join(b["text"] for b in content if "text" in b))
                    images = (b["image"]["source"]["bytes"] for b in content if "image" in b)
                    request.images += [base64.b64encode(image).decode() for image in images]
                case {"reasoningContent": {"reasoningText": {"text": text}}}:
                    request.thoughts.append(text)
                case {"text": text}:
                    (request.said if message["role"] == "assistant" else request.user).append(text)
    return request


class Scripted(Model):
    def __init__(self, script, translate=None):
        self.replies, self.requests = iter(script), []
        self.translate = translate or (
            lambda reply: spelt(reply, oldString="old_string", newString="new_string")
        )

    def get_config(self):
        return {"model_id": "m", "context_window_limit": 10**7}

    update_config = structured_output = None

    async def stream(self, messages, tool_specs=None, system_prompt=None, **_):
        self.requests.append(request := seen(messages))
        request.system, request.tools = system_prompt, [spec["name"] for spec in tool_specs]
        if (reply := next(self.replies)).status:
            raise ProviderError(reply.status)
        tool, arguments = self.translate(reply)
        yield {"messageStart": {"role": "assistant"}}
        thoughts = [{"reasoningContent": {"text": reply.thought}}] if reply.thought else []
        for deltas in filter(None, (thoughts, [{"text": piece} for piece in reply.pieces])):
            for delta in deltas:
                yield {"contentBlockDelta": {"delta": delta}}
            yield {"contentBlockStop": {}}
        if tool:
            use = {"name": tool, "toolUseId": f"call_{len(self.requests)}"}
            yield {"contentBlockStart": {"start": {"toolUse": use}}}
            yield {"contentBlockDelta": {"delta": {"toolUse": {"input": json.dumps(arguments)}}}}
            yield {"contentBlockStop": {}}
        yield {"messageStop": {"stopReason": "tool_use" if tool else "end_turn"}}
        usage = {"inputTokens": USAGE["input"], "outputTokens": USAGE["output"]}
        usage |= {"totalTokens": sum(usage.values()), "cacheReadInputTokens": USAGE["cached"]}
        yield {"metadata": {"usage": usage, "metrics": {"latencyMs": 0}}}


class InOneSession(strands.Agent):
    session_id = SESSION


def run(options, script, *, root, extra=(), stream=False, **keywords):
    model, chunks = Scripted(script), []
    agent = InOneSession(
        model=model,
        system_prompt="Be brief.",
        tools=[strands.tool(each) for each in (*plain_tools(root, ValueError), *extra)],
        plugins=[Plainhook(options, root=root, **keywords)],
        callback_handler=lambda **event: chunks.append(event.get("data", "")),
    )
    output = "".join(seen([agent("go").message]).said)
    return Outcome(model.requests, output, seen(agent.messages), chunks=chunks)


DRIVERS = [Driver("strands", "Strands", run, CAPABILITIES)]

"""Pydantic AI, with the file tools of its harness."""

import asyncio
import json
import os

from pydantic_ai import Agent, ModelRetry
from pydantic_ai.exceptions import ModelHTTPError
from pydantic_ai.messages import ModelResponse, TextPart, ThinkingPart, ToolCallPart
from pydantic_ai.models.function import DeltaThinkingPart, DeltaToolCall, FunctionModel
from pydantic_ai.usage import RequestUsage
from pydantic_ai_harness import FileSystem

from plainhook.adapters.pydantic_ai import CAPABILITIES, Plainhook
from support.script import SESSION, USAGE, Driver, Outcome, Request, plain_tools, spelt

os.environ.update(PYDANTIC_AI_NO_VERSION_CHECK="1", PYDANTIC_AI_NO_BANNER="1")


def seen(messages):
    request = Request()
    for part in (part for message in messages for part in message.parts):
        if part.part_kind == "tool-return":
            request.results.append(part.model_response_str(wrap_if_error=False))
            request.images += [file.base64 for file in part.files]
        lists = {"text": request.said, "thinking": request.thoughts, "user-prompt": request.user}
        if part.part_kind in lists:
            lists[part.part_kind].append(part.content)
    return request


def scripted(script, requests):
    replies = iter(script)

    def answer(messages, info):
        requests.append(seen(messages))
        requests[-1].tools = [tool.name for tool in info.function_tools]
        prompt = info.model_request_parameters.instruction_parts or ()
        requests[-1].system = "\n".join(part.content for part in prompt)
        if (reply := next(replies)).status:
            raise ModelHTTPError(reply.status, "m", "scripted", headers={"Retry-After": "0"})
        return reply, *spelt(reply, oldString="old_text", newString="new_text")

    async def whole(messages, info):
        reply, tool, arguments = answer(messages, info)
        parts = [ThinkingPart(reply.thought)] if reply.thought else []
        parts += [TextPart(reply.text)] if reply.text else []
        parts += [ToolCallPart(tool, arguments, f"call_{len(requests)}")] if tool else []
        usage = RequestUsage(
            input_tokens=USAGE["input"],
            output_tokens=USAGE["output"],
            cache_read_tokens=USAGE["cached"],
        )
        return ModelResponse(parts, usage=usage)

    async def streamed(messages, info):
        reply, tool, arguments = answer(messages, info)
        if reply.thought:
            yield {0: DeltaThinkingPart(content=reply.thought)}
        for piece in reply.pieces:
            yield piece
        if tool:
            yield {1: DeltaToolCall(tool, json.dumps(arguments))}

    return FunctionModel(whole, stream_function=streamed, model_name="m")


def run(options, script, *, root, extra=(), stream=False, **keywords):
    requests, chunks = [], []
    agent = Agent(
        scripted(script, requests),
        instructions="Be brief.",
        tools=[plain_tools(root, ModelRetry)[-1], *extra],
        capabilities=[FileSystem(working_dir=root), Plainhook(options, root=root, **keywords)],
    )

    async def listen(_, events):
        async for event in events:
            if event.event_kind == "part_start" and event.part.part_kind == "text":
                chunks.append(event.part.content)
            elif event.event_kind == "part_delta" and event.delta.part_delta_kind == "text":
                chunks.append(event.delta.content_delta)

    handler = listen if stream else None
    result = asyncio.run(agent.run("go", conversation_id=SESSION, event_stream_handler=handler))
    history = result.all_messages()
    kept = [p.metadata for m in history for p in m.parts if p.part_kind == "tool-return"]
    return Outcome(requests, result.output, seen(history), kept, chunks)


DRIVERS = [Driver("pydantic-ai", "Pydantic AI", run, CAPABILITIES)]

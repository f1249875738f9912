"""Google ADK, with file tools such as a user writes."""

import asyncio
import base64
import json

from google.adk.agents import LlmAgent, RunConfig
from google.adk.agents.run_config import StreamingMode
from google.adk.apps import App
from google.adk.models import BaseLlm, LlmResponse
from google.adk.runners import InMemoryRunner
from google.genai import types

from plainhook.adapters.adk import CAPABILITIES, Plainhook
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


def seen(contents, is_stored=False):
    request = Request()
    for content in filter(None, contents):
        for part in content.parts:
            if response := part.function_response:
                if response.name == "plainhook_continue" and is_stored:
                    continue
                first, *others = response.response.values()
                is_text = isinstance(first, str) and not others
                request.results.append(first if is_text else json.dumps(response.response))
                images = (each.inline_data.data for each in response.parts or ())
                request.images += [base64.b64encode(image).decode() for image in images]
            elif part.thought:
                request.thoughts.append(part.text)
            elif part.text:
                (request.said if content.role == "model" else request.user).append(part.text)
    return request


def scripted(script, requests):
    replies = iter(script)

    def response(parts, **fields):
        return LlmResponse(content=types.Content(role="model", parts=parts), **fields)

    class Scripted(BaseLlm):
        async def generate_content_async(self, llm_request, stream=False):
            requests.append(seen(llm_request.contents))
            config = llm_request.config
            requests[-1].system = config.system_instruction
            requests[-1].tools = [each.name for each in config.tools[0].function_declarations]
            if (reply := next(replies)).status:
                raise ProviderError(reply.status)
            for piece in reply.pieces if stream else ():
                yield response([types.Part(text=piece)], partial=True)
            tool, arguments = spelt(reply, oldString="old_string", newString="new_string")
            parts = [types.Part(text=reply.thought, thought=True)] if reply.thought else []
            parts += [types.Part(text=reply.text)] if reply.text else []
            parts += [types.Part.from_function_call(name=tool, args=arguments)] if tool else []
            usage = types.GenerateContentResponseUsageMetadata(
                prompt_token_count=USAGE["input"],
                candidates_token_count=USAGE["output"],
                cached_content_token_count=USAGE["cached"],
            )
            yield response(parts, usage_metadata=usage)

    return Scripted(model="m")


async def converse(agent, plugin, stream=False):
    """The events of one run, and those that the session keeps."""
    runner = InMemoryRunner(app=App(name="app", root_agent=agent, plugins=[plugin]))
    ids = {"user_id": "u", "session_id": SESSION}
    await runner.session_service.create_session(app_name="app", **ids)
    config = RunConfig(streaming_mode=StreamingMode.SSE if stream else StreamingMode.NONE)
    running = runner.run_async(**ids, new_message=types.UserContent("go"), run_config=config)
    events = [event async for event in running]
    return events, (await runner.session_service.get_session(app_name="app", **ids)).events


def run(options, script, *, root, extra=(), stream=False, **keywords):
    requests = []
    agent = LlmAgent(
        name="agent",
        model=scripted(script, requests),
        instruction="Be brief.",
        tools=[*plain_tools(root, ValueError), *extra],
        on_tool_error_callback=lambda tool, args, tool_context, error: {"error": str(error)},
    )
    events, stored = asyncio.run(converse(agent, Plainhook(options, root=root, **keywords), stream))
    chunks = [event.content.parts[0].text for event in events if event.partial]
    output = "".join(seen([events[-1].content]).said)
    return Outcome(
        requests, output, seen((event.content for event in stored), is_stored=True), chunks=chunks
    )


DRIVERS = [Driver("adk", "Google ADK", run, CAPABILITIES)]

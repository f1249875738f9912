"""The OpenAI Agents SDK."""

import asyncio

from agents import Agent, RunConfig, Runner, Usage, function_tool
from agents.testing import ModelStep, ScriptedModel, assistant_message, function_call
from openai.types.responses import ResponseReasoningItem

from plainhook.adapters.openai_agents import CAPABILITIES, wrap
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


def seen(items):
    request = Request()
    for item in items:
        body = item.get("output", item.get("summary") or item.get("content")) or []
        blocks = [{"text": body}] if isinstance(body, str) else body
        text = "\n".join(block.get("text", block.get("stdout", "")) for block in blocks)
        request.images += [b["image_url"].partition(",")[2] for b in blocks if "image_url" in b]
        if item.get("role") == "system":
            request.system += text
        elif item.get("role"):
            (request.user if item["role"] == "user" else request.said).append(text)
        elif item["type"] == "reasoning":
            request.thoughts.append(text)
        elif item["type"].endswith("_output"):
            request.results.append(text.strip("\n") if request.images else text)
    return request


class Scripted(ScriptedModel):
    """The stock fake, which sends text in one delta, made to send it in small ones."""

    model = "m"

    async def stream_response(self, *arguments, **keywords):
        async for event in super().stream_response(*arguments, **keywords):
            if event.type != "response.output_text.delta":
                yield event
                continue
            for start in range(0, len(event.delta), 3):
                yield event.model_copy(update={"delta": event.delta[start : start + 3]})


def step(number, reply):
    """A reply of the script. Anything else is an output item, as the SDK has it."""
    if not hasattr(reply, "thought"):
        return [reply]
    if reply.status:
        return ModelStep.raise_error(ProviderError(reply.status))
    tool, arguments = spelt(reply, oldString="old_string", newString="new_string")
    summary = [{"type": "summary_text", "text": reply.thought}]
    thought = ResponseReasoningItem(id=f"rs_{number}", type="reasoning", summary=summary)
    output = [thought] if reply.thought else []
    output += [assistant_message(reply.text, item_id=f"msg_{number}")] if reply.text else []
    output += [function_call(tool, arguments, call_id=f"call_{number}")] if tool else []
    total = USAGE["input"] + USAGE["output"]
    usage = Usage(1, USAGE["input"], output_tokens=USAGE["output"], total_tokens=total)
    usage.input_tokens_details.cached_tokens = USAGE["cached"]
    return ModelStep(output, usage)


def scripted(script):
    return Scripted([step(*each) for each in enumerate(script, 1)])


def play(agent, model, /, *, stream=False, session=None, max_turns=30, **config):
    config = RunConfig(tracing_disabled=True, group_id=SESSION, **config)
    start = {"run_config": config, "max_turns": max_turns, "session": session}
    chunks = []

    async def streamed():
        result = Runner.run_streamed(agent, "go", **start)
        async for event in result.stream_events():
            if getattr(getattr(event, "data", None), "type", "") == "response.output_text.delta":
                chunks.append(event.data.delta)
        return result

    result = asyncio.run(streamed() if stream else Runner.run(agent, "go", **start))
    requests = [seen(call.input) for call in model.calls]
    for request, call in zip(requests, model.calls, strict=True):
        request.tools = [tool.name for tool in call.tools]
        request.system = (call.system_instructions or "") + request.system
    data = [i.custom_data or {} for i in result.new_items if i.type == "tool_call_output_item"]
    kept = [each.get("raw", each or None) for each in data]
    return Outcome(requests, result.final_output, seen(result.to_input_list()), kept, chunks)


def run(options, script, *, root, extra=(), stream=False, **keywords):
    model = scripted(script)
    tools = [function_tool(f) for f in (*plain_tools(root, ValueError), *extra)]
    agent = Agent("main", instructions="Be brief.", model=model, tools=tools)
    return play(wrap(agent, options, root=root, **keywords), model, stream=stream)


DRIVERS = [Driver("openai-agents", "OpenAI Agents", run, CAPABILITIES)]

"""The agent's tools go through the hooks, and the plugins' tools are offered to the agent."""

import base64
import json
from typing import Any

import attrs
from strands import Agent
from strands.hooks import AfterToolCallEvent, BeforeToolCallEvent
from strands.sandbox.not_a_sandbox_local_environment import NotASandboxLocalEnvironment
from strands.tools import PythonAgentTool

from plainhook import Json, Refused, copy_json
from plainhook.adapters import kit


def offer(agent: Agent, session: kit.Session) -> set[str]:
    """Register the plugins' tools, and return their names. The agent's own win a clash."""

    async def run(tool_use: Any, **_: Any) -> Any:
        result = await session.call_tool(tool_use["name"], tool_use["input"])
        content: list[Json] = [{"text": result.text}]
        for image in result.images:
            source = {"bytes": base64.b64decode(image.data)}
            content.append({"image": {"format": image.mime.partition("/")[2], "source": source}})
        status = "error" if result.is_error else "success"
        return {"toolUseId": tool_use["toolUseId"], "status": status, "content": content}

    offered = set()
    for tool in session.host.tools:
        if tool.name in agent.tool_names:
            kit.report_clash(tool.name)
            continue
        schema = {"json": copy_json(tool.parameters)}  # Strands changes it in place.
        spec: Any = {"name": tool.name, "description": tool.description, "inputSchema": schema}
        agent.tool_registry.register_tool(PythonAgentTool(tool.name, spec, run))
        offered.add(tool.name)
    return offered


async def before(session: kit.Session, event: BeforeToolCallEvent) -> None:
    """Let plugins change or refuse a call. The history keeps the call as the model sent it."""
    use = event.tool_use
    if isinstance(use["input"], dict):
        try:
            arguments = await _call(session, event).before(use["name"], use["input"])
            event.tool_use = {**use, "input": arguments}
        except Refused as refusal:
            event.cancel_tool = str(refusal)


async def after(session: kit.Session, event: AfterToolCallEvent) -> None:
    """Let plugins change a call's result."""
    use, result = event.tool_use, event.result
    if not isinstance(use["input"], dict):
        return
    call = _call(session, event)
    call.resume(use["name"], use["input"])
    items = [_item(block) for block in result["content"]]
    output = kit.Output(items, failed=result["status"] == "error")
    structured = None
    is_command = session.adapter.tools.find(use["name"], use["input"]).tool == "shell"
    # Strands' own shell tool answers with one JSON object.
    if is_command and not output.failed and len(items) == 1 and isinstance(output.value, dict):
        structured = kit.JsonResult(output.value, is_command=True)
        output = structured.output
    # A call that a script or another tool makes is in no cycle of the agent's loop.
    for_program = "event_loop_cycle_id" not in event.invocation_state
    output = await call.after(attrs.evolve(output, verbatim=for_program))
    if output.changed and not for_program:
        texts = (
            [json.dumps(structured.changed_to(output), ensure_ascii=False)] if structured else []
        )
        blocks = [
            {"text": item} if isinstance(item, str) else item for item in texts or output.items
        ]
        event.result = {**result, "content": blocks}  # type: ignore[typeddict-item]


def result_text(result: Any) -> str:
    """All the text of a tool's result."""
    return kit.Output([_item(block) for block in result["content"]]).text


def _item(block: Any) -> Any:
    if "json" in block:
        return json.dumps(block["json"], ensure_ascii=False, default=str)
    return block.get("text", block)


def _call(session: kit.Session, event: BeforeToolCallEvent | AfterToolCallEvent) -> kit.Call:
    is_local = isinstance(event.agent.sandbox, NotASandboxLocalEnvironment)
    is_local &= not event.tool_use["name"].startswith("sandbox_")  # A sandbox's own tools.
    return kit.Call(session, event.tool_use["toolUseId"], kit.HERE if is_local else kit.ELSEWHERE)

"""Offers the plugins' tools to an ADK agent."""

import base64
import json

from google.adk.agents import Context
from google.adk.models.llm_request import LlmRequest
from google.adk.tools.base_tool import BaseTool
from google.genai import types

from plainhook import Json
from plainhook.adapters import kit

CONTINUE = "plainhook_continue"
"""A tool that does nothing. ADK asks the model again only after a tool call, so a failed gate or a
retry adds a call of this one to the reply. The model is shown neither the tool nor its calls."""


ANSWER = "set_model_response"
"""ADK's tool by which an agent with an `output_schema` and tools gives its final answer."""


class OwnTool(BaseTool):
    """A plugin's tool, or `CONTINUE`. The hooks run inside it."""

    def __init__(self, name: str, session: kit.Session) -> None:
        super().__init__(name=name, description="")
        self._session = session

    async def run_async(self, *, args: Json, tool_context: Context) -> Json:
        if self.name == CONTINUE:
            return {"result": "ok"}
        result = await self._session.call_tool(self.name, args)
        if result.is_error:
            return {"error": result.text}
        images = [
            types.Part.from_bytes(data=base64.b64decode(image.data), mime_type=image.mime)
            for image in result.images
        ]
        return {"result": result.text} | {f"image{at}": image for at, image in enumerate(images)}


def continuing_call() -> types.Part:
    """A part of a reply that makes ADK send another request."""
    return types.Part.from_function_call(name=CONTINUE, args={})


def continued(parts: list[types.Part]) -> list[types.Part]:
    """A final reply, changed so that the run goes on. An `ANSWER` call becomes text."""
    spoken = [
        types.Part(text=json.dumps(part.function_call.args, ensure_ascii=False))
        if part.function_call
        else part
        for part in parts
    ]
    return [*spoken, continuing_call()]


def offer(request: LlmRequest, session: kit.Session) -> None:
    """Add the plugins' tools to a request. If the agent has a tool of the same name, that wins."""
    request.tools_dict[CONTINUE] = OwnTool(CONTINUE, session)
    if _excludes_functions(request.config):
        return
    declarations = []
    for tool in session.host.tools:
        if tool.name in request.tools_dict:
            kit.report_clash(tool.name)
            continue
        request.tools_dict[tool.name] = OwnTool(tool.name, session)
        declarations.append(
            types.FunctionDeclaration(
                name=tool.name, description=tool.description, parameters_json_schema=tool.parameters
            )
        )
    if not declarations:
        return
    # Some of ADK's models read only the first entry that has declarations.
    entries = request.config.tools = list(request.config.tools or ())
    for at, entry in enumerate(entries):
        if isinstance(entry, types.Tool) and entry.function_declarations:
            joined = [*entry.function_declarations, *declarations]
            entries[at] = entry.model_copy(update={"function_declarations": joined})
            return
    entries.append(types.Tool(function_declarations=declarations))


def is_constrained(config: types.GenerateContentConfig) -> bool:
    """Whether the reply must follow a schema."""
    return bool(config.response_schema or config.response_json_schema)


def _excludes_functions(config: types.GenerateContentConfig) -> bool:
    """Whether a first function could get the request rejected.

    Many Gemini models take none beside a schema, or beside a built-in tool such as Google Search.
    """
    entries = config.tools or ()
    has_functions = any(getattr(entry, "function_declarations", None) for entry in entries)
    return not has_functions and (bool(entries) or is_constrained(config))

"""What is particular to deepagents: its backends' paths, and its subagents."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from langchain.agents.middleware import AgentMiddleware, ToolCallRequest

from plainhook.adapters.kit import ELSEWHERE, HERE, Files
from plainhook.adapters.langchain._internals import backend_of, is_from_deepagents, subagents_of


def files(request: ToolCallRequest, backend: Any) -> Files:
    """Where a call's files are. With no `backend`, a deepagents tool is asked for its own."""
    if not is_from_deepagents(request.tool, "filesystem"):
        return HERE
    from deepagents.backends import CompositeBackend, FilesystemBackend

    arguments = request.tool_call["args"]
    path = "/" + str(arguments.get("file_path") or arguments.get("path") or "").lstrip("/")
    backend, mount = backend or backend_of(request.tool), ""
    while isinstance(backend, CompositeBackend):
        routes = [(mount + prefix.rstrip("/"), each) for prefix, each in backend.sorted_routes]
        taken = (route for route in routes if f"{path}/".startswith(f"{route[0]}/"))
        mount, backend = next(taken, (mount, backend.default))
    if not isinstance(backend, FilesystemBackend):
        return ELSEWHERE
    return Files(folder=backend.cwd if backend.virtual_mode else Path("/"), mount=mount or "/")


def covered(request: ToolCallRequest, ours: AgentMiddleware[Any, Any, Any]) -> ToolCallRequest:
    """Subagents inherit no middleware, so a call of `task` gets a tool that has `ours` added."""
    if not is_from_deepagents(request.tool, "subagents"):
        return request
    from deepagents import SubAgentMiddleware
    from deepagents.backends import StateBackend

    subagents, arguments = subagents_of(request.tool)
    spec: Any = subagents.get(str(request.tool_call["args"].get("subagent_type")))
    if spec is None or "runnable" in spec:
        return request
    theirs = spec.get("middleware", [])
    if any(isinstance(each, type(ours)) for each in theirs):
        return request
    spec = {**spec, "middleware": [*theirs, ours]}
    # The backend is unused: the spec's own middleware holds the real one.
    rebuilt = SubAgentMiddleware[Any, Any](backend=StateBackend(), subagents=[spec], **arguments)
    return replace(request, tool=rebuilt.tools[0])

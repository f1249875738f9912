"""What is particular to deepagents: its backends' paths, and its subagents.

It tells a middleware of neither, so both are read from the closures of its tools. Where that
fails, files count as not on this disk, and the user is told how to reach the subagents.
"""

import inspect
import logging
from dataclasses import replace
from pathlib import Path
from typing import Any

from langchain.agents.middleware import AgentMiddleware, ToolCallRequest
from langchain_core.tools import BaseTool

from plainhook.adapters.kit import ELSEWHERE, HERE, Files

log = logging.getLogger("plainhook")


def files(request: ToolCallRequest) -> Files:
    if not _comes_from(request.tool, "deepagents.middleware.filesystem"):
        return HERE
    from deepagents.backends import CompositeBackend, FilesystemBackend

    arguments = request.tool_call["args"]
    path = "/" + str(arguments.get("file_path") or arguments.get("path") or "").lstrip("/")
    backend, mount = getattr(_closure(request.tool).get("self"), "backend", None), ""
    while isinstance(backend, CompositeBackend):
        routes = [(mount + prefix.rstrip("/"), each) for prefix, each in backend.sorted_routes]
        taken = (route for route in routes if f"{path}/".startswith(f"{route[0]}/"))
        mount, backend = next(taken, (mount, backend.default))
    if not isinstance(backend, FilesystemBackend):
        return ELSEWHERE
    return Files(folder=backend.cwd if backend.virtual_mode else Path("/"), mount=mount or "/")


class Subagents:
    """Subagents inherit no middleware, so the `task` tool is built again with ours added."""

    def __init__(self, middleware: AgentMiddleware[Any, Any, Any]) -> None:
        self._middleware = middleware

    def cover(self, request: ToolCallRequest) -> ToolCallRequest:
        if not _comes_from(request.tool, "deepagents.middleware.subagents"):
            return request
        from deepagents import SubAgentMiddleware
        from deepagents.backends import StateBackend

        known = _closure(request.tool)
        if not known.keys() >= {"subagents_by_name", "private_state_keys", "state_schema"}:
            log.warning("cannot reach the subagents; add PlainhookMiddleware to each of them")
            return request
        name = str(request.tool_call["args"].get("subagent_type"))
        spec: Any = known["subagents_by_name"].get(name)
        if spec is None or "runnable" in spec:
            return request
        theirs = spec.get("middleware", [])
        if any(isinstance(each, type(self._middleware)) for each in theirs):
            return request
        spec = {**spec, "middleware": [*theirs, self._middleware]}
        covered = SubAgentMiddleware[Any, Any](
            backend=StateBackend(),  # Unused: the spec's own middleware holds the real one.
            subagents=[spec],
            private_state_keys=known["private_state_keys"],
            state_schema=known["state_schema"],
        )
        return replace(request, tool=covered.tools[0])


def _comes_from(tool: BaseTool | None, module: str) -> bool:
    return getattr(getattr(tool, "func", None), "__module__", None) == module


def _closure(tool: Any) -> dict[str, Any]:
    """The variables that a tool's function closes over, and those of the functions among them."""
    found: dict[str, Any] = {}
    functions = [tool.func]
    for function in functions:
        for name, cell in zip(
            function.__code__.co_freevars, function.__closure__ or (), strict=True
        ):
            if name not in found:
                found[name] = cell.cell_contents
                functions += filter(inspect.isfunction, [found[name]])
    return found

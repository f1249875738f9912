"""All that this adapter takes from other packages' private parts, for want of a public way.

tests/adapters/test_internals.py fails when a package changes any of them.
"""

import inspect
from typing import Any

from plainhook.adapters.kit import warn_once

GEMINI_CALL_SIGNATURES = "__gemini_function_call_thought_signatures__"
"""The key of `additional_kwargs` under which langchain-google-genai keeps calls' signatures."""

_PYDANTIC_SLOTS = (
    "__dict__",
    "__pydantic_fields_set__",
    "__pydantic_extra__",
    "__pydantic_private__",
)
_SUBAGENT_VARIABLES = ("subagents_by_name", "private_state_keys", "state_schema")


def view_as(model: Any, kind: Any) -> Any:
    """The same pydantic object as an instance of another class. The two share their state."""
    view = object.__new__(kind)
    for slot in _PYDANTIC_SLOTS:
        object.__setattr__(view, slot, getattr(model, slot))
    return view


def is_from_deepagents(tool: Any, middleware: str) -> bool:
    """Whether a tool is one of deepagents' own `filesystem` or `subagents` middleware."""
    module = getattr(getattr(tool, "func", None), "__module__", None)
    return module == f"deepagents.middleware.{middleware}"


def backend_of(file_tool: Any) -> Any:
    """The backend that one of deepagents' file tools works on, or None."""
    backend = getattr(_closure(file_tool).get("self"), "backend", None)
    if backend is None:
        warn_once("cannot see deepagents' backend; give it to PlainhookMiddleware as backend=")
    return backend


def subagents_of(task_tool: Any) -> tuple[dict[str, Any], dict[str, Any]]:
    """The `task` tool's subagents by name, and the other arguments of its middleware."""
    variables = _closure(task_tool)
    if not variables.keys() >= set(_SUBAGENT_VARIABLES):
        warn_once("cannot reach the subagents; add PlainhookMiddleware to each of them")
        return {}, {}
    arguments = {name: variables[name] for name in _SUBAGENT_VARIABLES}
    return arguments.pop("subagents_by_name"), arguments


def _closure(tool: Any) -> dict[str, Any]:
    """The variables that a tool's function closes over, and those of the functions among them."""
    found: dict[str, Any] = {}
    functions = [tool.func]
    for function in functions:
        cells = function.__closure__ or ()
        for name, cell in zip(function.__code__.co_freevars, cells, strict=True):
            if name not in found:
                found[name] = cell.cell_contents
                functions += filter(inspect.isfunction, [found[name]])
    return found

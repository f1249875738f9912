"""The tools of one host, under the names that the model sees."""

import inspect
import logging
import re
from collections.abc import Mapping, Sequence
from contextvars import copy_context
from functools import cached_property
from typing import Any

import attrs

from plainhook._faults import report_fault
from plainhook._options.schema import nearest
from plainhook._tools.arguments import checked_arguments, schema_fault
from plainhook._tools.types import Tool, ToolCall, ToolError, ToolResult
from plainhook.errors import PlainhookError, Refused, explain

log = logging.getLogger("plainhook")

_VALID_NAME = re.compile(r"[A-Za-z0-9_-]{1,64}")  # What every model provider accepts.
_NAME_RULE = "1 to 64 letters, digits, _ or -"
_WITHHELD = "the tool %r of %r is withheld: %s"
_BUILT_IN = {
    *("apply_patch", "bash", "edit", "execute", "glob", "grep", "invalid", "patch", "question"),
    *("read", "shell", "skill", "subagent", "task", "todowrite", "webfetch", "websearch", "write"),
}


@attrs.frozen
class ToolOptions:
    """The top-level options that rename the plugins' tools and limit which are offered."""

    tool_names: Mapping[str, str] = attrs.field(factory=dict)
    tool_allowlist: str | tuple[str, ...] | None = None

    def __attrs_post_init__(self) -> None:
        for name in self.tool_names.values():
            if not _VALID_NAME.fullmatch(name):
                raise ValueError(f"toolNames: {name!a} must be {_NAME_RULE}")

    def allows(self, name: str) -> bool:
        allowed = self.tool_allowlist
        return allowed is None or name in ([allowed] if isinstance(allowed, str) else allowed)


class Toolbox:
    """Plugins know a tool by its own name, whatever `toolNames` calls it."""

    def __init__(self, tools: Sequence[tuple[str, Tool]], options: ToolOptions) -> None:
        self._renames = options.tool_names
        self._named: dict[str, tuple[str, Tool]] = {}
        for plugin, tool in tools:
            self._add(plugin, tool, options)
        own_names = {str(tool.name) for _, tool in tools}
        for name in sorted(self._renames.keys() - own_names) if own_names else ():
            log.warning("toolNames: no tool is named %r; try %r", name, nearest(name, own_names))

    @property
    def registered(self) -> list[Tool]:
        """The tools on offer, as their plugins wrote them."""
        return [tool for _, tool in self._named.values()]

    @property
    def offered(self) -> list[Tool]:
        """The same as the model sees them, with renames followed in the descriptions."""
        return [
            attrs.evolve(
                tool,
                name=name,
                description=self._follow_renames(tool.description),
                parameters=self._follow_renames_in(tool.parameters),
            )
            for name, (_, tool) in self._usable.items()
        ]

    def offered_name(self, own_name: str) -> str:
        """What the model calls a tool."""
        return self._renames.get(own_name, own_name)

    def own_name(self, offered_name: str) -> str:
        """What plugins call a tool."""
        entry = self._named.get(offered_name)
        return entry[1].name if entry else offered_name

    async def run(self, call: ToolCall) -> ToolResult:
        """Run a tool with no hooks around it. Only cancellation is raised."""
        import asyncio

        if call.name not in self._usable:
            there = ", ".join(self._usable) or "none"
            return ToolResult(f"There is no tool {call.name!a}. The tools are: {there}.", True)
        plugin, tool = self._usable[call.name]
        try:
            arguments = checked_arguments(tool.parameters, call.arguments)
            return await _result(tool, attrs.evolve(call, name=tool.name, arguments=arguments))
        except asyncio.CancelledError:
            call.cancelled.set()
            if (task := asyncio.current_task()) and not task.cancelling():
                return ToolResult(f"{call.name} failed: its work was cancelled", is_error=True)
            raise
        except (ToolError, Refused, PlainhookError) as error:
            return ToolResult(str(error), is_error=True)
        except BaseException as error:
            report_fault(plugin, f"in its tool {tool.name}", error)
            return ToolResult(f"{call.name} failed: {explain(error)}", is_error=True)

    @cached_property
    def _usable(self) -> dict[str, tuple[str, Tool]]:
        """Schemas are checked at first use, since a command hook cannot afford the import."""
        usable = {}
        for name, (plugin, tool) in self._named.items():
            if fault := schema_fault(tool.parameters):
                log.warning(_WITHHELD, name, plugin, fault)
            else:
                usable[name] = plugin, tool
        return usable

    def _add(self, plugin: str, tool: Tool, options: ToolOptions) -> None:
        if not (isinstance(tool.name, str) and _VALID_NAME.fullmatch(tool.name)):
            log.warning(_WITHHELD, tool.name, plugin, f"a name must be {_NAME_RULE}")
            return
        name = self.offered_name(tool.name)
        if not options.allows(name):
            level = logging.WARNING if options.allows(tool.name) else logging.INFO
            log.log(level, _WITHHELD, name, plugin, "toolAllowlist does not have it by that name")
        elif rival := next((n for n in self._named if n.lower() == name.lower()), None):
            reason = f"it collides with {rival!r} of {self._named[rival][0]!r}; see toolNames"
            log.warning(_WITHHELD, name, plugin, reason)
        else:
            if name.lower() in _BUILT_IN and not (tool.replaces and name == tool.name):
                log.warning("the tool %r of %r collides with a built-in tool", name, plugin)
            self._named[name] = plugin, tool

    def _follow_renames(self, text: str) -> str:
        return re.sub(r"[\w-]*\w", lambda word: self.offered_name(word[0]), text)

    def _follow_renames_in(self, schema: Any, key: str = "") -> Any:
        if isinstance(schema, dict):
            return {name: self._follow_renames_in(value, name) for name, value in schema.items()}
        if isinstance(schema, list):
            return [self._follow_renames_in(value) for value in schema]
        described = key == "description" and isinstance(schema, str)
        return self._follow_renames(schema) if described else schema


async def _result(tool: Tool, call: ToolCall) -> ToolResult:
    import asyncio
    import json
    from concurrent.futures import ThreadPoolExecutor

    result: object
    if inspect.iscoroutinefunction(tool.run):
        result = tool.run(call)
    else:
        # Not the loop's own pool, which a few slow tools would fill while hooks wait for it.
        pool = ThreadPoolExecutor(1, f"plainhook-{tool.name}")
        running = pool.submit(copy_context().run, _run_blocking, tool, call)
        pool.shutdown(wait=False)
        result = await asyncio.wrap_future(running)
    if inspect.isawaitable(result):
        result = await result
    if isinstance(result, str):
        return ToolResult(result)
    if not (isinstance(result, ToolResult) and isinstance(result.text, str)):
        raise TypeError(f"a tool must return ToolResult or str, not {result!a:.60}")
    json.dumps(result.metadata, allow_nan=False)  # It has to cross a pipe.
    return result


def _run_blocking(tool: Tool, call: ToolCall) -> object:
    try:
        return tool.run(call)
    except StopIteration as error:  # A future cannot carry it, and would never finish.
        raise RuntimeError("it raised StopIteration") from error

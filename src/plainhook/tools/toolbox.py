"""The tools of one host, under the names that the model sees."""

import inspect
import logging
import re
from collections.abc import Callable, Mapping, Sequence

import attrs

from plainhook import faults
from plainhook.errors import PlainhookError, Refused, explain
from plainhook.options import nearest
from plainhook.tools.arguments import checked_arguments
from plainhook.tools.records import Tool, ToolCall, ToolError, ToolResult

log = logging.getLogger("plainhook")

_VALID_NAME = re.compile(r"[A-Za-z0-9_-]{1,64}")  # What every model provider accepts.
_BUILT_IN = {
    *("apply_patch", "bash", "edit", "execute", "glob", "grep", "invalid", "patch", "question"),
    *("read", "shell", "skill", "subagent", "task", "todowrite", "webfetch", "websearch", "write"),
}


@attrs.frozen
class ToolOptions:
    tool_names: Mapping[str, str] = attrs.field(factory=dict)
    tool_allowlist: str | tuple[str, ...] | None = None

    def __attrs_post_init__(self) -> None:
        for name in self.tool_names.values():
            if not _VALID_NAME.fullmatch(name):
                raise ValueError(f"toolNames: {name!a} must be 1 to 64 letters, digits, _ or -")

    def allows(self, name: str) -> bool:
        allowed = self.tool_allowlist
        return allowed is None or name in ([allowed] if isinstance(allowed, str) else allowed)


class Toolbox:
    """Plugins know a tool by its own name, whatever `toolNames` calls it."""

    def __init__(self, tools: Sequence[tuple[str, Tool]], options: ToolOptions) -> None:
        self._renames = options.tool_names
        self._by_name: dict[str, tuple[str, Tool]] = {}
        for plugin, tool in tools:
            name = self.offered_name(tool.name)
            if not options.allows(name):
                log.info("the tool %s is withheld: it is not in toolAllowlist", name)
            elif rival := next((n for n in self._by_name if n.lower() == name.lower()), None):
                owner = self._by_name[rival][0]
                log.warning(
                    "the tool %s of %r collides with one of %r and is withheld; see toolNames",
                    *(name, plugin, owner),
                )
            else:
                if name.lower() in _BUILT_IN and not (tool.replaces and name == tool.name):
                    log.warning("the tool %s of %r collides with a built-in tool", name, plugin)
                self._by_name[name] = plugin, tool
        own_names = {tool.name for _, tool in tools}
        for name in sorted(self._renames.keys() - own_names) if own_names else ():
            log.warning("toolNames: no tool is named %r; try %r", name, nearest(name, own_names))

    @property
    def registered(self) -> list[Tool]:
        """The tools on offer, as their plugins wrote them."""
        return [tool for _, tool in self._by_name.values()]

    @property
    def offered(self) -> list[Tool]:
        """The same as the model sees them, with renames followed in the descriptions."""
        return [
            attrs.evolve(tool, name=name, description=self._follow_renames(tool.description))
            for name, (_, tool) in self._by_name.items()
        ]

    def offered_name(self, own_name: str) -> str:
        return self._renames.get(own_name, own_name)

    def own_name(self, offered_name: str) -> str:
        entry = self._by_name.get(offered_name)
        return entry[1].name if entry else offered_name

    async def run(self, call: ToolCall) -> ToolResult:
        """Run a tool with no hooks around it. Only cancellation is raised."""
        import asyncio

        if call.name not in self._by_name:
            there = ", ".join(self._by_name) or "none"
            return ToolResult(f"There is no tool {call.name!a}. The tools are: {there}.", True)
        plugin, tool = self._by_name[call.name]
        try:
            arguments = checked_arguments(tool.parameters, call.arguments)
            call = attrs.evolve(call, name=tool.name, arguments=arguments)
            run: Callable[[ToolCall], object] = tool.run
            threaded = not inspect.iscoroutinefunction(run)
            result = await asyncio.to_thread(run, call) if threaded else run(call)
            if inspect.isawaitable(result):
                result = await result
            if not isinstance(result, ToolResult | str):
                raise TypeError(f"a tool must return ToolResult or str, not {result!a:.60}")
        except asyncio.CancelledError:
            call.cancelled.set()
            raise
        except (ToolError, Refused, PlainhookError) as error:
            return ToolResult(str(error), is_error=True)
        except BaseException as error:
            faults.report(plugin, f"in its tool {tool.name}", error)
            return ToolResult(f"{self.offered_name(tool.name)} failed: {explain(error)}", True)
        return ToolResult(result) if isinstance(result, str) else result

    def _follow_renames(self, text: str) -> str:
        return re.sub(r"\w+", lambda word: self.offered_name(word[0]), text)

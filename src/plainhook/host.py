"""The host: builds the plugins that the options ask for, and is the one door to them."""

import inspect
import os
from collections.abc import Awaitable, Callable, Iterable, Mapping
from functools import cache, cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeVar

import attrs

from plainhook._agent_host import AgentHost
from plainhook._json_record import Json
from plainhook._options.schema import option_keys, split
from plainhook._plugins import faults
from plainhook._plugins.discovery import Plugin, check_keys, discover, select
from plainhook._plugins.dispatch import HOOKS, Dispatcher, run_sync
from plainhook._plugins.manager import Manager
from plainhook._sessions.loop import Background
from plainhook._sessions.sessions import Sessions
from plainhook._text.passes import RewritePass, Surface
from plainhook._text.read_view import ReadView, Rewrite
from plainhook._text.reply import ReplyStream
from plainhook._text.rewriter import Rewriter
from plainhook._text.table import checked_table
from plainhook._tools.permission import PermissionCallback
from plainhook._tools.toolbox import Toolbox, ToolOptions
from plainhook._tools.types import Tool, ToolCall, ToolResult
from plainhook._ui.catalog import Agent, Catalog, Command, Skill
from plainhook._ui.finding import Finding
from plainhook._ui.terminal import Sprite, View
from plainhook.context import Context
from plainhook.errors import OptionsError, PluginError, Refused
from plainhook.files.notes import CallNotes
from plainhook.files.review import FileChange, FileReview, run_vetoes

if TYPE_CHECKING:
    from concurrent.futures import Future

T = TypeVar("T")


class Host:
    """The plugins for one project. It reads no config file, and any thread may call it.

    `options` maps a plugin's name to `False`, `True` or its own options. `plugins` adds modules,
    classes or objects to the installed ones. `permission` is asked whenever a tool asks.
    """

    def __init__(
        self,
        options: Mapping[str, Any] | None = None,
        *,
        root: str | os.PathLike[str] | None = None,
        plugins: Iterable[object] = (),
        permission: PermissionCallback | None = None,
        agent_host: AgentHost | None = None,
    ) -> None:
        options = {} if options is None else options
        if not isinstance(options, Mapping):
            raise OptionsError(f"options must be a table, not {options!a:.60}")
        available = discover(plugins)
        check_keys(options, [*available, *option_keys(ToolOptions)])
        tool_options, options = split(ToolOptions, options)
        chosen = select(available, options)

        self.root = Path(root or ".").resolve()
        self.agent_host = agent_host or AgentHost()
        self.sessions = Sessions(self)
        self._permission = permission
        self._options = {p.name: p.read_options(chosen[p]) for p in chosen if not p.fault}
        self._background = Background()
        self._closers: list[tuple[str, Callable[[], object]]] = []
        self._manager = Manager()
        self._dispatcher = Dispatcher(self._manager)
        try:
            for plugin in chosen:
                self._manager.add(plugin, partial(self._build, plugin))
        except BaseException:
            self.close()
            raise
        self._toolbox = Toolbox(self._manager.records("register_tools", Tool), tool_options)
        tables = self._manager.collect("register_substitutions", checked_table)
        fused = {character: value for _, table in tables for character, value in table.items()}
        self._rewriter = Rewriter(
            {character: value for character, value in fused.items() if value is not None},
            self._manager.records("register_passes", RewritePass),
        )

    @property
    def plugins(self) -> list[Plugin]:
        """The plugins that are switched on, in order. One that is broken has a `fault`."""
        return list(self._manager.plugins)

    @property
    def tools(self) -> list[Tool]:
        """The tools to offer the model, under the names that `call_tool` takes."""
        return self._toolbox.offered

    @cached_property
    def catalog(self) -> Catalog:
        """The agents, skills and slash commands that plugins add."""
        return Catalog(
            tuple(each for _, each in self._manager.records("register_agents", Agent)),
            tuple(each for _, each in self._manager.records("register_skills", Skill)),
            tuple(each for _, each in self._manager.records("register_commands", Command)),
        )

    @cached_property
    def views(self) -> list[View]:
        """The slash commands that plugins answer themselves, in a terminal UI."""
        views = self._manager.records("register_views", View)
        return list({view.name: view for _, view in views}.values())

    def diagnose(self) -> list[Finding]:
        """Run the plugins' `doctor_check` hooks. A plugin whose check raises gets a `fault`."""
        return [finding for _, finding in self._manager.records("doctor_check", Finding)]

    def sprite(self) -> Sprite | None:
        """What a terminal UI should draw beside its prompt now."""
        # Not `collect`, which would mark the whole plugin as broken for a drawing.
        for implementation in reversed(self._manager.implementations("terminal_sprite")):
            try:
                if isinstance(sprite := implementation(), Sprite):
                    return sprite
                if sprite is not None:
                    raise PluginError("it must return a Sprite or None")
            except BaseException as error:
                faults.report(implementation.plugin, "in terminal_sprite", error)
        return None

    def rewrite(self, text: str, surface: Surface = "transcript") -> str:
        """Send text through the tables and the passes of a surface. No veto applies."""
        return self._rewriter.rewrite(text, surface)

    def review(self, change: FileChange) -> FileReview:
        """Propose replacements for a file's new text, and let each plugin veto some."""
        review = self._review(change, "file", "review_file_change")
        self._notify("file_change_reviewed", review)
        return review

    def read_view(self, path: Path | None = None) -> Rewrite | None:
        """What is done to a file's text on its way to the model. None means nothing.

        With no `path` it answers for text that may quote any file, such as a command's output.
        """
        view = ReadView(path and self.root / path)
        self._notify("read_view", view)
        return view.rewrite

    def dispatch(self, hook: str, event: Json) -> Json:
        """Run a hook on V2 JSON and return new JSON. Raises `Refused` if a call must not run."""
        return run_sync(self._dispatch(hook, event, blocking=True))

    async def adispatch(self, hook: str, event: Json) -> Json:
        """As `dispatch`, but awaits async plugins on the caller's event loop."""
        return await self._dispatch(hook, event, blocking=False)

    async def call_tool(
        self,
        name: str,
        arguments: Json,
        *,
        session_id: str = "",
        agent: str = "",
        verbatim: bool = False,
    ) -> ToolResult:
        """Run a tool with the hooks around it. Any failure or refusal is an error result.

        Ask for a `verbatim` result if a program will read it, as in code mode.
        """
        call_id = f"call_{os.urandom(8).hex()}"
        event: Json = {"tool": name, "input": arguments, "id": call_id}
        event |= {"sessionID": session_id, "agent": agent}
        try:
            event = await self.adispatch("execute.before", event)
        except Refused as refusal:
            return ToolResult(str(refusal), is_error=True)
        result = await self._toolbox.run(ToolCall(name, event["input"], session_id, agent, call_id))
        if result.is_error:
            event |= {"status": "error", "error": {"message": result.text}}
            event = await self.adispatch("execute.after", event)
            return attrs.evolve(result, text=event["error"]["message"])
        if verbatim:
            result = attrs.evolve(result, verbatim=True)
        event |= {"status": "completed", "result": result.to_json()}
        return ToolResult.from_json((await self.adispatch("execute.after", event))["result"])

    async def run_tool(self, call: ToolCall) -> ToolResult:
        """Run a tool with no hooks around it, for an agent host that fires them itself."""
        return await self._toolbox.run(call)

    @property
    def call_notes(self) -> CallNotes:
        """The notes that wait between each call's before and after hooks.

        An adapter whose hooks run in separate processes carries them from one to the other.
        """
        return self._dispatcher.call_notes

    def protected_tools(self) -> dict[str, str]:
        """The tools that must not run if a plugin fails, each with that plugin's name."""
        return self._dispatcher.protected_tools()

    def hook_timeout(self, hook: str) -> float:
        """The seconds that plugins have declared they may spend in a hook."""
        return self._dispatcher.timeout(hook)

    def handles(self, hook: str) -> bool:
        """Whether any plugin implements a hook, named as for `dispatch`."""
        return bool(self._manager.implementations(HOOKS[hook][0]))

    def reply(self, session_id: str = "") -> ReplyStream:
        """A stream for one text part of a reply. It is needed only if `handles("reply")`."""
        return ReplyStream(partial(self.dispatch, "reply"), session_id)

    def spawn(self, work: Awaitable[T]) -> "Future[T]":
        """Run work on the host's own event loop, which lasts until the host closes."""
        return self._background.spawn(work)

    def close(self) -> None:
        """Let the plugins clean up, and stop what they left running."""
        while self._closers:
            plugin, callback = self._closers.pop()
            try:
                if inspect.isawaitable(outcome := callback()):
                    self.spawn(outcome).result()
            except BaseException as error:
                faults.report(plugin, "to close", error)
        self._background.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    async def _dispatch(self, hook: str, event: Json, blocking: bool) -> Json:
        """If `blocking` it never suspends, so it needs no event loop."""
        wait = self._block if blocking else _as_it_is
        if hook == "event":
            self.sessions.observe(event)
        if not isinstance(offered := event.get("tool"), str):
            return await self._dispatcher.run(hook, event, wait)
        own = self._toolbox.own_name(offered)
        result = await self._dispatcher.run(hook, {**event, "tool": own}, wait)
        result["tool"] = offered
        return result

    def _notify(self, hook: str, event: object) -> None:
        """Call a hook that is not async. A plugin that raises is logged and skipped."""
        for implementation in self._manager.implementations(hook):
            try:
                implementation(event)
            except BaseException as error:
                faults.report(implementation.plugin, f"in {hook}", error)

    def _review(self, change: FileChange, surface: Surface, spec: str) -> FileReview:
        review = FileReview(change, self._rewriter.replacements(change.after, surface))
        for plugin in self._manager.plugins:
            if plugin.fault and hasattr(plugin.target, spec):
                review.veto(review.replacements, f"the {plugin.name} check is not working")
        run_vetoes(review, {hook.plugin: hook for hook in self._manager.implementations(spec)})
        return review

    async def _block(self, work: Awaitable[Any]) -> None:
        self.spawn(work).result()

    def _build(self, plugin: Plugin) -> object:
        target = plugin.target
        if not inspect.isclass(plugin.target):
            return target
        if target.__init__ is object.__init__:
            return target()
        return target(Context(self, plugin.name, self._options[plugin.name]))


def _as_it_is(work: Awaitable[Any]) -> Awaitable[Any]:
    return work


def rewrite(text: str) -> str:
    """Rewrite text with the default options."""
    return _default_host().rewrite(text)


@cache
def _default_host() -> Host:
    return Host()

"""The host: builds the plugins that the options ask for, and runs them for its caller."""

import inspect
import os
from collections import Counter
from collections.abc import Awaitable, Iterable, Mapping
from functools import cache, cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeVar

import attrs

from plainhook._agent_host import AgentHost
from plainhook._faults import report_fault
from plainhook._json_record import Json
from plainhook._options.schema import nearest, option_keys, split
from plainhook._plugins.checkup import missing_extras
from plainhook._plugins.discovery import Plugin, check_keys, discover, select
from plainhook._plugins.dispatch import HOOKS, Dispatcher, run_sync
from plainhook._plugins.file_runtimes import FileRuntimes, OptionsForFile
from plainhook._plugins.runtime import Runtime
from plainhook._text.passes import Surface
from plainhook._text.read_view import Rewrite
from plainhook._text.reply import ReplyStream
from plainhook._tools.permission import PermissionCallback
from plainhook._tools.toolbox import ToolOptions
from plainhook._tools.types import Tool, ToolCall, ToolResult
from plainhook._triggers import Trigger
from plainhook._ui.catalog import Agent, Catalog, Command, Skill
from plainhook._ui.finding import Finding
from plainhook._ui.terminal import Sprite, View
from plainhook.context import Context
from plainhook.errors import OptionsError, PluginError, Refused
from plainhook.files.edit import merge_edits
from plainhook.files.notes import CallNotes
from plainhook.files.review import FileChange, FileReview

if TYPE_CHECKING:
    from concurrent.futures import Future

T = TypeVar("T")


class Host:
    """The plugins for one project. It reads no config file, and any thread may call it.

    Args:
        options: Maps a plugin's name to `False`, `True` or its own options.
        root: The project's directory. The default is the current one.
        plugins: Modules, classes or objects to run beside the installed plugins.
        permission: Called whenever a plugin's tool asks for permission. Without it, all is allowed.
        agent_host: What the program that runs the agent can do. Adapters give it.
        options_for: Given a file's path, returns the options to review that file by, or None for
            `options`. The command line and the agent hosts find nested config files with it.

    Raises:
        OptionsError: An option is unknown or has the wrong type.
        PluginError: Two plugins have one name.
    """

    def __init__(
        self,
        options: Mapping[str, Any] | None = None,
        *,
        root: str | os.PathLike[str] | None = None,
        plugins: Iterable[object] = (),
        permission: PermissionCallback | None = None,
        agent_host: AgentHost | None = None,
        options_for: OptionsForFile | None = None,
    ) -> None:
        options = {} if options is None else options
        if not isinstance(options, Mapping):
            raise OptionsError(f"options must be a table, not {options!a:.60}")
        available = discover(plugins)
        check_keys(options, [*available, "overrides", *option_keys(ToolOptions)])
        tool_options, options = split(ToolOptions, options)
        chosen = select(available, options)

        self.root = Path(root or ".").resolve()
        own_options = {p.name: p.read_options(chosen[p]) for p in chosen if not p.fault}
        self._runtime = Runtime(self.root, agent_host or AgentHost(), permission, own_options)
        self.sessions = self._runtime.sessions
        self._manager = self._runtime.manager
        self._dispatcher = Dispatcher(self._manager, self._runtime.rewritten)
        by_file = FileRuntimes(self._runtime, available, options, options_for, _build)
        self._runtime.for_file = by_file.for_file
        try:
            for plugin in chosen:
                self._manager.add(plugin, partial(_build, self._runtime, plugin))
        except BaseException:
            self.close()
            raise
        self._runtime.start(tool_options)
        self._toolbox = self._runtime.toolbox

    @property
    def agent_host(self) -> AgentHost:
        """What the program that runs the agent can do. An adapter sets it when it attaches."""
        return self._runtime.agent_host

    @agent_host.setter
    def agent_host(self, agent_host: AgentHost) -> None:
        self._runtime.agent_host = agent_host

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
        """Check that the plugins have the packages and programs that they need.

        A plugin whose `doctor_check` raises gets a `fault`.
        """
        checks = self._manager.records("doctor_check", Finding)
        return [*missing_extras(self.plugins), *(finding for _, finding in checks)]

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
                report_fault(implementation.plugin, "in terminal_sprite", error)
        return None

    def rewrite(self, text: str, surface: Surface = "transcript") -> str:
        """Send text through the tables and the passes of a surface. No veto applies."""
        return self._runtime.rewriter.rewrite(text, surface)

    def review(self, change: FileChange) -> FileReview:
        """Propose replacements for a file's new text, and let each plugin veto some.

        Plugins may then escape what is left. Do not write the file if the review has `refusals`.
        """
        return self._runtime.review_file(change)

    def reviews_leftovers(self, path: Path) -> bool:
        """Whether, in this file, a plugin escapes or refuses what no substitution removes."""
        return bool(self._runtime.for_file(path).manager.implementations("review_leftovers"))

    def merge_edits(self, path: str, edits: Iterable[Json]) -> Json | None:
        """Turn a batch of edits to one file into one edit, so that plugins judge the final text.

        Each edit, and the result, has an `oldString` and a `newString`. The result is None if an
        edit does not fit exactly one place. Then dispatch the edits one by one.
        """
        workspace = self._runtime.workspace
        file = workspace.resolve(path)
        return merge_edits(workspace.read(file).text, self.read_view(file), edits)

    def read_view(self, path: Path | None = None) -> Rewrite | None:
        """What is done to a file's text on its way to the model. None means nothing.

        With no `path` it answers for text that may quote any file, such as a command's output.
        """
        return self._runtime.read_view(path)

    def dispatch(self, hook: str, event: Json) -> Json:
        """Pass an event through every plugin that implements a hook, and return the new event.

        `hook` and `event` are the name and JSON that OpenCode V2 uses, such as `"execute.before"`
        and `{"tool": "write", "input": {...}}`. Raises `Refused` if a tool call must not run.
        """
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

    def triggers(self, hook: str) -> list[Trigger]:
        """The events of a hook, named as for `dispatch`, on which some plugin can act."""
        spec = HOOKS[hook][0]
        triggers = []
        for implementation in self._manager.implementations(spec):
            own = [each for name, each in self._triggers if name == implementation.plugin]
            triggers += [each for each in own if each.hook == spec] or [Trigger(spec)]
        if not self._runtime.rewriter.may_change_ascii:
            return triggers
        return [t if t.when == "notes" else attrs.evolve(t, when="always") for t in triggers]

    @cached_property
    def _triggers(self) -> list[tuple[str, Trigger]]:
        triggers = self._manager.records("register_triggers", Trigger)
        specs = [spec for spec, _ in HOOKS.values()]
        for name, trigger in triggers:
            if trigger.hook not in specs:
                meant = (
                    HOOKS[trigger.hook][0]
                    if trigger.hook in HOOKS
                    else nearest(trigger.hook, specs)
                )
                fault = PluginError(f"no event hook is named {trigger.hook!a}; try {meant}")
                report_fault(name, "in register_triggers", fault)
        return triggers

    @property
    def is_incremental(self) -> bool:
        """Whether the `context` hook needs only the messages that a session has added.

        If so, an adapter may leave out the messages that it sent before, and reuse their result.
        """
        readers = {each.plugin for each in self._manager.implementations("session_context")}
        return all(plugin.info.incremental for plugin in self.plugins if plugin.name in readers)

    @property
    def rewritten(self) -> Counter[str]:
        """How many non-ASCII characters were replaced in `files`, `results` and `replies`."""
        return self._runtime.rewritten.copy()

    def reply(self, session_id: str = "") -> ReplyStream:
        """A stream for one text part of a reply. It is needed only if `handles("reply")`."""
        return ReplyStream(partial(self.dispatch, "reply"), session_id)

    def spawn(self, work: Awaitable[T]) -> "Future[T]":
        """Run work on the host's own event loop, which lasts until the host closes."""
        return self._runtime.background.spawn(work)

    def close(self) -> None:
        """Let the plugins clean up, and stop what they left running."""
        self._runtime.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    async def _dispatch(self, hook: str, event: Json, blocking: bool) -> Json:
        """With `blocking`, this never suspends, so the caller needs no event loop."""
        awaiter = self._wait_in_background if blocking else _await_here
        if hook == "event":
            self.sessions.observe(event)
        if not isinstance(offered := event.get("tool"), str):
            return await self._dispatcher.run(hook, event, awaiter)
        own = self._toolbox.own_name(offered)
        result = await self._dispatcher.run(hook, {**event, "tool": own}, awaiter)
        self._runtime.pending_calls.observe(hook, result)
        result["tool"] = offered
        return result

    async def _wait_in_background(self, work: Awaitable[Any]) -> Any:
        return self.spawn(work).result()


def _build(runtime: Runtime, plugin: Plugin) -> object:
    target = plugin.target
    if not inspect.isclass(plugin.target):
        return target
    if target.__init__ is object.__init__:
        return target()
    return target(Context(runtime, plugin.name))


def _await_here(work: Awaitable[Any]) -> Awaitable[Any]:
    return work


def rewrite(text: str) -> str:
    """Rewrite text with the default options."""
    return _default_host().rewrite(text)


@cache
def _default_host() -> Host:
    return Host()

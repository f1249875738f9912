"""The host: builds the plugins that the options ask for, and is the one door to them."""

import inspect
import os
from collections.abc import Awaitable, Callable, Iterable, Mapping
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeVar

from plainhook import faults
from plainhook.agent_host import AgentHost
from plainhook.background import Background
from plainhook.context import Context
from plainhook.discovery import Plugin, check_keys, discover, select
from plainhook.dispatch import HOOKS, Dispatcher
from plainhook.errors import OptionsError
from plainhook.manager import Manager
from plainhook.records import Json
from plainhook.text.changes import FileChange, FileReview
from plainhook.text.passes import RewritePass, Surface
from plainhook.text.reply import ReplyStream
from plainhook.text.rewriter import Rewriter
from plainhook.text.table import checked_table

if TYPE_CHECKING:
    from concurrent.futures import Future

T = TypeVar("T")


class Host:
    """The plugins for one project. It reads no config file, and any thread may call it.

    `options` maps a plugin's name to `False`, `True` or its own options. `plugins` adds modules,
    classes or objects to the installed ones.
    """

    def __init__(
        self,
        options: Mapping[str, Any] | None = None,
        *,
        root: str | os.PathLike[str] | None = None,
        plugins: Iterable[object] = (),
        agent_host: AgentHost | None = None,
    ) -> None:
        options = {} if options is None else options
        if not isinstance(options, Mapping):
            raise OptionsError(f"options must be a table, not {options!a:.60}")
        available = discover(plugins)
        check_keys(options, available)
        chosen = select(available, options)

        self.root = Path(root or ".").resolve()
        self.agent_host = agent_host or AgentHost()
        self._options = {p.name: p.read_options(chosen[p]) for p in chosen if not p.fault}
        self._background = Background()
        self._closers: list[tuple[str, Callable[[], object]]] = []
        self._manager = Manager()
        self._dispatcher = Dispatcher(self._manager)
        for plugin in chosen:
            self._manager.add(plugin, partial(self._build, plugin))
        tables = self._manager.collect("register_substitutions", checked_table)
        self._rewriter = Rewriter(
            {character: value for _, table in tables for character, value in table.items()},
            self._manager.records("register_passes", RewritePass),
        )

    @property
    def plugins(self) -> list[Plugin]:
        """The plugins that are switched on, in order. One that is broken has a `fault`."""
        return list(self._manager.plugins)

    def rewrite(self, text: str, surface: Surface = "transcript") -> str:
        """Send text through the tables and the passes of a surface. No veto applies."""
        return self._rewriter.rewrite(text, surface)

    def review(self, change: FileChange) -> FileReview:
        """Propose replacements for a file's new text, and let each plugin veto some."""
        review = FileReview(change, self._rewriter.replacements(change.after, "file"))
        for implementation in self._manager.implementations("review_file_change"):
            if review.replacements:
                review.consult(implementation.plugin, implementation)
        return review

    def dispatch(self, hook: str, event: Json) -> Json:
        """Run a hook on V2 JSON and return new JSON. Raises `Refused` if a call must not run."""

        async def block(outcome: Awaitable[Any]) -> None:
            self.spawn(outcome).result()

        # `block` never suspends, so one step runs the whole coroutine, with no event loop.
        try:
            self._dispatcher.run(hook, event, block).send(None)
        except StopIteration as done:
            result: Json = done.value
        return result

    async def adispatch(self, hook: str, event: Json) -> Json:
        """As `dispatch`, but awaits async plugins on the caller's event loop."""
        return await self._dispatcher.run(hook, event, lambda outcome: outcome)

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

    def _build(self, plugin: Plugin) -> object:
        target = plugin.target
        if not inspect.isclass(plugin.target):
            return target
        if target.__init__ is object.__init__:
            return target()
        return target(Context(self, plugin.name, self._options[plugin.name]))


def rewrite(text: str) -> str:
    """Rewrite text with the default options."""
    return _default_host().rewrite(text)


@cache
def _default_host() -> Host:
    return Host()

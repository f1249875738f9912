"""A typed face on pluggy, whose own call loop can neither isolate plugins nor await them."""

import inspect
import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from typing import Any, TypeVar

import attrs
import pluggy

from plainhook import hookspecs
from plainhook._faults import report_fault
from plainhook._plugins.discovery import Plugin
from plainhook._plugins.hook_checks import OrderError, check_implementation, check_markers
from plainhook._plugins.info import PluginInfo
from plainhook.errors import OptionsError, PluginError

T = TypeVar("T")

log = logging.getLogger("plainhook")


@attrs.frozen
class Implementation:
    """One plugin's implementation of one hook."""

    plugin: str
    hook: str
    _impl: pluggy.HookImpl

    def __call__(self, event: object = None) -> Any:
        """Call a hook that is not async."""
        outcome = self.start(event)
        if inspect.iscoroutine(outcome):
            outcome.close()
            raise PluginError(f"{self.hook} cannot be async")
        if event is not None:
            self.check_ignored(outcome)
        return outcome

    def start(self, event: object) -> Any:
        """Call the hook. If it is async, the caller awaits the result."""
        impl = self._impl
        takes_event = impl.argnames or impl.kwargnames[:1] == ("event",)
        return impl.function(event) if takes_event else impl.function()

    def check_ignored(self, outcome: object) -> None:
        """Look at what an event hook returned, which has no effect but may show a mistake."""
        if inspect.isgenerator(outcome) or inspect.isasyncgen(outcome):
            raise PluginError(f"{self.hook} has a `yield`, so its body never runs")
        if isinstance(outcome, str | list | dict):
            _warn_of_result(self.plugin, self.hook)


@cache
def _warn_of_result(plugin: str, hook: str) -> None:
    log.warning("plugin %r: what %s returns is ignored; change its event in place", plugin, hook)


class Manager:
    """The running plugins of one `Host`. Add them in order."""

    def __init__(self) -> None:
        self._pluggy = pluggy.PluginManager("plainhook")
        self._pluggy.add_hookspecs(hookspecs)
        self._hooks = list(vars(self._pluggy.hook))
        self._implementations: dict[str, tuple[Implementation, ...]] = {}
        self.plugins: list[Plugin] = []

    def add(self, plugin: Plugin, build: Callable[[], object]) -> None:
        """Build and register a plugin. One that is broken is named in the log and left out."""
        self.plugins.append(plugin)
        if plugin.fault:
            return
        try:
            instance = build()
            self._pluggy.register(instance, plugin.name)
            self._check(instance)
        except BaseException as error:
            if self._pluggy.has_plugin(plugin.name):
                self._pluggy.unregister(name=plugin.name)
            own_code = isinstance(error, OrderError) and not plugin.installed
            if own_code or isinstance(error, OptionsError):
                raise  # The caller is at fault, so the caller can fix it.
            plugin.fail("to start", error)
        self._implementations.clear()

    def read_running_info(self, command_tools: Sequence[str]) -> None:
        """Read each plugin's attributes from its instance, which may have worked some out.

        A plugin that protects `shell` also protects the `command_tools`, which run shell text too.
        """
        for plugin in self.plugins:
            try:
                if (instance := self._pluggy.get_plugin(plugin.name)) not in (None, plugin.target):
                    running = PluginInfo.read(instance)
                    plugin.info = attrs.evolve(running, order=plugin.order)
            except BaseException as error:
                plugin.fail("to start", error)
            if "shell" in (protects := plugin.info.protects):
                plugin.info = attrs.evolve(plugin.info, protects=(*protects, *command_tools))

    def instance(self, name: str) -> object | None:
        """The running module or object of a plugin."""
        return self._pluggy.get_plugin(name)

    def implementations(self, hook: str) -> tuple[Implementation, ...]:
        """The implementations of a hookspec, in plugin order."""
        if hook not in self._implementations:
            impls = getattr(self._pluggy.hook, hook).get_hookimpls()
            self._implementations[hook] = tuple(
                Implementation(i.plugin_name, hook, i) for i in impls
            )
        return self._implementations[hook]

    def notify(self, hook: str, event: object) -> None:
        """Call a hook that is not async. A plugin that raises is logged and skipped."""
        for implementation in self.implementations(hook):
            try:
                implementation(event)
            except BaseException as error:
                report_fault(implementation.plugin, f"in {hook}", error)

    def collect(self, hook: str, check: Callable[[Any], T]) -> Iterator[tuple[str, T]]:
        """Each plugin's answer to a `register_*` hook, as `check` returns it."""
        by_name = {plugin.name: plugin for plugin in self.plugins}
        for implementation in self.implementations(hook):
            try:
                if (answer := implementation()) is None:
                    continue
                checked = check(answer)
            except BaseException as error:
                by_name[implementation.plugin].fail(f"in {hook}", error)
            else:
                yield implementation.plugin, checked

    def records(self, hook: str, kind: type[T]) -> list[tuple[str, T]]:
        """The records that plugins return from a `register_*` hook, each with its plugin."""

        def check(answer: Any) -> list[T]:
            records = list(answer) if isinstance(answer, Iterable) else None
            if records is None or not all(isinstance(record, kind) for record in records):
                raise PluginError(f"it must return a list of {kind.__name__}")
            return records

        return [(name, each) for name, records in self.collect(hook, check) for each in records]

    def _check(self, instance: object) -> None:
        callers = self._pluggy.get_hookcallers(instance) or []
        for caller in callers:
            for impl in caller.get_hookimpls():
                if impl.plugin is instance:
                    check_implementation(caller.name, impl, self._hooks)
        check_markers(instance, [caller.name for caller in callers], self._hooks)

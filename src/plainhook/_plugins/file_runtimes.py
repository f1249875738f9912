"""Options by path: gives each file the tables, passes and vetoes that its own options ask for."""

import threading
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import attrs

from plainhook import hookspecs
from plainhook._options.overrides import Override, apply_overrides, read_overrides
from plainhook._options.schema import merge
from plainhook._plugins.discovery import Plugin, check_keys, select
from plainhook._plugins.runtime import Runtime
from plainhook._tools.toolbox import ToolOptions
from plainhook.errors import OptionsError

OptionsForFile = Callable[[Path], Mapping[str, Any] | None]

_FILE_HOOKS = (
    "register_substitutions",
    "register_passes",
    "review_file_change",
    "spare_user_text",
    "review_leftovers",
    "file_change_reviewed",
)
_SESSION_HOOKS = [name for name in vars(hookspecs) if name.startswith(("tool_", "session_"))]


class FileRuntimes:
    """Builds one more `Runtime` for each set of options that differs from the `main` one's."""

    def __init__(
        self,
        main: Runtime,
        available: Mapping[str, Plugin],
        options: Mapping[str, Any],
        options_for: OptionsForFile | None,
        build: Callable[[Runtime, Plugin], object],
    ) -> None:
        self._main, self._available, self._options = main, available, options
        self._options_for, self._build = options_for, build
        self._runtimes = {repr(options): main}
        self._overrides = {repr(options): self._checked_overrides(options)}
        self._lock = threading.RLock()

    def for_file(self, path: Path) -> Runtime:
        """Raises `OptionsError` if the file's own options are bad."""
        path = self._main.root / path
        options = self._options_for(path) if self._options_for else None
        if options is None:
            options = self._options
        with self._lock:
            if repr(options) not in self._overrides:
                self._overrides[repr(options)] = self._checked_overrides(options)
            options = apply_overrides(options, self._overrides[repr(options)], path)
            if repr(options) not in self._runtimes:
                self._runtimes[repr(options)] = self._start(options)
            runtime = self._runtimes[repr(options)]
        runtime.agent_host = self._main.agent_host  # An adapter may have set it since.
        return runtime

    def _checked_overrides(self, options: Mapping[str, Any]) -> list[Override]:
        overrides = read_overrides(options, self._main.root)
        for override in overrides:
            check_keys(override.options, self._available)
            for name in override.options:
                plugin = self._available[name]
                if name == "exclude" or not (plugin.info.defaults or _has(plugin, _FILE_HOOKS)):
                    raise OptionsError(f"option {name!r} cannot be set in 'overrides'")
            self._choose(merge(options, override.options))
        return overrides

    def _choose(self, options: Mapping[str, Any]) -> dict[Plugin, Any]:
        """The plugins that are on and take part in a file's review, each with its options."""
        chosen = select(self._available, options)
        return {p: p.read_options(chosen[p]) for p in chosen if _has(p, _FILE_HOOKS)}

    def _start(self, options: Mapping[str, Any]) -> Runtime:
        main, chosen = self._main, self._choose(options)
        own_options = {plugin.name: own for plugin, own in chosen.items()}
        runtime = Runtime(main.root, main.agent_host, main.permission, own_options)
        runtime.background, runtime.sessions = main.background, main.sessions
        runtime.closers = main.closers
        for plugin in chosen:
            copy = attrs.evolve(plugin)  # A fault under these options is not the main plugin's.
            runtime.manager.add(copy, partial(self._instance, runtime, copy))
        runtime.start(ToolOptions())
        return runtime

    def _instance(self, runtime: Runtime, plugin: Plugin) -> object:
        """A plugin that follows the session, as `seen` does, must keep what it has learnt."""
        name, main = plugin.name, self._main
        same_options = main.plugin_options.get(name) == runtime.plugin_options[name]
        if same_options and _has(plugin, _SESSION_HOOKS) and main.manager.instance(name):
            return main.manager.instance(name)
        return self._build(runtime, plugin)


def _has(plugin: Plugin, hooks: Sequence[str]) -> bool:
    return any(hasattr(plugin.target, hook) for hook in hooks)

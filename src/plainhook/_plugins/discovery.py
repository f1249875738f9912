"""Finds plugins, and works out from the options which are on and in what order."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from importlib import metadata
from typing import Any, get_origin

import attrs

from plainhook._faults import report_fault
from plainhook._options.schema import describe, merge, nearest, structure, unknown_option
from plainhook._plugins.info import NoOptions, PluginInfo
from plainhook.errors import OptionsError, PluginError, explain

_MIN_TYPO_LIKENESS = 0.7
"""`emoji` is this like `emojis`, while `house` is like no built-in, and so may be a plugin."""


@attrs.define(eq=False, slots=False)
class Plugin:
    """A plugin that is installed or was passed in. It is imported when first looked at."""

    name: str
    source: Any
    """An entry point, or the module, class or object itself."""
    on_by_default: bool = True
    fault: str = ""
    """Why it does not work, if it does not."""

    @property
    def installed(self) -> bool:
        return isinstance(self.source, metadata.EntryPoint)

    @property
    def distribution(self) -> str:
        return self.source.dist.name if self.installed and self.source.dist else ""

    @property
    def origin(self) -> str:
        return (
            f"{self.source.value} in {self.distribution}" if self.installed else repr(self.source)
        )

    @cached_property
    def target(self) -> Any:
        """The plugin's module, class or object; None if it cannot be loaded."""
        try:
            return self.source.load() if self.installed else self.source
        except BaseException as error:
            self.fail("to load", error)
            return None

    @cached_property
    def info(self) -> PluginInfo:
        """What the plugin declares. A bad declaration gives the defaults, and a `fault`."""
        try:
            return PluginInfo.read(self.target)
        except BaseException as error:
            self.fail("to load", error)
            return PluginInfo()

    @property
    def order(self) -> float:
        return self.info.order

    def fail(self, doing: str, error: BaseException) -> None:
        """Log a failure, and mark the plugin as broken."""
        if explain(error) != self.fault:  # One cause often fails several hooks.
            report_fault(self.name, doing, error)
        self.fault = explain(error)

    def read_options(self, setting: object) -> Any:
        """The plugin's own options, from its value among the options."""
        kind = self.info.Options
        if setting is True:
            setting = [] if get_origin(kind) in (list, tuple) else {}
        elif not isinstance(setting, Mapping | list | tuple) or (
            kind is NoOptions and not isinstance(setting, Mapping)
        ):
            more = "" if kind is NoOptions else f", or {describe(kind)}"
            raise OptionsError(f"option {self.name!r} must be true or false{more}, not {setting!a}")
        return structure(kind, setting, self.name)


def discover(passed: Iterable[object] = ()) -> dict[str, Plugin]:
    """Every plugin by name: the installed ones and those `passed` in."""
    entry_points = metadata.entry_points()
    plugins = [
        *(Plugin(e.name, e) for e in entry_points.select(group="plainhook")),
        *(Plugin(e.name, e, False) for e in entry_points.select(group="plainhook.optional")),
        *(Plugin(_name_of(plugin), plugin) for plugin in passed),
    ]
    found: dict[str, Plugin] = {}
    for plugin in plugins:
        if (other := found.setdefault(plugin.name, plugin)) is not plugin:
            both = " and ".join(sorted([other.origin, plugin.origin]))
            raise PluginError(f"two plugins are named {plugin.name!r}: {both}")
    return found


def in_order(plugins: Iterable[Plugin]) -> list[Plugin]:
    """The plugins as they run: by `order`, and then by name."""
    return sorted(plugins, key=lambda plugin: (plugin.order, plugin.name))


def select(plugins: Mapping[str, Plugin], options: Mapping[str, Any]) -> dict[Plugin, Any]:
    """The plugins that are on, in order, each with its setting: `options` laid over presets."""
    presets: list[Plugin] = []
    while True:
        settings: dict[str, Any] = {name: p.on_by_default for name, p in plugins.items()}
        for preset in in_order(presets):
            settings = merge(settings, preset.info.defaults)
        settings = merge(settings, options)
        on = in_order(p for name, p in plugins.items() if settings[name] is not False)
        more = [p for p in on if p not in presets and p.info.defaults]
        if not more:
            return {plugin: settings[plugin.name] for plugin in on}
        presets += more


def check_keys(options: Mapping[str, Any], valid: Iterable[str]) -> None:
    """Raise `OptionsError` for an unknown option, naming the nearest valid one."""
    valid = sorted(valid)
    for key in options:
        if key in valid:
            continue
        if key in ("tool", "plainhook"):
            raise OptionsError(
                f"unknown option {key!r}; options stand at the top level, "
                "and under [tool.plainhook] only in pyproject.toml"
            )
        if nearest(str(key), valid, cutoff=_MIN_TYPO_LIKENESS):
            raise unknown_option(key, valid)
        raise OptionsError(f"unknown option {key!r}; no plugin of that name is installed")


def _name_of(plugin: object) -> str:
    name = getattr(plugin, "name", None)
    return name if isinstance(name, str) else getattr(plugin, "__name__", type(plugin).__name__)

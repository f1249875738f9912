"""Finds the mistakes by which a plugin would load, and its hook then do nothing."""

import inspect
from collections.abc import Collection, Sequence

import pluggy

from plainhook._options.schema import nearest
from plainhook.errors import PluginError

_ORDERING_FLAGS = ("tryfirst", "trylast", "wrapper", "hookwrapper")


class OrderError(PluginError):
    """A plugin tries to choose its place through pluggy."""


def check_implementation(hook: str, impl: pluggy.HookImpl, hooks: Collection[str]) -> None:
    """Raise `PluginError` unless the function can serve as `hook`, which is one of `hooks`."""
    if hook not in hooks:
        if impl.optionalhook:
            return
        raise PluginError(f"there is no hook {hook}; the nearest is {nearest(hook, hooks)}")
    for flag in _ORDERING_FLAGS:
        if getattr(impl, flag):
            raise OrderError(
                f"{impl.plugin_name}.{hook} uses {flag}; set the plugin's `order` instead"
            )


def check_markers(plugin: object, marked: Sequence[str], hooks: Collection[str]) -> None:
    """Raise `PluginError` if the plugin has hooks beyond the `marked` ones, which pluggy found."""
    for hook in hooks:
        member = inspect.getattr_static(plugin, hook, None)
        if inspect.isfunction(member) and not _is_marked(member):
            raise PluginError(f"its function {hook} lacks plainhook's @hookimpl")
    if marked or not inspect.ismodule(plugin):
        return
    for name, member in vars(plugin).items():
        if inspect.isclass(member) and any(map(_is_marked, vars(member).values())):
            raise PluginError(f"its hooks are in a class, so name that: {plugin.__name__}:{name}")


def _is_marked(member: object) -> bool:
    return inspect.isfunction(member) and hasattr(member, "plainhook_impl")

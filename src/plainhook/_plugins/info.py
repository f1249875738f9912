"""Reads the attributes that a plugin declares into one checked record."""

import inspect
from collections import Counter
from collections.abc import Mapping
from typing import Any, Literal, Self, get_origin

import attrs

from plainhook._options.schema import camel_case, is_collection, structure
from plainhook.errors import OptionsError, PluginError


@attrs.frozen
class NoOptions:
    """The options of a plugin that is only switched on or off."""


@attrs.frozen
class PluginInfo:
    """What a plugin declares. docs/plugins.md describes each attribute."""

    order: float = 500
    Options: Any = NoOptions
    defaults: Mapping[str, Any] = attrs.field(factory=dict)
    project_options: Literal[True] | tuple[str, ...] | None = None
    protects: tuple[str, ...] = ()
    timeout: float = 0
    incremental: bool = False

    @classmethod
    def read(cls, plugin: object) -> Self:
        """Read a module, class or object. Raises `PluginError` for a misspelt or bad attribute."""
        # A name in capitals, such as `TIMEOUT`, is a constant of the plugin's own.
        names = [name for name in dir(plugin) if name[0] != "_" and not name.isupper()]
        declared = {}
        for field in attrs.fields(cls):
            if field.name in names:
                value = getattr(plugin, field.name)
                if not isinstance(value, property):  # Only the running plugin has its value.
                    declared[field.name] = _checked(field, value)
                continue
            for name in names:
                if _is_misspelling(name, field.name) and _would_fit(field, plugin, name):
                    raise PluginError(
                        f"its attribute {name!r} looks like a misspelling of {field.name!r}; "
                        "if it is not one, begin its name with an underscore"
                    )
        return cls(**declared)

    def project_may_set(self, setting: object) -> bool:
        """Whether a project's config file, which is not trusted, may give the plugin this value."""
        allowed = self.project_options
        if allowed is None or allowed is True:
            return allowed is True
        if isinstance(setting, Mapping):
            return set(map(camel_case, setting)) <= set(map(camel_case, allowed))
        return setting is not False


def _checked(field: "attrs.Attribute[Any]", value: object) -> Any:
    if field.name == "Options":
        if not (get_origin(value) or (inspect.isclass(value) and is_collection(value))):
            raise PluginError(
                "its attribute 'Options' must be a type: an attrs class, or one such as "
                f"dict[str, str], not {value!a:.60}"
            )
        return value
    try:
        return structure(field.type, value, field.name)
    except OptionsError as error:
        raise PluginError(str(error).replace("option", "its attribute", 1)) from None


def _is_misspelling(name: str, correct: str) -> bool:
    """Whether the names differ only in case, in the order of letters, or by one letter.

    `protect` and `projectOptions` are misspellings. `projects` and `border` are not.
    """
    if abs(len(name) - len(correct)) > 2 or name[0].lower() != correct[0].lower():
        return False
    written, meant = (Counter(word.lower().replace("_", "")) for word in (name, correct))
    return (written - meant).total() + (meant - written).total() <= 1


def _would_fit(field: "attrs.Attribute[Any]", plugin: object, name: str) -> bool:
    """Whether the attribute has a value that `field` takes, unlike `self.options` or a method."""
    value = inspect.getattr_static(plugin, name, None)
    try:
        return _checked(field, value) is not None
    except PluginError:
        return False

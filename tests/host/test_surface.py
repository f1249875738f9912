"""The public surface, pinned. A release keeps every line of surface.txt: it may only grow.

After adding to it on purpose: `python tests/host/test_surface.py > tests/host/surface.txt`.
"""

import importlib
import inspect
import pkgutil
from functools import cached_property
from pathlib import Path
from typing import get_args

import attrs
import click
import pytest

from plainhook import Host, hookspecs
from plainhook._options.adapter_options import AdapterOptions
from plainhook._options.schema import camel_case
from plainhook._plugins.discovery import discover
from plainhook._plugins.dispatch import HOOKS
from plainhook._tools.toolbox import ToolOptions
from plainhook.cli.main import cli

ADAPTERS = (
    "adk",
    "claude",
    "hook_cli",
    "kit",
    "langchain",
    "openai_agents",
    "pydantic_ai",
    "sdk",
    "strands",
)
MODULES = (
    "plainhook",
    "plainhook.cli",
    *(f"plainhook.adapters.{name}" for name in ADAPTERS),
    "plainhook.files",
)


def call(name, function):
    parameters = inspect.signature(function).parameters.values()
    bare = (
        p.replace(annotation=p.empty, default=p.default is p.empty and p.empty) for p in parameters
    )
    spelt = str(inspect.Signature([p for p in bare if p.name != "self"]))
    return name + spelt.replace("=False", "=")


def names():
    for module in map(importlib.import_module, MODULES):
        for name in module.__all__:
            value, name = getattr(module, name), f"{module.__name__}.{name}"
            has_own_init = inspect.isclass(value) and inspect.isfunction(value.__init__)
            yield call(name, value) if inspect.isfunction(value) or has_own_init else name
            if inspect.isclass(value) and module.__name__ in MODULES[:2]:
                yield from members(name, value)


def members(name, cls):
    """An attrs class's fields are in its signature already."""
    fields = attrs.fields_dict(cls) if attrs.has(cls) else ()
    own = (vars(base) for base in cls.__mro__ if base.__module__.startswith("plainhook"))
    for member in sorted({key for table in own for key in table if not key.startswith("_")}):
        value = getattr(cls, member)
        if inspect.isfunction(value) or inspect.ismethod(value):
            yield call(f"{name}.{member}", value)
        elif member not in fields:
            yield f"{name}.{member}"


def options(prefix, kind):
    if inspect.isclass(kind) and attrs.has(kind):
        for field in (f for f in attrs.fields(attrs.resolve_types(kind)) if f.init):
            yield f"option {prefix}{camel_case(field.alias)}"
            yield from options(f"{prefix}{camel_case(field.alias)}.", field.type)
    for inner in get_args(kind):
        yield from options(prefix, inner)


def commands(name, command):
    flags = [flag for parameter in command.params for flag in parameter.opts]
    yield " ".join(["command", name, *(f for f in flags if f not in ("--set", "--config"))])
    if isinstance(command, click.Group):
        context = click.Context(command)
        for inner in command.list_commands(context):
            yield from commands(f"{name} {inner}", command.get_command(context, inner))


def surface():
    yield from names()
    for name, spec in vars(hookspecs).items():
        if hasattr(spec, "plainhook_spec"):
            yield call(f"hook {name}", spec)
    yield from (f"dispatch {name}" for name in HOOKS)
    for name, plugin in sorted(discover().items()):
        if plugin.distribution == "plainhook":
            yield f"option {name}"
            yield from options(f"{name}.", getattr(plugin.target, "Options", None))
    yield from options("", ToolOptions | AdapterOptions)
    with Host({"ast": True, "suite": True}) as host:
        for tool in host.tools:
            yield f"tool {tool.name}({', '.join(tool.parameters.get('properties', ()))})"
    yield from commands("plainhook", cli)


def test_the_public_surface_is_the_pinned_one():
    assert list(surface()) == Path(__file__).with_name("surface.txt").read_text().splitlines()


def public_definitions(module):
    """The classes and functions that a module exports, and the classes' own public members."""
    for name in module.__all__:
        value = getattr(module, name)
        if inspect.isclass(value) or inspect.isfunction(value):
            yield name, value
        for member in vars(value) if inspect.isclass(value) else ():
            found = getattr(value, member, None)
            is_code = inspect.isroutine(found) or isinstance(found, property | cached_property)
            if is_code and not member.startswith("_"):
                yield f"{name}.{member}", found


@pytest.mark.parametrize("name", MODULES)
def test_every_public_class_and_function_has_a_docstring(name):
    """A method that overrides another may share its docstring."""
    definitions = dict(public_definitions(importlib.import_module(name)))
    assert definitions
    assert [name for name, value in definitions.items() if not inspect.getdoc(value)] == []


@pytest.mark.parametrize("name", ["plainhook", "plainhook_ascii"])
def test_a_package_has_at_most_eight_public_modules_at_its_top(name):
    modules = pkgutil.iter_modules(importlib.import_module(name).__path__)
    assert 0 < sum(not module.name.startswith("_") for module in modules) <= 8


if __name__ == "__main__":
    print(*surface(), sep="\n")

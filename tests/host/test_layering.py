"""Rules 2 to 4 of docs/architecture.md, for every source file. import-linter holds rule 1."""

import ast
import importlib
import re
from pathlib import Path

import pytest

TOP = Path(__file__).parents[2]
ADAPTERS = TOP / "src/plainhook/adapters"
PUBLIC_MODULES = {
    "plainhook",
    "plainhook.cli",
    "plainhook.files",
    "plainhook.adapters.hook_cli",
    "plainhook.adapters.kit",
    "plainhook.adapters.kit.process",
    "plainhook.adapters.mcp",
}
# Documented in spite of the underscore: by `os`, by named tuples, and for LangChain's chat models.
NOT_PRIVATE = {"_exit", "_asdict", "_replace", "_generate", "_agenerate", "_stream", "_astream"}


@pytest.fixture(scope="module")
def nodes():
    """Every import, attribute and call in the source, each with its file."""
    kinds = ast.Import | ast.ImportFrom | ast.Attribute | ast.Call
    paths = sorted([*TOP.glob("src/**/*.py"), *TOP.glob("plugins/**/*.py")])
    every = ((path, node) for path in paths for node in ast.walk(ast.parse(path.read_bytes())))
    return [(path, node) for path, node in every if isinstance(node, kinds)]


def imports(node):
    """Each module that a statement imports, with the name that it takes from it."""
    if isinstance(node, ast.ImportFrom):
        return [(node.module, alias.name) for alias in node.names]
    return [(alias.name, None) for alias in node.names] if isinstance(node, ast.Import) else []


def is_private(name):
    is_our_mark = name.startswith("_plainhook")
    return re.fullmatch(r"_.*(?<!__)", name) and name not in NOT_PRIVATE and not is_our_mark


def place(path, node):
    return f"{path.relative_to(TOP)}:{node.lineno}"


def private_host_names(path, node):
    """The imports from `plainhook` that a third party could not rely on."""
    if not imports(node):
        return
    inside = path.relative_to(ADAPTERS).parts[0] if path.is_relative_to(ADAPTERS) else ""
    if inside == "kit":  # It is the public door to the host's insides.
        return
    for module, name in imports(node):
        is_own = inside and f"{module}.".startswith(f"plainhook.adapters.{inside}.")
        if module.partition(".")[0] != "plainhook" or is_own:
            continue
        if f"{module}.{name}" in PUBLIC_MODULES:
            continue
        if module not in PUBLIC_MODULES or (
            name and name not in importlib.import_module(module).__all__
        ):
            yield f"{module}.{name}"


def others_private_names(path, node):
    """Private names that are reached on anything but `self`, or imported from another package."""
    if path.name == "_internals.py":
        return
    if isinstance(node, ast.Attribute) and is_private(node.attr):
        if (owner := ast.unparse(node.value)) in ("self", "cls"):
            return
        source = path.read_text()
        # An adapter's own method may override another package's private one, so it is no proof.
        definition = r"self\.|  " if path.is_relative_to(ADAPTERS) else r"self\.|  |def "
        if not (f"class {owner}" in source or re.search(rf"({definition}){node.attr}\b", source)):
            yield ast.unparse(node)
    elif isinstance(node, ast.Call) and getattr(node.func, "id", "").endswith("attr"):
        names = [each.value for each in node.args[1:2] if isinstance(each, ast.Constant)]
        yield from filter(is_private, names)
    for module, name in imports(node):
        if not module.startswith("plainhook"):
            yield from filter(is_private, [*module.split("."), name or ""])


def others_options(path, node):
    if isinstance(node, ast.Attribute) and node.attr == "options_of":
        yield ast.unparse(node)


@pytest.mark.parametrize(
    ("breaches", "folders", "example"),
    [
        (private_host_names, [ADAPTERS, TOP / "plugins"], "from plainhook.host import Host"),
        (others_options, [ADAPTERS, TOP / "plugins"], "context.options_of('results')"),
        (others_private_names, [TOP / "src", TOP / "plugins"], "model._nobodys_own"),
    ],
)
def test_no_source_file_breaks_the_rule(breaches, folders, example, nodes):
    anywhere = TOP / "plugins/plainhook_ascii/__init__.py"
    assert any(list(breaches(anywhere, node)) for node in ast.walk(ast.parse(example)))

    found = [
        f"{place(path, node)} {name}"
        for path, node in nodes
        if str(path).startswith(tuple(map(str, folders)))
        for name in breaches(path, node)
    ]
    assert not found, "\n".join(found)

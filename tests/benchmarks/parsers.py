"""Judges that owe nothing to plainhook: each language's own parser.

Each gives a text's shape, which is its tree without the wording of values, or raises.
"""

import ast
import json
import subprocess
import tomllib
import warnings
from functools import lru_cache
from xml.etree import ElementTree

import yaml

ERRORS = (SyntaxError, ValueError, RecursionError, yaml.YAMLError, subprocess.CalledProcessError)


@lru_cache(maxsize=8)
def shape(suffix, text):
    """None if the text does not parse, or if there is no parser for it."""
    try:
        return [PARSERS[suffix](text.removeprefix("\ufeff"))] if suffix in PARSERS else None
    except ERRORS:
        return None


def python(text):
    with warnings.catch_warnings(action="ignore"):
        tree = ast.parse(text)
    nodes = list(ast.walk(tree))
    keys = {key for node in nodes if isinstance(node, ast.Dict) for key in node.keys}
    keys |= {node.slice for node in nodes if isinstance(node, ast.Subscript)}
    for node in nodes:
        if isinstance(node, ast.Constant) and isinstance(node.value, str) and node not in keys:
            node.value = ""
        elif isinstance(node, ast.JoinedStr):  # Wording around a field may become nothing.
            node.values = [part for part in node.values if not isinstance(part, ast.Constant)]
    return ast.dump(tree)


def data(value):
    if isinstance(value, dict):
        return [(repr(key), data(item)) for key, item in value.items()]
    if isinstance(value, list):
        return [data(item) for item in value]
    return "" if isinstance(value, str) else repr(value)


def xml(text):
    return [(node.tag, len(node), *node.attrib) for node in ElementTree.fromstring(text).iter()]


def accepted_by(*commands):
    """These give no tree, so their one shape is that the text parses."""

    def parse(text):
        for command in commands:
            done = subprocess.run(command.split(), input=text.encode(), capture_output=True)
            if done.returncode == 0:
                break
        done.check_returncode()

    return parse


_KINDS = {
    ".py .pyi": python,
    ".json": lambda text: data(json.loads(text)),
    ".toml": lambda text: data(tomllib.loads(text)),
    ".yml .yaml": lambda text: data(list(yaml.safe_load_all(text))),
    ".xml .svg": xml,
    ".js .cjs .mjs": accepted_by(
        "node --check --input-type=commonjs", "node --check --input-type=module"
    ),
    ".sh .bash": accepted_by("bash -n"),
    ".po .pot": accepted_by("msgfmt -o - -"),
}
PARSERS = {suffix: parse for suffixes, parse in _KINDS.items() for suffix in suffixes.split()}

"""Reads the vendored AnyAscii table."""

from collections import defaultdict
from functools import cache
from importlib import resources


def category(name: str) -> dict[str, str]:
    """AnyAscii's value for each character of a category, such as `arrows`."""
    return dict(_categories()[name])


@cache
def _categories() -> dict[str, dict[str, str]]:
    categories: dict[str, dict[str, str]] = defaultdict(dict)
    table = resources.files("plainhook_anyascii").joinpath("table.tsv").read_text("ascii")
    for row in table.splitlines():
        code, name, value = row.split("\t")
        categories[name][chr(int(code, 16))] = value
    return categories

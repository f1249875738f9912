"""The `overrides` option: a list of tables, each with `files` and the options for those files."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import attrs

from plainhook._options.schema import merge, structure
from plainhook.errors import OptionsError
from plainhook.files.globs import PathGlobs


@attrs.frozen
class Override:
    """The `options` to lay over the others for the paths that `files` matches."""

    files: PathGlobs
    options: Mapping[str, Any]


def override_tables(setting: object) -> list[tuple[list[str], dict[str, Any]]]:
    """Each table's globs and options. Raises `OptionsError` if the setting has another shape."""
    tables = []
    for index, table in enumerate(structure(list[dict[str, Any]], setting, "overrides")):
        key = f"overrides[{index}].files"
        if "files" not in table:
            raise OptionsError(f"option {key!r} is required")
        globs = structure(list[str], table.pop("files"), key)
        if any(glob.startswith("!") for glob in globs):
            raise OptionsError(f"option {key!r}: a glob cannot be negated; add a later override")
        tables.append((globs, table))
    return tables


def read_overrides(options: Mapping[str, Any], root: Path) -> list[Override]:
    """The overrides among the options, with globs that are relative to `root`."""
    tables = override_tables(options.get("overrides", []))
    return [Override(PathGlobs(globs, root), own) for globs, own in tables]


def apply_overrides(
    options: Mapping[str, Any], overrides: Iterable[Override], path: Path
) -> Mapping[str, Any]:
    """The options for one file. Of two overrides that match, the later one wins."""
    for override in overrides:
        if override.files.matches(path):
            options = merge(options, override.options)
    return options

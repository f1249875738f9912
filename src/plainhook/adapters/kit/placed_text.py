"""Tools that put text at a position, such as a line or a cell, and quote nothing of the file.

Plugins know only edits that quote. So the new text is set in its surroundings and shown to them as
such an edit, and afterwards taken out again.
"""

import json
from collections.abc import Callable
from contextlib import suppress

import attrs

from plainhook import Json
from plainhook.files import BOM, WholeText


@attrs.frozen
class Placement:
    """One call as an edit."""

    old: str
    new: str
    extract: Callable[[str], str]
    """Takes the call's own text out of `new`, once plugins have changed that."""


def after_line(text: str, arguments: Json, file: str) -> Placement:
    """The `insert` command of Anthropic's editor tool: `text` goes after line `insert_line`."""
    file, number = file.removeprefix(BOM), arguments.get("insert_line")
    lines = [f"{line}\n" for line in file.removesuffix("\n").split("\n")]
    if not (file and isinstance(number, int) and 0 <= number <= len(lines)):
        return Placement("", text, str)
    line_end = "" if text.endswith("\n") else "\n"

    def extract(new: str) -> str:
        new_lines = new.split("\n")[:-1]
        own = new_lines[number : len(new_lines) - len(lines) + number]
        return "\n".join(own) + ("" if line_end else "\n")

    return Placement(file, "".join([*lines[:number], text, line_end, *lines[number:]]), extract)


def in_cell(text: str, arguments: Json, file: str) -> Placement:
    """Claude's `NotebookEdit`: `text` is a cell's source, and is judged in the cell's language."""
    language, cell, old = "python", {}, ""
    with suppress(ValueError, LookupError, TypeError, AttributeError, RecursionError):
        notebook = json.loads(file.removeprefix(BOM))
        language = notebook.get("metadata", {}).get("kernelspec", {}).get("language", language)
        if arguments.get("edit_mode") != "insert":
            cell = _cell(notebook["cells"], str(arguments.get("cell_id")))
            old = "".join(cell["source"])
    kind = arguments.get("cell_type") or cell.get("cell_type", "code")

    def notebook_of(source: str) -> str:
        """A notebook of one cell, whose lines have the same numbers as in the source."""
        lines = (json.dumps(line, ensure_ascii=False) for line in source.splitlines(keepends=True))
        metadata = json.dumps({"kernelspec": {"language": language}})
        start = (
            f'{{"metadata": {metadata}, "cells": [{{"cell_type": {json.dumps(kind)}, "source": ['
        )
        return start + ",\n".join(lines) + "\n]}]}"

    def extract(new: str) -> str:
        with suppress(ValueError, LookupError):  # Under `blind`, a quote can break the JSON.
            return "".join(json.loads(new)["cells"][0]["source"])
        return text

    return Placement(WholeText(notebook_of(old)), notebook_of(text), extract)


def _cell(cells: list[Json], name: str) -> Json:
    """The cell with an id, or the third for `cell-2`, as Claude names cells that have none."""
    by_position = {f"cell-{index}": cell for index, cell in enumerate(cells)}
    by_id = {cell.get("id"): cell for cell in cells}
    return by_id[name] if name in by_id else by_position[name]

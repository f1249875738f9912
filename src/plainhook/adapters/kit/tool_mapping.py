"""Translates a framework's tool calls into V2's vocabulary and back."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import attrs

from plainhook._json_record import Json
from plainhook._options.schema import nearest
from plainhook.errors import OptionsError

ToolMap = Mapping[str, Mapping[str, str]]
"""What a user gives as `tools=`: `{"save": {"as": "write", "path": "name", "content": "body"}}`."""

_REQUIRED = {
    "write": ("path", "content"),
    "edit": ("path", "oldString", "newString"),
    "patch": ("patchText",),
    "read": ("path",),
    "shell": ("command",),
    "grep": ("pattern",),
    "glob": ("pattern",),
}
_OPTIONAL = {
    "edit": ("replaceAll",),
    "read": ("offset", "limit"),
    "shell": ("workdir",),
    "grep": ("path",),
    "glob": ("path",),
}


@attrs.frozen
class ToolMapping:
    """A V2 tool, and what a framework calls each of its arguments."""

    tool: str
    keys: Mapping[str, str] = attrs.field(factory=dict)
    """The framework's name for each of V2's arguments. One that is left out keeps its name."""
    batch: str = ""
    """The argument that holds a list of calls, in a tool that makes several at once."""

    @cached_property
    def _needed(self) -> set[str]:
        return {own for v2, own in self.keys.items() if v2 in _REQUIRED[self.tool]}

    def fits(self, arguments: Json) -> bool:
        """Whether a call has the arguments that this mapping expects."""
        if not self.batch:
            return self._needed <= arguments.keys()
        edits = arguments.get(self.batch)
        return (
            isinstance(edits, list)
            and bool(edits)
            and all(isinstance(edit, dict) for edit in edits)
            and self.keys["path"] in arguments
        )

    def to_v2(self, arguments: Json) -> Json:
        """Rename the arguments. One that happens to bear a V2 name is kept from the plugins."""
        theirs = self.keys.values()
        others = {k: v for k, v in arguments.items() if k not in theirs and k not in self.keys}
        return others | {v2: arguments[own] for v2, own in self.keys.items() if own in arguments}

    def from_v2(self, given: Json, arguments: Json) -> Json:
        """Undo `to_v2(arguments)`, once plugins have changed it into `given`."""
        theirs = self.keys.values()
        hidden = {k: v for k, v in arguments.items() if k in self.keys and k not in theirs}
        return hidden | {self.keys.get(key, key): value for key, value in given.items()}


def _mapping(tool: str, *keys: str, batch: str = "") -> ToolMapping:
    names = _REQUIRED[tool] + _OPTIONAL.get(tool, ())
    return ToolMapping(tool, dict(zip(names, keys, strict=False)), batch)


_WRITES = (_mapping("write", "file_path", "content"), _mapping("write", "path", "content"))
_READS = (_mapping("read", "file_path"), _mapping("read", "path"))
_EDITS = (
    _mapping("edit", "path", "old_text", "new_text", batch="replacements"),
    _mapping("edit", "path", "oldText", "newText", batch="edits"),
    _mapping("edit", "file_path", "old_string", "new_string", "replace_all", batch="edits"),
    _mapping("edit", "file_path", "old_string", "new_string", "replace_all"),
    _mapping("edit", "path", "old_string", "new_string", "replace_all"),
    _mapping("edit", "path", "old_text", "new_text"),
)
_SHELLS = (_mapping("shell", "command"), _mapping("shell", "cmd"))
_WELL_KNOWN = {
    **dict.fromkeys(("write_file", "write", "Write"), _WRITES),
    **dict.fromkeys(("edit_file", "edit", "Edit", "MultiEdit"), _EDITS),
    **dict.fromkeys(("read_file", "read_text_file", "read", "Read"), _READS),
    **dict.fromkeys(("shell", "bash", "Bash", "execute", "exec_command"), _SHELLS),
    **dict.fromkeys(("run_command", "start_command"), _SHELLS),
    **dict.fromkeys(("search_files", "Grep"), (_mapping("grep", "pattern"),)),
    **dict.fromkeys(("find_files", "Glob"), (_mapping("glob", "pattern"),)),
    **dict.fromkeys(("ls", "list_directory"), (ToolMapping("glob"),)),
    "write_stdin": (_mapping("shell", "chars"),),
    "apply_patch": tuple(_mapping("patch", key) for key in ("input", "patch", "patchText")),
}


class ToolMappings:
    """The well-known tools, and the user's own, which come first."""

    def __init__(self, tools: ToolMap | None = None) -> None:
        if not isinstance(tools, Mapping | None):
            raise OptionsError(f"tools must map a tool's name to a table, not {tools!a:.60}")
        self._mapped = {name: _read(name, entry) for name, entry in (tools or {}).items()}

    def find(self, name: str, arguments: Json) -> ToolMapping:
        """Return how to show a call to plugins. A tool that is not known keeps its own names."""
        if name in self._mapped:
            return self._mapped[name]
        for known in _WELL_KNOWN.get(name, ()):
            if known.fits(arguments):
                return known
        return ToolMapping(name)


def _read(name: str, entry: Any) -> ToolMapping:
    if not (isinstance(entry, Mapping) and all(isinstance(v, str) for v in entry.values())):
        raise OptionsError(f"tools.{name} must be a table of strings, not {entry!a:.60}")
    keys = dict(entry)
    if (tool := keys.pop("as", None)) not in _REQUIRED:
        raise OptionsError(f"tools.{name}.as must be one of {', '.join(_REQUIRED)}, not {tool!a}")
    valid = _REQUIRED[tool] + _OPTIONAL.get(tool, ())
    for key in keys:
        if key not in valid:
            raise OptionsError(f"tools.{name}: unknown key {key!a}; try {nearest(key, valid)!a}")
    keys = {key: key for key in _REQUIRED[tool]} | keys
    if len(set(keys.values())) < len(keys):
        raise OptionsError(f"tools.{name}: two keys name the same argument")
    return ToolMapping(tool, keys)

"""Translates a framework's tool calls into V2's vocabulary and back."""

import re
from collections.abc import Callable, Collection, Mapping
from functools import cached_property
from typing import Any

import attrs

from plainhook._json_record import Json
from plainhook._options.schema import nearest
from plainhook.adapters.kit.placed_text import Placement, after_line, in_cell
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
    command: str = ""
    """The value of the argument `command`, in a tool that has several jobs."""
    place: Callable[[str, Json, str], Placement] | None = None
    """For an edit that quotes nothing: sets its text in the file's, given the call's arguments."""

    @cached_property
    def _needed(self) -> set[str]:
        return {own for v2, own in self.keys.items() if v2 in _REQUIRED[self.tool]}

    def fits(self, arguments: Json) -> bool:
        """Whether a call has the arguments that this mapping expects."""
        if self.command and arguments.get("command") != self.command:
            return False
        if not self.batch:
            return self._needed <= arguments.keys()
        edits = arguments.get(self.batch)
        return (
            isinstance(edits, list)
            and bool(edits)
            and all(isinstance(edit, dict) for edit in edits)
            and self.keys["path"] in arguments
        )

    def missing(self, arguments: Json) -> list[str]:
        """The arguments that a single call must have, and lacks."""
        return [] if self.batch else sorted(self._needed - arguments.keys())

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


def _mapping(tool: str, *keys: str, **fields: Any) -> ToolMapping:
    names = _REQUIRED[tool] + _OPTIONAL.get(tool, ())
    return ToolMapping(tool, dict(zip(names, keys, strict=False)), **fields)


_WRITES = (_mapping("write", "file_path", "content"), _mapping("write", "path", "content"))
_READS = (_mapping("read", "file_path"), _mapping("read", "path"))
_EDITS = (
    _mapping("edit", "path", "old_text", "new_text", batch="replacements"),
    _mapping("edit", "path", "oldText", "newText", batch="edits"),
    _mapping("edit", "file_path", "old_string", "new_string", "replace_all", batch="edits"),
    _mapping("edit", "file_path", "old_string", "new_string", "replace_all"),
    _mapping("edit", "path", "old_string", "new_string", "replace_all"),
    _mapping("edit", "path", "old_text", "new_text"),
    _mapping("edit", "path", "old_str", "new_str"),
)
_SHELLS = (_mapping("shell", "command"), _mapping("shell", "cmd"))
_EDITOR = (
    _mapping("read", "path", command="view"),
    _mapping("write", "path", "file_text", command="create"),
    _mapping("edit", "path", "old_str", "new_str", command="str_replace"),
    *(
        ToolMapping("edit", {"path": "path", "newString": key}, command="insert", place=after_line)
        for key in ("insert_text", "new_str")
    ),
)
_WELL_KNOWN = {
    **dict.fromkeys(("str_replace_based_edit_tool", "str_replace_editor"), _EDITOR),
    **dict.fromkeys(("file_editor", "sandbox_file_editor"), _EDITOR),
    "NotebookEdit": (
        ToolMapping("edit", {"path": "notebook_path", "newString": "new_source"}, place=in_cell),
    ),
    **dict.fromkeys(("write_file", "write", "Write", "WriteFile"), _WRITES),
    **dict.fromkeys(("edit_file", "edit", "Edit", "EditFile", "MultiEdit"), _EDITS),
    **dict.fromkeys(("read_file", "read_text_file", "read", "Read", "ReadFile"), _READS),
    **dict.fromkeys(("shell", "bash", "Bash", "execute", "exec_command"), _SHELLS),
    **dict.fromkeys(("run_command", "start_command", "sandbox_shell"), _SHELLS),
    **dict.fromkeys(("Execute", "execute_bash", "Monitor"), _SHELLS),
    **dict.fromkeys(("search_files", "Grep"), (_mapping("grep", "pattern"),)),
    **dict.fromkeys(("find_files", "Glob"), (_mapping("glob", "pattern"),)),
    **dict.fromkeys(("ls", "list_directory"), (ToolMapping("glob"),)),
    "write_stdin": (_mapping("shell", "chars"),),
    "apply_patch": tuple(_mapping("patch", key) for key in ("input", "patch", "patchText")),
}
# The MCP filesystem server's tools, with every argument that each takes. Agent hosts put the
# server's name in front, as in `mcp__fs__write_file`, `fs_write_file` or `fs-write_file`.
_FILESYSTEM_SERVER = {
    "write_file": {"path", "content"},
    "edit_file": {"path", "edits", "dryRun"},
    "read_file": {"path", "head", "tail"},
    "read_text_file": {"path", "head", "tail"},
}
_SERVER_PREFIX = ".+[_-]"
_ON_A_SERVER = re.compile(f"{_SERVER_PREFIX}({'|'.join(_FILESYSTEM_SERVER)})")


class ToolMappings:
    """The well-known tools and the given `tables`. A later table beats all that come before."""

    def __init__(self, *tables: ToolMap | None) -> None:
        self._mapped: dict[str, ToolMapping] = {}
        for table in tables:
            if not isinstance(table, Mapping | None):
                raise OptionsError(f"tools must map a tool's name to a table, not {table!a:.60}")
            self._mapped |= {name: _read(name, entry) for name, entry in (table or {}).items()}

    def find(self, name: str, arguments: Json) -> ToolMapping:
        """Return how to show a call to plugins. A tool that is not known keeps its own names."""
        if name in self._mapped:
            return self._mapped[name]
        candidates = _WELL_KNOWN.get(name, ())
        served = None if candidates else _ON_A_SERVER.fullmatch(name)
        # Another argument, as in `s3_write_file(bucket, path, content)`, means another server.
        if served and arguments.keys() <= _FILESYSTEM_SERVER[served[1]]:
            candidates = _WELL_KNOWN[served[1]]
        return next((each for each in candidates if each.fits(arguments)), ToolMapping(name))

    def patterns(self, tools: Collection[str]) -> list[str]:
        """Regular expressions for every name that may map to one of V2's `tools`."""
        mappings = _WELL_KNOWN | {name: (mapping,) for name, mapping in self._mapped.items()}
        names = [name for name, each in mappings.items() if any(m.tool in tools for m in each)]
        served = [_SERVER_PREFIX + name for name in names if name in _FILESYSTEM_SERVER]
        return [*map(re.escape, names), *served]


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

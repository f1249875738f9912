"""The options of the plugin, and the parameters of its tools."""

from typing import Any

import attrs

from plainhook_ast.languages import EXTENSIONS

Schema = dict[str, Any]

MAX_RESULTS, MAX_CHANGED_FILES, MAX_REPLACEMENTS = 200, 200, 2000


def _limit(default: int, key: str, limit: int) -> Any:
    def check(_: object, __: object, value: int) -> None:
        if not 1 <= value <= limit:
            raise ValueError(f"{key} must be from 1 to {limit}, not {value}")

    return attrs.field(default=default, validator=check)


@attrs.frozen
class Limits:
    """The `limits` option. The first three are defaults, which a call may raise to a bound."""

    max_search_results: int = _limit(50, "maxSearchResults", MAX_RESULTS)
    max_changed_files: int = _limit(50, "maxChangedFiles", MAX_CHANGED_FILES)
    max_replacements: int = _limit(500, "maxReplacements", MAX_REPLACEMENTS)
    plan_ttl_seconds: int = _limit(900, "planTtlSeconds", 3600)


@attrs.frozen
class AstOptions:
    """The options of `ast`. See docs/ast.md."""

    limits: Limits = attrs.field(factory=Limits)
    respect_gitignore: bool = True
    allow_ignored_files: bool = False


def search_schema(limits: Limits) -> Schema:
    """The parameters of `ast_grep_search`, with defaults from `limits`."""
    return _object(
        ["pattern", "language"],
        pattern=_PATTERN,
        **_CONSTRAINTS,
        **_SCOPE,
        contextLines=_number("Lines to show around each match.", 1, 8, minimum=0),
        maxResults=_number("Stop after this many.", limits.max_search_results, MAX_RESULTS),
    )


def replace_schema(limits: Limits) -> Schema:
    """The parameters of `ast_grep_replace`, with defaults from `limits`."""
    replacement = _string(
        "The new code, with the pattern's variables. Empty deletes the match. \\$ is a literal $."
    )
    operation = _object(
        ["pattern", "replacement"], pattern=_PATTERN, replacement=replacement, **_CONSTRAINTS
    )
    return _object(
        ["operations", "language"],
        operations=_array("Each matches the original code, not the result of another.")
        | {"items": operation, "minItems": 1, "maxItems": 16},
        **_SCOPE,
        skip=_array("Matches to leave out, by where they start: file:line or file:line:column.")
        | {"maxItems": MAX_REPLACEMENTS},
        maxFiles=_number("Fail if more would change.", limits.max_changed_files, MAX_CHANGED_FILES),
        maxReplacements=_number(
            "Fail if there are more.", limits.max_replacements, MAX_REPLACEMENTS
        ),
    )


def _object(required: list[str], **properties: Schema) -> Schema:
    closed = {"required": required, "additionalProperties": False}
    return {"type": "object", "properties": properties, **closed}


def _string(description: str) -> Schema:
    return {"type": "string", "description": description}


def _array(description: str) -> Schema:
    return {"type": "array", "description": description, "items": _TEXT, "maxItems": 32}


def _number(description: str, default: int, limit: int, minimum: int = 1) -> Schema:
    bounds = {"default": default, "minimum": minimum, "maximum": limit}
    return {"type": "integer", "description": description, **bounds}


_TEXT = {"type": "string"}
_PLAN_ID = _string("From a preview by ast_grep_replace.") | {"pattern": "^[0-9a-f]{32}$"}
APPLY = _object(["planId"], planId=_PLAN_ID)
_PATTERN = {"minLength": 1} | _string(
    "One whole piece of code. $NAME captures one node and $$$NAME any number; "
    "$_ and $$$ match without capturing. Not a regex."
)
_RULE: Schema = {"anyOf": [_TEXT, {"type": "object"}]}
_CONSTRAINTS: dict[str, Schema] = {
    "kind": _string("Only nodes of this tree-sitter kind, such as call_expression."),
    "inside": _RULE | {"description": "Only within this: a pattern, or an ast-grep rule."},
    "has": _RULE | {"description": "Only what holds this: a pattern, or an ast-grep rule."},
    "not": _RULE | {"description": 'Not what fits this, such as {"inside": "class $C: $$$"}.'},
}
_SCOPE = {
    # Not an `enum`: OpenCode would enforce it, and the model would never see our error code.
    "language": _string(f"One of {', '.join(EXTENSIONS)}."),
    "paths": _array("Files and directories, relative to the project.")
    | {"minItems": 1, "default": ["."]},
    "include": _array("Globs that a file must match, such as src/**/*.ts."),
    "exclude": _array("Globs of files and directories to leave out."),
}

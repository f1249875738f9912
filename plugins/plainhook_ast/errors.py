"""Failures, which the model reads as `[CODE] message`."""

from typing import Literal

from plainhook import ToolError
from plainhook_ast.display import printable

Code = Literal[
    "ABORTED",
    "COMMIT_FAILED",
    "COMMIT_PARTIAL",
    "ENGINE_OUTPUT_INVALID",
    "ENGINE_TIMEOUT",
    "FILE_PARSE_ERROR",
    "INVALID_ARGUMENT",
    "LIMIT_EXCEEDED",
    "OVERLAPPING_EDITS",
    "PATH_NOT_FOUND",
    "PATH_OUTSIDE_WORKTREE",
    "PATTERN_PARSE_ERROR",
    "PERMISSION_DENIED",
    "PLAN_EXPIRED",
    "PLAN_NOT_FOUND",
    "PLAN_OWNER_MISMATCH",
    "STAGING_FAILED",
    "STALE_PLAN",
    "UNSUPPORTED_LANGUAGE",
]


class AstError(ToolError):
    """A tool's failure, with one of the codes that docs/ast.md lists."""

    def __init__(self, code: Code, reason: str) -> None:
        super().__init__(f"[{code}] {printable(reason)}")
        self.code, self.reason = code, reason

"""For an agent that runs a command for each hook. docs/hook-agents.md has a worked example.

Describe the agent as a `HookAgent`, and name that in the entry-point group `plainhook.agents`.
It then has `plainhook hook NAME`, `install NAME` and `uninstall NAME`, and `doctor` checks it.
"""

from plainhook.adapters.hook_cli.event import Event, Outcome
from plainhook.adapters.hook_cli.handlers import (
    AFTER_TOOL,
    BEFORE_TOOL,
    PROMPT,
    STOP,
    STOP_WITH_PROMPT,
    TOOL_FAILED,
    Handler,
    Hook,
    ToolFormat,
    file_text,
    session_start,
)
from plainhook.adapters.hook_cli.memory import Memory
from plainhook.adapters.hook_cli.run import answer
from plainhook.adapters.hook_cli.settings import read_settings
from plainhook.adapters.hook_cli.table import (
    MCP_SERVER,
    HookAgent,
    Registration,
    Scope,
    SettingsFile,
    hook_timeout,
)

__all__ = [
    "AFTER_TOOL",
    "BEFORE_TOOL",
    "MCP_SERVER",
    "PROMPT",
    "STOP",
    "STOP_WITH_PROMPT",
    "TOOL_FAILED",
    "Event",
    "Handler",
    "Hook",
    "HookAgent",
    "Memory",
    "Outcome",
    "Registration",
    "Scope",
    "SettingsFile",
    "ToolFormat",
    "answer",
    "file_text",
    "hook_timeout",
    "read_settings",
    "session_start",
]

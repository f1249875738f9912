"""Codex CLI, as a table. Codex writes files only by patch, and reads them through the shell."""

import os
from pathlib import Path

from plainhook import Json
from plainhook.adapters.codex.trust import HOW_TO_TRUST, check_trust
from plainhook.adapters.hook_cli import (
    AFTER_TOOL,
    BEFORE_TOOL,
    MCP_SERVER,
    PROMPT,
    STOP,
    Event,
    HookAgent,
    Outcome,
    Registration,
    SettingsFile,
    ToolFormat,
    session_start,
)
from plainhook.adapters.kit import Capability


def _reply(event: Event, outcome: Outcome) -> Json:
    """Codex rejects a reply with a key that it does not know."""
    fields: Json = {}
    if outcome.refusal:
        fields = {"permissionDecision": "deny", "permissionDecisionReason": outcome.refusal}
    elif outcome.tool_input is not None:
        # Codex drops a change that lacks `allow`. Its sandbox and its approvals still apply.
        fields = {"permissionDecision": "allow", "updatedInput": outcome.tool_input}
    elif outcome.context:
        fields = {"additionalContext": outcome.context}
    reply: Json = {"hookSpecificOutput": {"hookEventName": event.name, **fields}} if fields else {}
    if outcome.follow_up:
        reply |= {"decision": "block", "reason": outcome.follow_up}
    if outcome.warning:
        reply["systemMessage"] = outcome.warning
    return reply


def _entry(wanted: Registration) -> Json:
    hook = {"type": "command", "command": wanted.posix_command, "timeout": wanted.timeout}
    if wanted.powershell_command != wanted.posix_command:
        hook["commandWindows"] = wanted.powershell_command
    return {"hooks": [hook]}


def _home() -> Path:
    return Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex")


CODEX = HookAgent(
    name="codex",
    title="Codex",
    capabilities=frozenset(
        {
            Capability.WRITES,
            Capability.REFUSALS,
            Capability.REPAIRS,
            Capability.TOOLS,
            Capability.GATES,
            Capability.POSTS,
        }
    ),
    events={
        "SessionStart": session_start("AGENTS.md", "AGENTS.override.md", home=_home),
        "UserPromptSubmit": PROMPT,
        "PreToolUse": BEFORE_TOOL,
        "PostToolUse": AFTER_TOOL,
        "Stop": STOP,
    },
    reply=_reply,
    tools=ToolFormat(
        mappings={"apply_patch": {"as": "patch", "patchText": "command"}},
        run_in_cwd=("apply_patch", "Bash"),
        text_keys=("content",),
        remote_field="tool_target_is_remote",
    ),
    settings=SettingsFile(
        user=lambda: _home() / "hooks.json",
        project=".codex/hooks.json",
        entry=_entry,
        allows_bom=False,
        covers_subfolders=True,
    ),
    default_options={"patch": {"addedLines": True}},
    fixed_options={"results": False},  # No hook can replace a result in code mode.
    add_mcp_server=lambda scope: f"codex mcp add {MCP_SERVER} --",
    remove_mcp_server=lambda scope: f"codex mcp remove {MCP_SERVER}",
    after_install=f"Codex skips a new or changed hook in silence. To allow these, {HOW_TO_TRUST}.",
    check=check_trust,
)

"""GitHub Copilot CLI, as a table. Copilot denies a call whose hook fails, so ours never do."""

import json
import re

from plainhook import Json
from plainhook.adapters import hook_cli
from plainhook.adapters.copilot.checks import check_settings, home, user_hooks
from plainhook.adapters.hook_cli import Event, Outcome, Registration
from plainhook.adapters.kit import Capability as Can

_INSTRUCTIONS = (
    *("AGENTS.md", "CLAUDE.md", "GEMINI.md"),
    *(".github/copilot-instructions.md", ".github/instructions/**/*.instructions.md"),
    "copilot-instructions.md",  # The user's own.
)
_EXIT_STATUS = re.compile(r"<shellId: \S+ completed with exit code (-?\d+)>\Z")
_NOT_RUNNING = "plainhook is off, since its hook cannot run. Install it, or run plainhook doctor."


def _reply(event: Event, outcome: Outcome) -> Json:
    """The only decision is `deny`, since `allow` would skip the user's permission rules."""
    if outcome.refusal:
        return {"permissionDecision": "deny", "permissionDecisionReason": outcome.refusal}
    if outcome.follow_up:
        return {"decision": "block", "reason": outcome.follow_up}
    fields = {
        "modifiedArgs": outcome.tool_input,
        "modifiedResult": outcome.tool_response,
        "additionalContext": outcome.context,
    }
    return {key: value for key, value in fields.items() if value}


def _progress(message: str) -> Json:
    return {"type": "progress", "message": message}


def _entry(wanted: Registration) -> Json:
    bash, powershell = wanted.posix_command, wanted.powershell_command
    if wanted.event == "userPromptSubmitted":  # A plainhook that is gone is reported once a turn.
        report = f"echo '{json.dumps(_progress(_NOT_RUNNING))}'"
        bash += f" || {report}"
        powershell += f"; if (-not $?) {{ {report} }}"
    commands = {"bash": f"{bash}; exit 0", "powershell": f"{powershell}; exit 0"}
    return {"type": "command", **commands, "timeoutSec": wanted.timeout}


def _exit_status(event: Event) -> int | None:
    match event.fields.get("tool_response"):
        case {"textResultForLlm": str(text)} if found := _EXIT_STATUS.search(text):
            return int(found[1])
    return None


COPILOT = hook_cli.HookAgent(
    name="copilot",
    title="Copilot CLI",
    capabilities=frozenset(
        {Can.WRITES, Can.REFUSALS, Can.REPAIRS, Can.TOOLS, Can.GATES, Can.POSTS}
        | {Can.RESULTS, Can.READS, Can.FAILURES}
    ),
    events={
        "sessionStart": hook_cli.session_start(*_INSTRUCTIONS, home=home),
        "subagentStart": hook_cli.session_start(),
        "userPromptSubmitted": hook_cli.PROMPT,
        "preToolUse": hook_cli.BEFORE_TOOL,
        "postToolUse": hook_cli.AFTER_TOOL,
        "postToolUseFailure": hook_cli.TOOL_FAILED,
        "agentStop": hook_cli.STOP_WITH_PROMPT,
    },
    names_event=False,
    fields={
        "sessionId": "session_id",
        "agentId": "agent_id",
        "agentType": "agent_type",
        "toolName": "tool_name",
        "toolArgs": "tool_input",
        "toolResult": "tool_response",
    },
    reply=_reply,
    warning_line=_progress,
    tools=hook_cli.ToolFormat(
        mappings={
            "create": {"as": "write", "content": "file_text"},
            "edit": {"as": "edit", "oldString": "old_str", "newString": "new_str"},
            "view": {"as": "read"},
            "powershell": {"as": "shell"},
            "rg": {"as": "grep"},
        },
        run_in_cwd=("create", "edit", "view", "apply_patch", "bash", "powershell"),
        own_prefix=f"{hook_cli.MCP_SERVER}-",
        text_keys=("textResultForLlm",),
        exit_status=_exit_status,
    ),
    settings=hook_cli.SettingsFile(
        user=user_hooks,
        project=".github/hooks/plainhook.json",
        entry=_entry,
        header={"version": 1},
        allows_bom=False,
        covers_subfolders=True,
    ),
    default_options={"patch": {"addedLines": True}},  # GPT models write only by patch.
    add_mcp_server=lambda scope: f"copilot mcp add {hook_cli.MCP_SERVER} --",
    remove_mcp_server=lambda scope: f"copilot mcp remove {hook_cli.MCP_SERVER}",
    after_install="Copilot CLI loads a project's hooks only in a folder that you trust.",
    check=check_settings,
)

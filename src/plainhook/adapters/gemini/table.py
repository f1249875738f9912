"""Gemini CLI, as a table.

There is no hook on the reply: Gemini drops any tool call in a chunk that a hook has rewritten.
"""

import sys

import attrs

from plainhook import Json
from plainhook.adapters import hook_cli
from plainhook.adapters.gemini import checks
from plainhook.adapters.hook_cli import Event, Hook, Outcome, Registration
from plainhook.adapters.kit import Capability as Can


def _reply(event: Event, outcome: Outcome) -> Json:
    reply: Json = {"systemMessage": outcome.warning} if outcome.warning else {}
    if reason := outcome.refusal or outcome.follow_up:
        reply |= {"decision": "deny", "reason": reason}
    fields = {"tool_input": outcome.tool_input, "additionalContext": outcome.context}
    if given := {key: value for key, value in fields.items() if value}:
        reply["hookSpecificOutput"] = {"hookEventName": event.name, **given}
    return reply


async def _after_tool(hook: Hook) -> Outcome:
    """Gemini drops what a hook adds to a failed call, but a refusal replaces the call's error."""
    match hook.event.fields.get("tool_response"):
        case {"error": {"message": str(error)}}:
            advice = await hook.advice(hook.event, error)
            return Outcome(refusal=f"{error}\n\n{advice}" if advice else "")
    return await hook.after_tool_with_posts()


def _entry(wanted: Registration) -> Json:
    command = wanted.powershell_command if sys.platform == "win32" else wanted.posix_command
    hook = {
        "name": checks.HOOK_NAME,
        "type": "command",
        # Gemini takes any status above 1 for a refusal, such as 127 for a program that is gone.
        "command": f"{command}; exit 0",
        "timeout": wanted.timeout * 1000,
    }
    return {"hooks": [hook]}


GEMINI = hook_cli.HookAgent(
    name="gemini",
    title="Gemini CLI",
    capabilities=frozenset(
        {Can.WRITES, Can.REFUSALS, Can.REPAIRS, Can.FAILURES, Can.TOOLS, Can.GATES, Can.POSTS}
    ),
    events={
        "SessionStart": hook_cli.session_start("GEMINI.md", home=checks.home),
        "BeforeAgent": hook_cli.PROMPT,
        "BeforeTool": hook_cli.BEFORE_TOOL,
        "AfterTool": attrs.evolve(hook_cli.AFTER_TOOL, run=_after_tool),
        "AfterAgent": hook_cli.STOP_WITH_PROMPT,
    },
    reply=_reply,
    tools=hook_cli.ToolFormat(
        mappings={
            "replace": {
                "as": "edit",
                "path": "file_path",
                "oldString": "old_string",
                "newString": "new_string",
                "replaceAll": "allow_multiple",
            },
            "run_shell_command": {"as": "shell", "workdir": "dir_path"},
            "grep_search": {"as": "grep", "path": "dir_path"},
        },
        own_prefix=f"mcp_{hook_cli.MCP_SERVER}_",
        text_keys=("llmContent", "text"),
    ),
    settings=hook_cli.SettingsFile(
        user=checks.user_settings,
        project=checks.PROJECT_SETTINGS,
        entry=_entry,
        allows_comments=True,
        allows_bom=False,
    ),
    root_variable="GEMINI_PROJECT_DIR",
    fixed_options={"results": False},  # The model is given a replaced result as an error.
    add_mcp_server=lambda scope: f"gemini mcp add -s {scope} {hook_cli.MCP_SERVER}",
    remove_mcp_server=lambda scope: f"gemini mcp remove -s {scope} {hook_cli.MCP_SERVER}",
    after_install="Gemini CLI runs hooks only in folders that you trust.",
    check=checks.check_settings,
)

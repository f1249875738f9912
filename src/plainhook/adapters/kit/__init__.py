"""What an adapter is built from. docs/adapters.md has a worked example.

An adapter translates between one agent framework and a `Host`, and decides nothing:

- `Adapter` holds the host, and `Session` reports one conversation's runs and steps to it.
- `run_tool` takes a tool call through the plugins. `Call` does so in two halves.
- `send_transcript` takes the outgoing messages through them, as `Turn`s of `Piece`s.
- `ShownText` takes a streaming reply through them.
- `ToolMappings` says which of the framework's tools write files or run commands.
"""

from plainhook._plugins.dispatch import run_sync
from plainhook.adapters.kit.adapter import Adapter, Options, Root, report_clash, warn_once
from plainhook.adapters.kit.calls import Call, Output, dispatch_mapped, run_tool, settled
from plainhook.adapters.kit.capabilities import Capability
from plainhook.adapters.kit.citations import Offsets, with_text
from plainhook.adapters.kit.json_result import JsonResult
from plainhook.adapters.kit.mixed_messages import send_mixed_messages
from plainhook.adapters.kit.paths import ELSEWHERE, HERE, Files
from plainhook.adapters.kit.responses_api import (
    CLIENT_CALLS,
    PATCH_OPERATION,
    is_signed_item,
    send_responses_input,
)
from plainhook.adapters.kit.session import Session, Tokens, new_id
from plainhook.adapters.kit.shown_text import ShownText
from plainhook.adapters.kit.tool_mapping import ToolMap, ToolMapping, ToolMappings
from plainhook.adapters.kit.transcript import (
    Piece,
    Turn,
    read_arguments,
    send_transcript,
    signed_length,
)
from plainhook.errors import explain
from plainhook.events import holds_signature

__all__ = [
    "CLIENT_CALLS",
    "ELSEWHERE",
    "HERE",
    "PATCH_OPERATION",
    "Adapter",
    "Call",
    "Capability",
    "Files",
    "JsonResult",
    "Offsets",
    "Options",
    "Output",
    "Piece",
    "Root",
    "Session",
    "ShownText",
    "Tokens",
    "ToolMap",
    "ToolMapping",
    "ToolMappings",
    "Turn",
    "dispatch_mapped",
    "explain",
    "holds_signature",
    "is_signed_item",
    "new_id",
    "read_arguments",
    "report_clash",
    "run_sync",
    "run_tool",
    "send_mixed_messages",
    "send_responses_input",
    "send_transcript",
    "settled",
    "signed_length",
    "warn_once",
    "with_text",
]

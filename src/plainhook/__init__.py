"""Keeps a coding agent's text plain ASCII without harming a file."""

from plainhook.agent_host import AgentHost
from plainhook.catalog import Agent, Command, Skill
from plainhook.context import Context
from plainhook.errors import OptionsError, PlainhookError, PluginError, Refused
from plainhook.events import (
    AfterTool,
    BeforeTool,
    BusEvent,
    ContextShown,
    Idle,
    Message,
    ModelRequest,
    Part,
    PermissionCheck,
    ReplyText,
    Retry,
)
from plainhook.extras import needs_extra
from plainhook.finding import Finding
from plainhook.hookspecs import hookimpl
from plainhook.host import Host, rewrite
from plainhook.store import Store
from plainhook.terminal import Sprite, View
from plainhook.text.changes import FileChange, FileReview, Veto
from plainhook.text.notes import Note
from plainhook.text.passes import RewritePass, Surface
from plainhook.text.read_view import ReadView, Rewrite
from plainhook.text.replacements import Replacement, apply_replacements
from plainhook.tools.permission import PermissionRequest
from plainhook.tools.records import Image, Tool, ToolCall, ToolError, ToolResult

__all__ = [
    "AfterTool",
    "Agent",
    "AgentHost",
    "BeforeTool",
    "BusEvent",
    "Command",
    "Context",
    "ContextShown",
    "FileChange",
    "FileReview",
    "Finding",
    "Host",
    "Idle",
    "Image",
    "Message",
    "ModelRequest",
    "Note",
    "OptionsError",
    "Part",
    "PermissionCheck",
    "PermissionRequest",
    "PlainhookError",
    "PluginError",
    "ReadView",
    "Refused",
    "Replacement",
    "ReplyText",
    "Retry",
    "Rewrite",
    "RewritePass",
    "Skill",
    "Sprite",
    "Store",
    "Surface",
    "Tool",
    "ToolCall",
    "ToolError",
    "ToolResult",
    "Veto",
    "View",
    "apply_replacements",
    "hookimpl",
    "needs_extra",
    "rewrite",
]

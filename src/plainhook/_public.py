"""The public names of `plainhook`."""

from plainhook._agent_host import AgentHost, Post
from plainhook._extras import needs_extra
from plainhook._json_record import Json, copy_json
from plainhook._sessions.store import Store, StoreError
from plainhook._text.passes import RewritePass, Surface
from plainhook._text.read_view import ReadView, Rewrite
from plainhook._text.replacements import Replacement, apply_replacements
from plainhook._tools.permission import PermissionRequest
from plainhook._tools.types import Image, Tool, ToolCall, ToolError, ToolResult
from plainhook._triggers import Trigger
from plainhook._ui.catalog import Agent, Command, Skill
from plainhook._ui.finding import Finding
from plainhook._ui.terminal import Sprite, View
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
from plainhook.files.edit import FileEdit
from plainhook.files.leftovers import Leftovers, WriteRefused, describe_refusals
from plainhook.files.notes import Note
from plainhook.files.review import FileChange, FileReview, Refusal, Veto
from plainhook.hookspecs import hookimpl
from plainhook.host import Host, rewrite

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
    "FileEdit",
    "FileReview",
    "Finding",
    "Host",
    "Idle",
    "Image",
    "Json",
    "Leftovers",
    "Message",
    "ModelRequest",
    "Note",
    "OptionsError",
    "Part",
    "PermissionCheck",
    "PermissionRequest",
    "PlainhookError",
    "PluginError",
    "Post",
    "ReadView",
    "Refusal",
    "Refused",
    "Replacement",
    "ReplyText",
    "Retry",
    "Rewrite",
    "RewritePass",
    "Skill",
    "Sprite",
    "Store",
    "StoreError",
    "Surface",
    "Tool",
    "ToolCall",
    "ToolError",
    "ToolResult",
    "Trigger",
    "Veto",
    "View",
    "WriteRefused",
    "apply_replacements",
    "copy_json",
    "describe_refusals",
    "hookimpl",
    "needs_extra",
    "rewrite",
]

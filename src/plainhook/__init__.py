"""Keeps a coding agent's text plain ASCII without harming a file."""

from plainhook.agent_host import AgentHost
from plainhook.context import Context
from plainhook.errors import OptionsError, PlainhookError, PluginError, Refused
from plainhook.events import AfterTool, BeforeTool, Message, ModelRequest, Part, ReplyText
from plainhook.hookspecs import hookimpl
from plainhook.host import Host, rewrite
from plainhook.text.changes import FileChange, FileReview, Veto
from plainhook.text.notes import Note
from plainhook.text.passes import RewritePass, Surface
from plainhook.text.replacements import Replacement, apply_replacements

__all__ = [
    "AfterTool",
    "AgentHost",
    "BeforeTool",
    "Context",
    "FileChange",
    "FileReview",
    "Host",
    "Message",
    "ModelRequest",
    "Note",
    "OptionsError",
    "Part",
    "PlainhookError",
    "PluginError",
    "Refused",
    "Replacement",
    "ReplyText",
    "RewritePass",
    "Surface",
    "Veto",
    "apply_replacements",
    "hookimpl",
    "rewrite",
]

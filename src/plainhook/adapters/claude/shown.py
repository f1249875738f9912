"""Finds the text that Claude Code gives the model outside of tool results."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from plainhook.adapters.claude.session_log import entries_after
from plainhook.adapters.hook_cli import Memory, file_text

# @notes.md, @"my notes.md" and @notes.md#L2-3, but not an e-mail address.
_MENTION = re.compile(r'(?<![\w.])@(?:"([^"\n]+)"|([^\s"]+))')
_LINE_RANGE = re.compile(r"(.*?)(?:#L(\d{1,9})(?:-L?(\d{1,9}))?)?")
_SENTENCE_PUNCTUATION = ".,;:!?)]}'`"


def attached_texts(prompt: str, folder: Path) -> Iterator[str]:
    """The text of each file that a prompt attaches. No tool hook fires for these."""
    for quoted, bare in dict.fromkeys(_MENTION.findall(prompt)):
        mention = _LINE_RANGE.fullmatch(quoted or bare.rstrip(_SENTENCE_PUNCTUATION))
        assert mention, "every part of the pattern is optional"
        name, first, last = mention.groups()
        text = file_text(folder, name)
        if first:
            lines = text.splitlines(keepends=True)
            text = "".join(lines[max(0, int(first) - 1) : int(last or first)])
        yield text


def logged_texts(memory: Memory, log: Path) -> list[str]:
    """What only the session's log tells of, since the last call: skills and slash commands."""
    if not log.is_file():
        return []
    entries, offset = entries_after(log, memory.take(f"shown {log}") or 0)
    memory.put(f"shown {log}", offset)
    return [text for entry in entries for text in _texts_in(entry)]


def _texts_in(entry: Any) -> list[str]:
    match entry:
        case {"type": "user", "isMeta": True, "message": {"content": content}}:
            return _texts_in(content)
        case {"attachment": {"type": "file", "content": {"file": {"content": content}}}}:
            return _texts_in(content)  # A slash command can attach files too.
        case list(blocks):
            return [text for block in blocks for text in _texts_in(block)]
        case {"type": "text", "text": str(text)} | str(text):
            return [text]
    return []

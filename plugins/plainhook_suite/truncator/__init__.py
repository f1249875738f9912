"""Cuts the middle out of a long tool result, and says where the whole of it is."""

import logging
import re
from pathlib import Path

import attrs

from plainhook import AfterTool, Context, PermissionCheck, hookimpl
from plainhook_suite.truncator.archive import MAX_BYTES, Archive
from plainhook_suite.truncator.cutting import Budget, cut_json, cut_text

log = logging.getLogger("plainhook.truncator")

_TOOLS = ("task_output", "bash", "grep", "glob", "webfetch", "browser", "crawl")
_MIN_CHARS = 100
_OPENCODE_CUT = re.compile(r"\[showing lines [^;]*; full output saved to (.+)\]")


class Truncator:
    """The `truncator` plugin."""

    order = 600
    project_options = True

    @attrs.frozen
    class Options:
        """The options of `truncator`. See docs/suite/truncator.md."""

        max_chars: int = 40_000
        tools: tuple[str, ...] = _TOOLS
        head_lines: int = 10
        tail_lines: int = 30

        def __attrs_post_init__(self) -> None:
            if self.max_chars < _MIN_CHARS:
                raise ValueError(f"maxChars must be at least {_MIN_CHARS}")
            if min(self.head_lines, self.tail_lines) < 0 or not self.head_lines + self.tail_lines:
                raise ValueError("headLines and tailLines must be 0 or more, and not both 0")

    def __init__(self, context: Context) -> None:
        self._context = context
        self._options: Truncator.Options = context.options
        named = map(str.lower, self._options.tools)
        self._tools = {"shell" if tool == "bash" else tool for tool in named}

    @hookimpl
    def tool_execute_after(self, event: AfterTool) -> None:
        """Cut a result or an error that is longer than `maxChars`."""
        names = (event.tool, self._context.tool_name(event.tool))
        if not any(name.lower() in self._tools for name in names):
            return
        limit = self._options.max_chars
        if event.failed:
            if len(event.error.message) > limit:
                event.error.message = self._cut(event.error.message, limit)
            return
        parts = [part for part in event.result.content if part.type == "text" and part.text]
        if event.result.verbatim or not parts:
            return
        texts = [part.text or "" for part in parts]
        longest = max(texts, key=len)
        main, others = parts[texts.index(longest)], sum(map(len, texts)) - len(longest)

        if file := _saved_by_opencode(event, texts[0]):
            parts[0].text = self._cut_saved_file(texts[0], limit - sum(map(len, texts[1:])), file)
        elif len(longest) + others > limit:
            if others > limit // 2:  # No one part is to blame.
                longest, others = "\n".join(texts), 0
                content = event.result.content
                content[:] = [part for part in content if part is main or part.type != "text"]
            main.text = self._cut(longest, limit - others)
            event.result.metadata["truncated"] = True  # Or OpenCode might cut it again.

    @hookimpl
    def permission_evaluate(self, event: PermissionCheck) -> None:
        """Let the agent read the saved texts, though they lie outside the project."""
        asks = event.action == "external_directory" and event.effect == "ask"
        if asks and event.resources == [f"{self._context.store.folder.as_posix()}/*"]:
            event.effect = "allow"

    def _cut_saved_file(self, tail: str, limit: int, file: Path) -> str:
        """Both ends of the file of which OpenCode kept the `tail`, in no more room than that took.

        V1 stops at a line that is too long for it, and then its tail is no measure of the room.
        """
        if not file.is_file() or file.stat().st_size > MAX_BYTES:
            return tail
        whole = file.read_bytes().decode(errors="replace")
        room = max(len(tail), max(map(len, whole.split("\n"))))
        return self._cut(whole, min(limit, room), file)

    def _cut(self, text: str, limit: int, file: Path | None = None) -> str:
        if len(text) <= limit:
            return text
        budget = Budget(limit, self._options.head_lines, self._options.tail_lines)
        pointer = self._pointer(text, file)
        return cut_json(text, budget, pointer) or cut_text(text, budget, pointer)

    def _pointer(self, text: str, file: Path | None) -> str:
        """Save a text unless it has a file, and say where it is."""
        try:
            archive = Archive(self._context.store.folder)
            file = file or archive.save(text)
            wrapped = archive.save_wrapped(text)
        except OSError as error:
            log.warning("a long result was cut but could not be saved: %s", error)
            wrapped = None
        if file and wrapped:
            beside = f"{wrapped.name} beside it" if wrapped.parent == file.parent else wrapped
            return f"whole text in {file} or, with long lines wrapped, in {beside}"
        return f"whole text in {file}" if file else "the whole text could not be saved"


def _saved_by_opencode(event: AfterTool, text: str) -> Path | None:
    """The file in which OpenCode saved output that it cut. Output cannot fake the metadata."""
    if event.tool == "shell" and event.result.metadata.get("truncated") is True:
        found = _OPENCODE_CUT.fullmatch(text.rpartition("\n")[2])
        return Path(found[1]) if found else None
    return None
